#include "kernels/core/device/cuda/cuda_stream.h"

#include <atomic>
#include <utility>

#include "scree/error.h"

namespace scree::kernels {

CudaStream::CudaStream(const CudaOptions& options) : use_graphs_(options.use_graphs), card_(options.card) {
  const cuda::OnCard on(card_);
  int has_pools = 0;
  cuda::check(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, card_), "asking about the card");
  frees_in_order_ = options.is_side && has_pools != 0;
  stream_ = cuda::make_stream();
  if (use_graphs_) steps_left_.reset(*this, 1);
}

CudaStream::Memory CudaStream::allocate(std::size_t bytes) {
  const cuda::OnCard on(card_);
  void* memory = nullptr;
  cuda::check_allocation(frees_in_order_ ? cudaMallocAsync(&memory, bytes, stream()) : cudaMalloc(&memory, bytes),
                         bytes);
  return counted(memory, bytes, bytes_held_, [card = card_, order = frees_in_order_ ? stream() : nullptr](void* block) {
    const cuda::OnCard on_its_card(card);
    order != nullptr ? cudaFreeAsync(block, order) : cudaFree(block);
  });
}

void CudaStream::transfer(void* to, const void* from, std::size_t bytes, cudaMemcpyKind direction) const {
  const cuda::OnCard on(card_);
  cuda::check(cudaMemcpyAsync(to, from, bytes, direction, stream()), "copying");
  cuda::check(cudaStreamSynchronize(stream()), "copying");
}

std::shared_ptr<const cuda::SideCopy> CudaStream::begin_download(const std::vector<cuda::SideCopy::Bytes>& arrays) {
  const cuda::OnCard on(card_);
  const auto idle = std::ranges::find(side_copies_, 1, &std::shared_ptr<cuda::SideCopy>::use_count);
  // use_count() alone does not order the last holder's reads before our writes.
  std::atomic_thread_fence(std::memory_order_acquire);
  const auto& side = idle != side_copies_.end() ? *idle : side_copies_.emplace_back(std::make_shared<cuda::SideCopy>());
  side->begin(arrays, stream());
  return side;
}

void CudaStream::begin_segment(const Index* flag) {
  cuda::check(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeThreadLocal), "recording a step");
  segments_.push_back({.graph = {}, .flag = flag});
}

void CudaStream::end_segment() {
  cuda::Segment segment{.graph = {}, .flag = segments_.back().flag};
  segments_.pop_back();
  cudaGraph_t graph = nullptr;
  cuda::check(cudaStreamEndCapture(stream(), &graph), "recording a step");
  segment.graph = {graph, cuda::Destroy{card_}};
  segments_.push_back(std::move(segment));
}

void CudaStream::repeat(const Index* flag, Index most, const std::function<void()>& record) {
  if (segments_.empty()) {
    for (Index done = 0; done < most; ++done) record();
    return;
  }
  end_segment();
  begin_segment(flag);
  record();
  end_segment();
  segments_.back().rounds = most;
  begin_segment(nullptr);
}

// Another thread spoils a capture if it waits for the whole card, as PyTorch does. Any other error comes again when the
// step is launched without a graph.
bool CudaStream::capture(const std::function<void()>& record) {
  try {
    begin_segment(nullptr);
    record();
    end_segment();
    return true;
  } catch (const std::exception&) {
    cudaGraph_t graph = nullptr;
    const bool is_open = !segments_.empty() && !segments_.back().graph;
    if (is_open && cudaStreamEndCapture(stream(), &graph) == cudaSuccess) cuda::Destroy{card_}(graph);
    cudaGetLastError();
    segments_.clear();
    return false;
  }
}

void CudaStream::make_graph(const std::function<void()>& record) {
  constexpr int kMostTries = 3;
  for (int tries = 1; !capture(record); ++tries) {
    if (tries == kMostTries) return;
  }
  const std::vector<cuda::Segment> segments = std::exchange(segments_, {});
  ++captures_;
  try {
    if (!switches_.no_conditionals) graph_.emplace(segments, halt_, steps_left_.data());
  } catch (const RunError&) {
    switches_.no_conditionals = true;  // the driver or the toolkit has none
  }
  if (!graph_) graph_.emplace(segments);
}

void CudaStream::run(Index steps, const std::function<void()>& record) {
  const cuda::OnCard on(card_);
  cudaGetLastError();  // launches report through it, and the program around us may have left an error there
  if (use_graphs_ && !graph_) make_graph(record);
  if (graph_) {
    graph_->launch(steps, stream());
  } else {
    for (Index step = 0; step < steps; ++step) record();
  }
  cuda::check(cudaStreamSynchronize(stream()), "stepping");
}

}  // namespace scree::kernels
