#include "tests/cuda_offline/runtime/probes.h"

namespace scree::emulator {

__global__ void __launch_bounds__(128) add(int* out, const int* in, int value) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i] + value;
}

__global__ void mix_all(Mixed* values, std::uint32_t count) {
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    values[i] = mix_with_table(values[i], i);
  }
}

void launch_add(dim3 grid, dim3 block, cudaStream_t stream, int* out, const int* in, int value) {
  add<<<grid, block, 0, stream>>>(out, in, value);
}

void launch_mix(Mixed* values, std::uint32_t count) { mix_all<<<3, 32>>>(values, count); }

}  // namespace scree::emulator
