#include "kernels/device/cuda/launch.cuh"
#include "tests/cuda_offline/planted/kernels.h"

namespace scree::kernels {

template void CudaDevice::for_each(Count, const planted::Rotate<true>&) const;

}  // namespace scree::kernels
