#pragma once

#include <cuda_runtime_api.h>

#include <memory>

// Calls of the CUDA runtime on a chosen card.
namespace scree::kernels::cuda {

// Throws RunError, naming what was being done.
void check(cudaError_t result, const char* doing);

int current_card();

// Makes a card the thread's current one, and then gives the caller's back. A new thread starts on card 0.
class OnCard {
 public:
  explicit OnCard(int card) noexcept;
  OnCard(const OnCard&) = delete;
  OnCard& operator=(const OnCard&) = delete;
  ~OnCard();

 private:
  int card_;
  int callers_;
};

// A failure here is that of the device, and has been reported.
struct Destroy {
  int card = 0;

  void operator()(cudaStream_t stream) const;
  void operator()(cudaEvent_t event) const;
  void operator()(cudaGraph_t graph) const;
  void operator()(cudaGraphExec_t graph) const;
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroy>;

// These are for the current card.
Owned<cudaStream_t> make_stream();
// Throws a RunError that says what to do, if the card or the host is full.
void check_allocation(cudaError_t result, std::size_t bytes);

}  // namespace scree::kernels::cuda
