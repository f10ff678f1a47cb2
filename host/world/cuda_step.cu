// The step's kernels, apart from the rest of the engine because they are slow to compile.
#include "kernels/device/cuda/launch.cuh"
#include "kernels/step.h"

template class scree::kernels::Pipeline<scree::kernels::CudaDevice>;
