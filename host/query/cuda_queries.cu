#include "host/query/device_service.h"
#include "kernels/device/cuda/launch.cuh"
#include "kernels/query/queries_launches.h"

template class scree::kernels::Queries<scree::kernels::CudaDevice>;

namespace scree {

// A new thread starts on card 0, whichever the world is on.
std::shared_ptr<QueryService> make_cuda_query_service() {
  int card = 0;
  kernels::cuda::check(cudaGetDevice(&card), "choosing a card");
  return std::make_shared<DeviceService<kernels::CudaDevice>>([card](QueryThread thread) {
    if (thread == QueryThread::kItsOwn) kernels::cuda::check(cudaSetDevice(card), "choosing a card");
    return std::make_unique<kernels::CudaDevice>(false);
  });
}

}  // namespace scree
