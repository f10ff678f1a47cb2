// The kernels on few contacts, apart from the step's because both are slow to compile.
#include "kernels/device/cuda/launch.cuh"
#include "kernels/sparse/launches.h"

template class scree::kernels::SparseSolver<scree::kernels::CudaDevice>;
