// The clusters' kernels, apart from the step's because both are slow to compile.
#include "kernels/clusters/launches.h"
#include "kernels/device/cuda/launch.cuh"

template class scree::kernels::ClusterSolver<scree::kernels::CudaDevice>;
