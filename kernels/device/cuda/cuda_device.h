#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <memory>

#include "kernels/device/cuda/library.h"
#include "kernels/device/device.h"

namespace scree::kernels {

// Runs kernels on one stream of the current card, and replays a step as one graph. device.h describes the calls;
// launch.cuh has those that need nvcc.
class CudaDevice {
 public:
  static constexpr Index kTile = 32;
  static constexpr bool kHasStrands = false;
  static constexpr bool kOverlaysScratch = true;

  using Memory = CountedMemory;

  explicit CudaDevice(bool use_graphs);
  CudaDevice(const CudaDevice&) = delete;
  CudaDevice& operator=(const CudaDevice&) = delete;

  // CUDA's number for it.
  [[nodiscard]] int card() const { return card_; }

  Memory allocate(std::size_t bytes);
  [[nodiscard]] std::size_t bytes_held() const { return bytes_held_; }
  void copy(void* to, const void* from, std::size_t bytes) const {
    transfer(to, from, bytes, cudaMemcpyDeviceToDevice);
  }
  void upload(void* to, const void* from, std::size_t bytes) const {
    transfer(to, from, bytes, cudaMemcpyHostToDevice);
  }
  void download(void* to, const void* from, std::size_t bytes) const {
    transfer(to, from, bytes, cudaMemcpyDeviceToHost);
  }

  void watch(const Index* halt) { halt_ = halt; }

  template <class Kernel>
  void once(const Kernel& kernel) const;
  template <class Kernel>
  void always(const Kernel& kernel) const;
  template <class Kernel>
  void for_each(Count count, const Kernel& kernel) const;
  template <class Kernel>
  void for_each_lane(Count count, const Kernel& kernel) const;

  void reserve(std::size_t items);
  void scan(Span<Index> in, Span<Index> out, Count count) const;
  void sort(Span<std::uint64_t> keys, Span<std::uint64_t> sorted, Count count, Index bits) const;
  void sort_indices(Span<Index> keys, Span<Index> sorted, Span<Index> order, Count count, Index bits) const;

  void begin_stage(Stage stage) const { mark_time(static_cast<Index>(stage)); }
  void end_stages() const { mark_time(kStageCount); }
  [[nodiscard]] std::array<double, kStageCount> stage_seconds() const;

  void run(Index steps, const std::function<void()>& record);
  void forget_recording() { graph_.reset(); }

 private:
  static constexpr Index kBlock = 128;

  struct Destroy {
    void operator()(cudaStream_t stream) const { cudaStreamDestroy(stream); }
    void operator()(cudaGraph_t graph) const { cudaGraphDestroy(graph); }
    void operator()(cudaGraphExec_t graph) const { cudaGraphExecDestroy(graph); }
  };

  [[nodiscard]] Index blocks_for(Index elements) const;
  [[nodiscard]] cuda::Workspace workspace() const { return {workspace_.data(), workspace_.size(), stream_.get()}; }
  void transfer(void* to, const void* from, std::size_t bytes, cudaMemcpyKind direction) const;
  void mark_time(Index stage) const;
  void capture(const std::function<void()>& record);

  bool use_graphs_;
  int card_ = 0;
  Index most_blocks_ = 1;
  std::size_t bytes_held_ = 0;
  const Index* halt_ = nullptr;
  std::unique_ptr<CUstream_st, Destroy> stream_;
  Buffer<std::byte, CudaDevice> workspace_;
  Buffer<Index, CudaDevice> sequence_;
  Buffer<std::uint64_t, CudaDevice> clock_;  // ns in each stage and between steps, then the last mark's time and stage
  std::unique_ptr<CUgraphExec_st, Destroy> graph_;
};

}  // namespace scree::kernels
