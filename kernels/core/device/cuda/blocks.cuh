#pragma once

#include "kernels/core/device/cuda/stage_clock.h"

// What every launch has, and how its blocks meet.
namespace scree::kernels::cuda {

inline constexpr Index kBlock = 128;

struct Launch {
  const Index* halt;
  Index* arrivals;
  volatile std::uint64_t* clock;  // so that the offline checks can tell its stores from a kernel's
  Index interval;                 // that it begins, or kNoIndex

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
    if (threadIdx.x != 0) return false;
    __threadfence();
    if (atomicInc(arrivals, gridDim.x - 1) != gridDim.x - 1) return false;  // it wraps to 0
    __threadfence();
    return true;
  }
};

}  // namespace scree::kernels::cuda
