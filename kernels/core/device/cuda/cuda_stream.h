#pragma once

#include <optional>

#include "kernels/core/device/cuda/side_copy.h"
#include "kernels/core/device/cuda/step_graph.h"
#include "kernels/core/device/cuda/switches.h"

namespace scree::kernels {

struct CudaOptions {
  bool use_graphs = false;
  // For a device that works beside a world's. Its memory is then freed in stream order, with no wait for the whole
  // card.
  bool is_side = false;
  int card = cuda::current_card();
};

// One stream of a card: its memory, its copies, and the graph that replays a step. device.h describes the calls. Each
// selects that card, and gives the caller's back.
class CudaStream {
 public:
  using Memory = CountedMemory;

  explicit CudaStream(const CudaOptions& options);
  CudaStream(const CudaStream&) = delete;
  CudaStream& operator=(const CudaStream&) = delete;

  // CUDA's number for it.
  [[nodiscard]] int card() const { return card_; }
  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }
  [[nodiscard]] const cuda::Switches& switches() const { return switches_; }

  [[nodiscard]] bool overlays_scratch() const { return !switches_.separate_scratch; }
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
  // It returns at once. The copy's buffers are used again when nobody holds it any more.
  std::shared_ptr<const cuda::SideCopy> begin_download(const std::vector<cuda::SideCopy::Bytes>& arrays);

  void watch(const Index* halt) { halt_ = halt; }

  void when(const Index* flag, const std::function<void()>& record) { repeat(flag, 1, record); }
  void repeat(const Index* flag, Index most, const std::function<void()>& record);
  void run(Index steps, const std::function<void()>& record);
  void forget_recording() { graph_.reset(); }
  [[nodiscard]] std::uint64_t captures() const { return captures_; }

 protected:
  [[nodiscard]] const Index* halt() const { return halt_; }

 private:
  void transfer(void* to, const void* from, std::size_t bytes, cudaMemcpyKind direction) const;
  void begin_segment(const Index* flag);
  void end_segment();
  bool capture(const std::function<void()>& record);
  void make_graph(const std::function<void()>& record);

  bool use_graphs_;
  int card_;
  bool frees_in_order_ = false;
  cuda::Switches switches_ = cuda::Switches::from_environment();
  std::size_t bytes_held_ = 0;
  std::uint64_t captures_ = 0;
  const Index* halt_ = nullptr;
  cuda::Owned<cudaStream_t> stream_;
  Buffer<Index, CudaStream> steps_left_;
  std::vector<cuda::Segment> segments_;  // while a step is being captured. The last has no graph until it ends.
  std::optional<cuda::StepGraph> graph_;
  std::vector<std::shared_ptr<cuda::SideCopy>> side_copies_;
};

}  // namespace scree::kernels
