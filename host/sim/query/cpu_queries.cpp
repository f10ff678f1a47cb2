#include "host/sim/query/device_service.h"
#include "kernels/collide/query/queries_launches.h"
#include "kernels/core/device/cpu/cpu_device.h"

template class scree::kernels::Queries<scree::kernels::CpuDevice>;

namespace scree {

// A second team of threads would fight the step's, which spin while they wait.
std::shared_ptr<QueryService> make_cpu_query_service(std::uint32_t threads, std::size_t memory_limit) {
  return std::make_shared<DeviceService<kernels::CpuDevice>>([=](QueryThread thread) {
    return std::make_unique<kernels::CpuDevice>(thread == QueryThread::kCallers ? threads : 1, 1, memory_limit);
  });
}

}  // namespace scree
