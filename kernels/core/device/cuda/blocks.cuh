#pragma once

#include "kernels/core/device/cuda/stage_clock.h"

// What every launch has, and how its blocks meet.
namespace scree::kernels::cuda {

inline constexpr Index kWarp = 32;
inline constexpr Index kBlock = 128;

// Lighter than __threadfence(), which also puts all fences in one order.
__device__ inline void fence() { asm volatile("fence.acq_rel.gpu;" ::: "memory"); }

// For one thread of each block, after a barrier. The last to call it then sees all that the blocks have written.
__device__ inline bool is_last_of(Index blocks, Index* arrivals) {
  Index before;  // it wraps to 0
  asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;" : "=r"(before) : "l"(arrivals), "r"(blocks - 1) : "memory");
  return before == blocks - 1;
}

struct Launch {
  const Index* halt;
  Index* arrivals;
  volatile std::uint64_t* clock;  // so that the offline checks can tell its stores from a kernel's
  Index interval;                 // that it begins, or kNoIndex
  Index spread;                   // see each_element()

  __device__ void read_clock() const {
    if (interval == kNoIndex || (blockIdx.x | threadIdx.x) != 0) return;
    std::uint64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    const std::uint64_t open = clock[kOpenInterval];
    clock[open] = clock[open] + (now - clock[kLastReading]);
    clock[kLastReading] = now;
    clock[kOpenInterval] = interval;
  }

  // False after a halt. It is the same for every thread, as only the last to finish may halt.
  __device__ bool begin() const {
    read_clock();
    return *halt == 0;
  }

  // Every thread calls it. It is true in thread 0 of the block that comes last, which then sees all that the launch
  // has written. No block waits for another.
  __device__ bool arrives_last() const {
    __syncthreads();
    return threadIdx.x == 0 && (gridDim.x == 1 || is_last_of(gridDim.x, arrivals));
  }
};

__device__ inline Index lane_index() { return threadIdx.x % kWarp; }

// The grid is fixed when the step is recorded; the count is read when it runs. A warp takes as long as all the
// different paths of its lanes together, so up to `spread` warps get a few elements each before any gets 32. There
// are as many `warps` as that, or else one for each element.
template <class Visit>
__device__ __forceinline__ void each_element(Count count, Index warps, Index spread, Visit visit) {
  const Index live = count.most > 0 ? *count.live : 0;
  const Index lanes = live >= spread * kWarp ? kWarp : (live + spread - 1) / spread;
  if (lane_index() >= lanes) return;
  const Index warp = (blockIdx.x * blockDim.x + threadIdx.x) / kWarp;
  for (Index i = warp * lanes + lane_index(); i < live; i += warps * kWarp) visit(i);
}

// A warp has a tile.
template <class Kernel>
__device__ __forceinline__ void each_lane(Count count, const Kernel& kernel) {
  const Index live = count.most > 0 ? *count.live : 0;
  for (Index i = blockIdx.x * blockDim.x + threadIdx.x; i < live; i += gridDim.x * blockDim.x)
    kernel.template run<float>(i);
}

}  // namespace scree::kernels::cuda
