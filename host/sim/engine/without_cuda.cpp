#include "host/sim/engine/back_ends.h"
#include "scree/error.h"

namespace scree {

DeviceInfo describe_cuda() {
  return {.backend = Backend::kCuda, .detail = "this build has no CUDA; install the CUDA toolkit and build again"};
}

std::unique_ptr<Engine> make_cuda_engine(const Model& /*model*/, const WorldOptions& /*options*/) {
  throw RunError(describe_cuda().detail);
}

}  // namespace scree
