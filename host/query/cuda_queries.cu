#include "kernels/device/cuda/launch.cuh"
#include "kernels/query/queries_launches.h"

template class scree::kernels::Queries<scree::kernels::CudaDevice>;
