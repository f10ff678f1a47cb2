#include "kernels/core/device/cuda/launch.cuh"
#include "tests/cuda_offline/planted/kernels.h"

namespace scree::kernels {

template void CudaDevice::together(const Each<planted::Rotate<true>>&);

}  // namespace scree::kernels
