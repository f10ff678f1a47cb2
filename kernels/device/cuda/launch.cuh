#pragma once

#include "kernels/device/cuda/cuda_device.h"

namespace scree::kernels {

template <class Kernel>
__global__ void run_once(const Index* halt, const __grid_constant__ Kernel kernel) {
  if (*halt == 0) kernel();
}

template <class Kernel>
__global__ void run_always(const __grid_constant__ Kernel kernel) {
  kernel();
}

// The grid is fixed when the step is recorded; the count is read when it runs.
template <class Kernel>
__global__ void run_each(const Index* halt, const Index* live, const __grid_constant__ Kernel kernel) {
  const Index count = *halt == 0 ? *live : 0;
  for (Index i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) kernel(i);
}

template <class Kernel>
struct OneLane {
  Kernel kernel;

  __device__ void operator()(Index i) const { kernel.template run<float>(i); }
};

template <class Kernel>
void CudaDevice::once(const Kernel& kernel) const {
  run_once<<<1, 1, 0, stream_.get()>>>(halt_, kernel);
  cuda::check(cudaGetLastError(), "launching a kernel");
}

template <class Kernel>
void CudaDevice::always(const Kernel& kernel) const {
  run_always<<<1, 1, 0, stream_.get()>>>(kernel);
  cuda::check(cudaGetLastError(), "launching a kernel");
}

template <class Kernel>
void CudaDevice::for_each(Count count, const Kernel& kernel) const {
  if (count.most == 0) return;
  run_each<<<blocks_for(count.most), kBlock, 0, stream_.get()>>>(halt_, count.live, kernel);
  cuda::check(cudaGetLastError(), "launching a kernel");
}

template <class Kernel>
void CudaDevice::for_each_lane(Count count, const Kernel& kernel) const {
  for_each(count, OneLane<Kernel>{kernel});
}

}  // namespace scree::kernels
