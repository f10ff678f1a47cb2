#include "host/sim/engine/back_ends.h"
#include "host/sim/query/caster.h"

namespace scree {

std::shared_ptr<QueryService> make_cuda_query_service(int /*card*/) { throw RunError(describe_cuda().detail); }

}  // namespace scree
