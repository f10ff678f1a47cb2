// The step's kernels, apart from the rest of the engine because they are slow to compile.
#include "kernels/device/cpu/cpu_device.h"
#include "kernels/step.h"

template class scree::kernels::Pipeline<scree::kernels::CpuDevice>;
