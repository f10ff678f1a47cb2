#include "kernels/core/device/cuda/launch.cuh"

namespace scree::kernels {
namespace cuda {
namespace {

// The names under which their times are reported.
struct Scan {};
struct Sort {};

__global__ void spread_sums(Launch launch, Tallies tallies, Span<Index> in, Span<Index> out) {
  if (!launch.begin()) return;
  Index before = tallies.before_run(0);
  each_in_run(tallies.count(), [&](Index i, bool exists) {
    const Index value = exists ? in[i] : 0;
    const Index through = before + running_sum(value);
    if (exists) out.set(i, through - value);
    before = __shfl_sync(kWholeWarp, through, kWarp - 1);
  });
}

__global__ void spread_bins(Launch launch, Tallies tallies, Partition arrays) {
  if (!launch.begin()) return;
  const Index left_out = arrays.bins();
  Index before = lane_index() <= left_out ? tallies.before_run(lane_index()) : 0;
  each_in_run(tallies.count(), [&](Index i, bool exists) {
    const Index key = exists ? arrays.keys[i] : left_out;
    const Index lanes = lanes_of_column(key, left_out + 1);
    const auto earlier = [&](Index column) {
      const Index below = __shfl_sync(kWholeWarp, lanes, column) & ((1U << lane_index()) - 1);
      return __shfl_sync(kWholeWarp, before, column) + __popc(below);
    };
    const Index rank = earlier(key);
    const Index dropped = earlier(left_out);
    if (key < left_out) arrays.order.set(arrays.starts[key] + rank, i);
    if (exists && arrays.kept_before.size() > 0) arrays.kept_before.set(i, i - dropped);
    before += __popc(lanes);
  });
}

// Fills a sort's keys from their count to their capacity, and numbers them if asked to. After a halt the count may be
// past the capacity.
template <class T>
__global__ void pad(Launch launch, Count count, T* keys, Index* sequence) {
  const Index live = launch.begin() ? *count.live : count.most;
  const Index first = sequence != nullptr ? 0 : live;
  for (Index i = first + blockIdx.x * blockDim.x + threadIdx.x; i < count.most; i += gridDim.x * blockDim.x) {
    if (i >= live) keys[i] = ~T{0};
    if (sequence != nullptr) sequence[i] = i;
  }
}

}  // namespace
}  // namespace cuda

CudaDevice::CudaDevice(const CudaOptions& options) : CudaStream(options) {
  int processors = 0;
  cuda::check(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, card()), "asking about the card");
  processors_ = static_cast<Index>(processors);
  clock_.assign(*this, std::vector<std::uint64_t>(cuda::kClockWords));
  meetings_.assign(*this, {{}, {}});
  arrivals_.assign(*this, {0});
  tallies_.reset(*this, cuda::Tallies::kWords);
}

cuda::Launch CudaDevice::next_launch(const std::type_info& kernel, Grid grid) {
  return {halt(), arrivals_.data(), clock_.data(), intervals_.interval_of(kernel), grid.spread};
}

// Eight warps fit on a multiprocessor, however many registers they take. Heavy kernels gain from having fewer.
Index CudaDevice::spread_for(Weight weight) const { return (weight == Weight::kHeavy ? 4 : 8) * processors_; }

// Blocks that meet at their end cost more, even with no elements, so there are fewer.
CudaDevice::Grid CudaDevice::grid_for(Index threads, bool blocks_meet) const {
  const Index blocks = (threads - 1) / cuda::kBlock + 1;
  return {std::min({blocks, 32 * processors_, blocks_meet ? std::max(blocks / 4, 8 * processors_) : blocks}),
          cuda::kBlock};
}

// A few elements are spread over a warp each.
CudaDevice::Grid CudaDevice::tally_grid_for(Index elements) const {
  const Index blocks = std::max(elements / cuda::kTallyBlock + 1, std::min(elements / cuda::kTallyWarps, processors_));
  return {std::min({blocks, 64 * processors_, cuda::kMostTallyBlocks}), cuda::kTallyBlock};
}

cuda::Tallies CudaDevice::tallies() const { return {tallies_.data()}; }

void CudaDevice::scan(Span<Index> in, Span<Index> out, Count count) {
  fill_and_scan(count, Nothing{}, in, out, Nothing{});
}

void CudaDevice::partition(const Partition& arrays, Count count) {
  fill_and_partition(count, Nothing{}, arrays, Nothing{});
}

void CudaDevice::spread_sums(Count count, Span<Index> in, Span<Index> out) {
  launch(typeid(cuda::Scan), tally_grid_for(count.most), cuda::spread_sums, tallies(), in, out);
}

void CudaDevice::spread_bins(Count count, const Partition& arrays) {
  launch(typeid(Partition), tally_grid_for(count.most), cuda::spread_bins, tallies(), arrays);
}

void CudaDevice::reserve(std::size_t items) {
  if (items <= reserved_) return;
  const cuda::OnCard on(card());
  forget_recording();
  reserved_ = 0;
  workspace_.reset(*this, cuda::workspace_bytes(static_cast<Index>(items)));
  reserved_ = items;
}

void CudaDevice::sort(Span<std::uint64_t> keys, Span<std::uint64_t> sorted, Count count, Index bits) {
  if (count.most == 0) return;
  const cuda::OnCard on(card());
  launch(typeid(cuda::Sort), grid_for(count.most), cuda::pad<std::uint64_t>, count, keys.data(), nullptr);
  cuda::sort_keys(workspace(), keys.data(), sorted.data(), count.most, bits);
}

// The sort is stable, so the padding stays behind real keys of the same bits.
void CudaDevice::sort_indices(Span<Index> keys, Span<Index> sorted, Span<Index> order, Count count, Index bits) {
  if (count.most == 0) return;
  const cuda::OnCard on(card());
  if (sequence_.size() < count.most) sequence_.reset(*this, reserved_);
  launch(typeid(cuda::Sort), grid_for(count.most), cuda::pad<Index>, count, keys.data(), sequence_.data());
  cuda::sort_pairs(workspace(), keys.data(), sorted.data(), sequence_.data(), order.data(), count.most, bits);
}

void CudaDevice::end_stages() {
  intervals_.begin(kStageCount);
  always(Nothing{});
}

}  // namespace scree::kernels
