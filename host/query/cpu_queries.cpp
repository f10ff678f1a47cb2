#include "kernels/device/cpu/cpu_device.h"
#include "kernels/query/queries_launches.h"

template class scree::kernels::Queries<scree::kernels::CpuDevice>;
