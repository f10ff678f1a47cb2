#include "kernels/device/cuda/cuda_device.h"

namespace scree::kernels {
namespace {

constexpr Index kLastMark = kStageCount + 1;
constexpr Index kOpenStage = kStageCount + 2;

// Fills a sort's keys from their count to their capacity. After a halt the count may be past the capacity.
template <class T>
__global__ void pad(const Index* halt, const Index* live, Index capacity, T* keys) {
  const Index first = *halt == 0 ? *live : capacity;
  for (Index i = first + blockIdx.x * blockDim.x + threadIdx.x; i < capacity; i += gridDim.x * blockDim.x) {
    keys[i] = ~T{0};
  }
}

// Stages are timed on the card, because the host is not there while a graph runs.
__global__ void read_clock(std::uint64_t* clock, Index stage) {
  std::uint64_t now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  clock[clock[kOpenStage]] += now - clock[kLastMark];
  clock[kLastMark] = now;
  clock[kOpenStage] = stage;
}

}  // namespace

CudaDevice::CudaDevice(bool use_graphs) : use_graphs_(use_graphs) {
  int processors = 0;
  cuda::check(cudaGetDevice(&card_), "choosing a card");
  cuda::check(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, card_), "asking about the card");
  most_blocks_ = 32 * static_cast<Index>(processors);
  cudaStream_t stream = nullptr;
  cuda::check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
  stream_.reset(stream);
  std::vector<std::uint64_t> clock(kOpenStage + 1);
  clock[kOpenStage] = kStageCount;
  clock_.assign(*this, clock);
}

CudaDevice::Memory CudaDevice::allocate(std::size_t bytes) {
  return counted(cuda::allocate(bytes), bytes, bytes_held_, [](void* memory, std::size_t) { cuda::release(memory); });
}

void CudaDevice::transfer(void* to, const void* from, std::size_t bytes, cudaMemcpyKind direction) const {
  cuda::check(cudaMemcpyAsync(to, from, bytes, direction, stream_.get()), "copying");
  cuda::check(cudaStreamSynchronize(stream_.get()), "copying");
}

Index CudaDevice::blocks_for(Index elements) const { return std::min((elements - 1) / kBlock + 1, most_blocks_); }

void CudaDevice::reserve(std::size_t items) {
  if (items <= sequence_.size()) return;
  forget_recording();
  sequence_.reset(*this, 0);
  workspace_.reset(*this, cuda::workspace_bytes(static_cast<Index>(items)));
  sequence_.reset(*this, items);
  cuda::fill_sequence(sequence_.data(), items, stream_.get());
}

// What lies past the count changes only the sums past it, so the input needs no padding.
void CudaDevice::scan(Span<Index> in, Span<Index> out, Count count) const {
  cuda::check(cudaMemsetAsync(out.data(), 0, sizeof(Index), stream_.get()), "scanning");
  if (count.most > 0) cuda::inclusive_sum(workspace(), in.data(), out.data() + 1, count.most);
}

void CudaDevice::sort(Span<std::uint64_t> keys, Span<std::uint64_t> sorted, Count count, Index bits) const {
  if (count.most == 0) return;
  pad<<<blocks_for(count.most), kBlock, 0, stream_.get()>>>(halt_, count.live, count.most, keys.data());
  cuda::check(cudaGetLastError(), "launching a kernel");
  cuda::sort_keys(workspace(), keys.data(), sorted.data(), count.most, bits);
}

// The sort is stable, so the padding stays behind real keys of the same bits.
void CudaDevice::sort_indices(Span<Index> keys, Span<Index> sorted, Span<Index> order, Count count, Index bits) const {
  if (count.most == 0) return;
  pad<<<blocks_for(count.most), kBlock, 0, stream_.get()>>>(halt_, count.live, count.most, keys.data());
  cuda::check(cudaGetLastError(), "launching a kernel");
  cuda::sort_pairs(workspace(), keys.data(), sorted.data(), sequence_.data(), order.data(), count.most, bits);
}

void CudaDevice::mark_time(Index stage) const {
  read_clock<<<1, 1, 0, stream_.get()>>>(clock_.data(), stage);
  cuda::check(cudaGetLastError(), "launching a kernel");
}

std::array<double, kStageCount> CudaDevice::stage_seconds() const {
  const std::vector<std::uint64_t> clock = clock_.read(*this, kStageCount);
  std::array<double, kStageCount> seconds{};
  for (std::size_t stage = 0; stage < kStageCount; ++stage) seconds[stage] = 1e-9 * static_cast<double>(clock[stage]);
  return seconds;
}

void CudaDevice::capture(const std::function<void()>& record) {
  cuda::check(cudaStreamBeginCapture(stream_.get(), cudaStreamCaptureModeThreadLocal), "recording a step");
  cudaGraph_t graph = nullptr;
  try {
    record();
  } catch (...) {
    if (cudaStreamEndCapture(stream_.get(), &graph) == cudaSuccess) Destroy{}(graph);
    cudaGetLastError();  // a spoilt capture must not fail the next launch
    throw;
  }
  cuda::check(cudaStreamEndCapture(stream_.get(), &graph), "recording a step");
  const std::unique_ptr<CUgraph_st, Destroy> owner(graph);
  cudaGraphExec_t executable = nullptr;
  cuda::check(cudaGraphInstantiateWithFlags(&executable, graph, 0), "preparing a step's graph");
  graph_.reset(executable);
}

void CudaDevice::run(Index steps, const std::function<void()>& record) {
  cudaGetLastError();  // launches report through it, and the program around us may have left an error there
  if (use_graphs_ && !graph_) capture(record);
  for (Index step = 0; step < steps; ++step) {
    if (use_graphs_) {
      cuda::check(cudaGraphLaunch(graph_.get(), stream_.get()), "launching a step");
    } else {
      record();
    }
  }
  cuda::check(cudaStreamSynchronize(stream_.get()), "stepping");
}

}  // namespace scree::kernels
