#pragma once

#include <vector>

#include "kernels/core/state/regions.h"
#include "kernels/core/state/world_params.h"

namespace scree {

// A tree for each world, end to end.
std::vector<kernels::SinkNode> make_sink_tree(const std::vector<kernels::SinkGate>& sinks,
                                              const std::vector<kernels::WorldParams>& worlds);

}  // namespace scree
