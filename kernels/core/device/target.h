#pragma once

// Each source file outside core/ is compiled once for each device, which it knows as Target. The tests bring their own.
#ifdef SCREE_TARGET
#include SCREE_TARGET_HEADER
#elif defined(__CUDACC__)
#include "kernels/core/device/cuda/launch.cuh"
#define SCREE_TARGET CudaDevice
#else
#include "kernels/core/device/cpu/cpu_device.h"
#define SCREE_TARGET CpuDevice
#endif

namespace scree::kernels {

using Target = SCREE_TARGET;

}  // namespace scree::kernels
