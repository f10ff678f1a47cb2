#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>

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

// Calls work(block) for each block of these items, on OpenMP's threads. It passes on an exception.
template <class Work>
void in_blocks(std::size_t items, Work work) {
  const auto blocks = static_cast<std::uint32_t>(block_count(items));
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic) if (blocks > 1)
  for (std::uint32_t number = 0; number < blocks; ++number) {
    const std::size_t first = std::size_t{number} * kBlockSize;
    try {
      work(Block{number, static_cast<std::uint32_t>(first),
                 static_cast<std::uint32_t>(std::min(first + kBlockSize, items))});
    } catch (...) {
#pragma omp critical
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace scree::model
