#include <string>

#include "host/sim/engine/back_ends.h"
#include "host/sim/engine/kernel_engine.h"
#include "kernels/core/device/cuda/launch.cuh"

namespace scree {
namespace {

DeviceInfo unusable(DeviceInfo info, cudaError_t error) {
  cudaGetLastError();  // or the next launch would report it
  info.detail = error == cudaErrorInsufficientDriver
                    ? "no NVIDIA driver, or one too old for CUDA " + std::to_string(CUDART_VERSION / 1000)
                    : cudaGetErrorString(error);
  return info;
}

}  // namespace

DeviceInfo describe_cuda() {
  DeviceInfo info{.backend = Backend::kCuda};
  int cards = 0;
  int card = 0;
  cudaDeviceProp properties{};
  cudaError_t error = cudaGetDeviceCount(&cards);
  if (error == cudaSuccess) error = cudaGetDevice(&card);
  if (error == cudaSuccess) error = cudaGetDeviceProperties(&properties, card);
  if (error != cudaSuccess) return unusable(info, error);
  info.name = properties.name;
  info.memory_bytes = properties.totalGlobalMem;

  // This fails on a card that is too old for our code, or that another process holds.
  cudaFuncAttributes attributes{};
  error = cudaFuncGetAttributes(&attributes,
                                kernels::cuda::run<kernels::cuda::PartList<kernels::Each<kernels::EditBodies>>>);
  if (error != cudaSuccess) return unusable(info, error);
  info.usable = true;
  info.detail = "compute capability " + std::to_string(properties.major) + "." + std::to_string(properties.minor) +
                ", " + std::to_string(properties.multiProcessorCount) + " multiprocessors";
  return info;
}

std::unique_ptr<Engine> make_cuda_engine(const Model& model, const WorldOptions& options) {
  return std::make_unique<KernelEngine<kernels::CudaDevice>>(model, options,
                                                             kernels::CudaOptions{.use_graphs = options.cuda_graphs});
}

}  // namespace scree
