#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/core/device/cpu/threads.h"

namespace scree::model {

// Threads take items in blocks of a fixed size, so that no result depends on how many threads there are.
inline constexpr std::uint32_t kBlockSize = 1U << 15U;

struct Block {
  std::uint32_t number;
  std::uint32_t first;
  std::uint32_t end;

  [[nodiscard]] bool holds(std::uint32_t item) const { return item / kBlockSize == number; }
};

inline std::size_t block_count(std::size_t items) { return (items + kBlockSize - 1) / kBlockSize; }

// How many threads in_blocks() uses, when this one calls it.
inline thread_local std::uint32_t block_threads = 1;

// Calls work(block) for each block of these items. It passes on an exception.
template <class Work>
void in_blocks(std::size_t items, Work work) {
  const auto blocks = static_cast<std::uint32_t>(block_count(items));
  kernels::share_tasks(block_threads, blocks, [&](std::uint32_t /*share*/, std::uint32_t number) {
    const std::size_t first = std::size_t{number} * kBlockSize;
    work(Block{number, static_cast<std::uint32_t>(first),
               static_cast<std::uint32_t>(std::min(first + kBlockSize, items))});
  });
}

}  // namespace scree::model
