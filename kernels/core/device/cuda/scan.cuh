#pragma once

#include "kernels/core/device/cuda/blocks.cuh"

// Scans and partitions in two launches, over the live elements alone. Each warp has a run of them. It tallies that run
// in the first launch, whose last block adds up the tallies, and writes the run's results in the second.
namespace scree::kernels::cuda {

inline constexpr Index kWholeWarp = 0xFFFFFFFFU;
inline constexpr Index kTallyWarps = Partition::kMostBins + 1;  // in a block: one for each column
inline constexpr Index kTallyBlock = kTallyWarps * kWarp;
inline constexpr Index kMostTallyBlocks = 1024;

// Of this lane's value and those of the lanes below it.
__device__ inline Index running_sum(Index value) {
  for (Index distance = 1; distance < kWarp; distance *= 2) {
    const Index below = __shfl_up_sync(kWholeWarp, value, distance);
    value += lane_index() >= distance ? below : 0;
  }
  return value;
}

// Every lane of a warp calls visit(i, whether element i exists) equally often.
template <class Visit>
__device__ void each_in_run(Index count, Visit visit) {
  const Index warps = gridDim.x * kTallyWarps;
  const Index even = count / warps + (count % warps != 0 ? 1 : 0);
  const Index run = even < kWarp ? even : round_up(even, kWarp);
  const std::uint64_t first = std::uint64_t{blockIdx.x * kTallyWarps + threadIdx.x / kWarp} * run;
  const Index length = min(static_cast<Index>(first < count ? count - first : 0), run);
  for (Index done = 0; done < length; done += kWarp)
    visit(static_cast<Index>(first) + done + lane_index(), done + lane_index() < length);
}

// A scan has one column, and a partition one for each key. Lane k of a warp keeps column k.
struct Tallies {
  static constexpr Index kByWarp = kMostTallyBlocks * kTallyWarps * kTallyWarps;
  static constexpr Index kByBlock = kTallyWarps * kMostTallyBlocks;
  static constexpr Index kWords = kByWarp + kByBlock + kTallyWarps + 1;

  Index* words;

  __device__ Index& of_warp(Index warp, Index column) const {
    return words[(blockIdx.x * kTallyWarps + warp) * kTallyWarps + column];
  }
  // The block's tally, and then the sum of those before it.
  __device__ Index& of_block(Index block, Index column) const {
    return words[kByWarp + column * kMostTallyBlocks + block];
  }
  __device__ Index& total(Index column) const { return words[kByWarp + kByBlock + column]; }
  // The plan may change the launch's own.
  __device__ Index& count() const { return words[kWords - 1]; }

  // Every thread calls it. It is true in one, once the totals are known.
  __device__ bool add_up(const Launch& launch, Index columns, Index of_run) const {
    __shared__ bool is_last;
    if (lane_index() < columns) of_warp(threadIdx.x / kWarp, lane_index()) = of_run;
    __syncthreads();
    if (threadIdx.x < columns) of_block(blockIdx.x, threadIdx.x) = of_warps_below(kTallyWarps, threadIdx.x);
    const bool arrived_last = launch.arrives_last();
    if (threadIdx.x == 0) is_last = arrived_last;
    __syncthreads();
    if (!is_last) return false;
    if (threadIdx.x / kWarp < columns) sum_blocks(threadIdx.x / kWarp);
    __syncthreads();
    return threadIdx.x == 0;
  }

  // In the second launch.
  __device__ Index before_run(Index column) const {
    return of_block(blockIdx.x, column) + of_warps_below(threadIdx.x / kWarp, column);
  }

 private:
  __device__ Index of_warps_below(Index end, Index column) const {
    Index sum = 0;
    for (Index warp = 0; warp < end; ++warp) sum += of_warp(warp, column);
    return sum;
  }

  __device__ void sum_blocks(Index column) const {
    const Index share = (gridDim.x + kWarp - 1) / kWarp;
    const Index first = lane_index() * share;
    const Index end = min(first + share, gridDim.x);
    Index own = 0;
    for (Index block = first; block < end; ++block) own += of_block(block, column);
    Index sum = running_sum(own) - own;
    for (Index block = first; block < end; ++block) {
      const Index tally = of_block(block, column);
      of_block(block, column) = sum;
      sum += tally;
    }
    if (lane_index() == kWarp - 1) total(column) = sum;
  }
};

// The lanes whose key is this lane's column, if it has one.
__device__ inline Index lanes_of_column(Index key, Index columns) {
  Index lanes = 0;
  for (Index column = 0; column < columns; ++column) {
    const Index votes = __ballot_sync(kWholeWarp, key == column);
    lanes = lane_index() == column ? votes : lanes;
  }
  return lanes;
}

template <class Fill, class Plan>
__global__ void tally_sums(Launch launch, Tallies tallies, const Index* live, const __grid_constant__ Fill fill,
                           Span<Index> in, Span<Index> out, const __grid_constant__ Plan plan) {
  if (!launch.begin()) return;
  const Index count = *live;
  Index sum = 0;
  each_in_run(count, [&](Index i, bool exists) {
    if (!exists) return;
    fill(i);
    sum += in[i];
  });
  if (!tallies.add_up(launch, 1, __shfl_sync(kWholeWarp, running_sum(sum), kWarp - 1))) return;
  tallies.count() = count;
  out.set(count, tallies.total(0));
  plan();
}

template <class Fill, class Plan>
__global__ void tally_bins(Launch launch, Tallies tallies, const Index* live, const __grid_constant__ Fill fill,
                           Partition arrays, const __grid_constant__ Plan plan) {
  if (!launch.begin()) return;
  const Index count = *live;
  Index size = 0;
  each_in_run(count, [&](Index i, bool exists) {
    if (exists) fill(i);
    size += __popc(lanes_of_column(exists ? arrays.keys[i] : Index{kNoIndex}, arrays.bins() + 1));
  });
  if (!tallies.add_up(launch, arrays.bins() + 1, size)) return;
  tallies.count() = count;
  for (Index bin = 0, start = 0; bin <= arrays.bins(); start += tallies.total(bin++)) arrays.starts.set(bin, start);
  plan();
}

}  // namespace scree::kernels::cuda
