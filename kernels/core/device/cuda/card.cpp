#include "kernels/core/device/cuda/card.h"

#include <string>

#include "scree/error.h"

namespace scree::kernels::cuda {

void check(cudaError_t result, const char* doing) {
  if (result == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would report it again
  throw RunError(std::string("CUDA failed while ") + doing + ": " + cudaGetErrorString(result));
}

void check_allocation(cudaError_t result, std::size_t bytes) {
  if (result != cudaErrorMemoryAllocation) return check(result, "allocating");
  cudaGetLastError();
  throw RunError("out of GPU memory: " + std::to_string((bytes >> 20U) + 1) +
                 " MB more are needed; use fewer bodies, a larger card or the cpu back end");
}

int current_card() {
  int card = 0;
  check(cudaGetDevice(&card), "choosing a card");
  return card;
}

OnCard::OnCard(int card) noexcept : card_(card), callers_(card) {
  cudaGetDevice(&callers_);
  if (callers_ != card_) cudaSetDevice(card_);
}

OnCard::~OnCard() {
  if (callers_ != card_) cudaSetDevice(callers_);
}

void Destroy::operator()(cudaStream_t stream) const {
  const OnCard on(card);
  cudaStreamDestroy(stream);
}

void Destroy::operator()(cudaEvent_t event) const {
  const OnCard on(card);
  cudaEventDestroy(event);
}

void Destroy::operator()(cudaGraph_t graph) const {
  const OnCard on(card);
  cudaGraphDestroy(graph);
}

void Destroy::operator()(cudaGraphExec_t graph) const {
  const OnCard on(card);
  cudaGraphExecDestroy(graph);
}

Owned<cudaStream_t> make_stream() {
  const int card = current_card();
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
  return {stream, Destroy{card}};
}

}  // namespace scree::kernels::cuda
