#include "kernels/core/device/cuda/side_copy.h"

#include <algorithm>

namespace scree::kernels::cuda {
namespace {

constexpr const char* kCopying = "copying a frame";

std::size_t aligned(std::size_t bytes) {
  constexpr std::size_t kAlignment = 256;
  return (bytes + kAlignment - 1) / kAlignment * kAlignment;
}

}  // namespace

SideCopy::SideCopy() : card_(current_card()), stream_(make_stream()) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), kCopying);
  staged_ = {event, Destroy{card_}};
}

void SideCopy::make_room(std::size_t bytes) {
  if (bytes <= room_) return;
  bytes = std::max(bytes, room_ + room_ / 2);  // pinning is slow, and emitters add bodies all the time
  room_ = 0;
  const auto replace = [&](Block& block, cudaError_t (*allocate)(void**, std::size_t), cudaError_t (*release)(void*)) {
    block.reset();
    void* memory = nullptr;
    check_allocation(allocate(&memory, bytes), bytes);
    block = {memory, [card = card_, release](void* old) {
               const OnCard on(card);
               release(old);
             }};
  };
  replace(on_card_, cudaMalloc, cudaFree);
  replace(on_host_, cudaMallocHost, cudaFreeHost);
  room_ = bytes;
}

void SideCopy::begin(const std::vector<Bytes>& arrays, cudaStream_t source) {
  if (is_under_way_) static_cast<void>(finish());  // its holder gave it up
  std::size_t bytes = 0;
  for (const Bytes array : arrays) bytes += aligned(array.size());
  make_room(bytes);
  landed_.clear();
  std::size_t at = 0;
  for (const Bytes array : arrays) {
    landed_.emplace_back(static_cast<const std::byte*>(on_host_.get()) + at, array.size());
    if (array.empty()) continue;
    check(cudaMemcpyAsync(static_cast<std::byte*>(on_card_.get()) + at, array.data(), array.size(),
                          cudaMemcpyDeviceToDevice, source),
          kCopying);
    at += aligned(array.size());
  }
  if (bytes == 0) return;
  is_under_way_ = true;
  check(cudaEventRecord(staged_.get(), source), kCopying);
  check(cudaStreamWaitEvent(stream_.get(), staged_.get(), 0), kCopying);
  check(cudaMemcpyAsync(on_host_.get(), on_card_.get(), bytes, cudaMemcpyDeviceToHost, stream_.get()), kCopying);
}

const std::vector<SideCopy::Bytes>& SideCopy::finish() const {
  const OnCard on(card_);
  check(cudaStreamSynchronize(stream_.get()), kCopying);
  is_under_way_ = false;
  return landed_;
}

}  // namespace scree::kernels::cuda
