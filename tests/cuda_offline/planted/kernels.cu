#include "kernels/core/device/cuda/launch.cuh"
#include "tests/cuda_offline/planted/kernels.h"

namespace scree::kernels {

template void CudaDevice::together(const Each<planted::Rotate<false>>&);
template void CudaDevice::together(const Each<planted::Copy>&);
template void CudaDevice::together(const Each<planted::AddArgument>&);
template void CudaDevice::together(const Each<planted::AddFromMemory>&);
template void CudaDevice::together(const Each<planted::OnlyOnTheHost>&);
template void CudaDevice::together(const Each<planted::StorePadded>&);
template void CudaDevice::together(const Each<planted::LargeStack>&);

}  // namespace scree::kernels
