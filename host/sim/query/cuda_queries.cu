#include "host/sim/query/device_service.h"
#include "kernels/collide/query/queries_launches.h"
#include "kernels/core/device/cuda/launch.cuh"

template class scree::kernels::Queries<scree::kernels::CudaDevice>;

namespace scree {

std::shared_ptr<QueryService> make_cuda_query_service(int card) {
  return std::make_shared<DeviceService<kernels::CudaDevice>>([card](QueryThread /*thread*/) {
    return std::make_unique<kernels::CudaDevice>(kernels::CudaOptions{.is_side = true, .card = card});
  });
}

}  // namespace scree
