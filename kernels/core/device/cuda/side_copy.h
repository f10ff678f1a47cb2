#pragma once

#include <functional>
#include <span>
#include <vector>

#include "kernels/core/device/cuda/card.h"

namespace scree::kernels::cuda {

// Carries arrays to the host beside later launches: at once to a spare block on the card, and from there to pinned
// memory on a stream of its own. It may outlive the device whose arrays they were.
class SideCopy {
 public:
  using Bytes = std::span<const std::byte>;

  // On the current card.
  SideCopy();

  // Copies them as the launches so far on `source` leave them. The last copy must no longer be in use.
  void begin(const std::vector<Bytes>& arrays, cudaStream_t source);
  // Waits, on any thread, and returns the same arrays on the host.
  [[nodiscard]] const std::vector<Bytes>& finish() const;

 private:
  using Block = std::unique_ptr<void, std::function<void(void*)>>;

  void make_room(std::size_t bytes);

  int card_;
  Owned<cudaStream_t> stream_;
  Owned<cudaEvent_t> staged_;
  mutable bool is_under_way_ = false;
  std::size_t room_ = 0;
  Block on_card_;
  Block on_host_;
  std::vector<Bytes> landed_;
};

}  // namespace scree::kernels::cuda
