#include "kernels/device/cuda/launch.cuh"
#include "tests/cuda_offline/planted/kernels.h"

namespace scree::kernels {

template void CudaDevice::for_each(Count, const planted::Rotate<false>&) const;
template void CudaDevice::for_each(Count, const planted::Copy&) const;
template void CudaDevice::for_each(Count, const planted::AddArgument&) const;
template void CudaDevice::for_each(Count, const planted::AddFromMemory&) const;
template void CudaDevice::for_each(Count, const planted::OnlyOnTheHost&) const;
template void CudaDevice::for_each(Count, const planted::StorePadded&) const;
template void CudaDevice::for_each(Count, const planted::LargeStack&) const;

}  // namespace scree::kernels
