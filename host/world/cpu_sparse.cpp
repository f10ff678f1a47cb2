// The kernels on few contacts, apart from the step's because both are slow to compile.
#include "kernels/device/cpu/cpu_device.h"
#include "kernels/sparse/launches.h"

template class scree::kernels::SparseSolver<scree::kernels::CpuDevice>;
