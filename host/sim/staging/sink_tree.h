#pragma once

#include <vector>

#include "kernels/flow/regions.h"
#include "kernels/state/terms.h"

namespace scree {

// A tree for each world, end to end.
std::vector<kernels::SinkNode> make_sink_tree(const std::vector<kernels::SinkGate>& sinks,
                                              const std::vector<kernels::WorldTerms>& worlds);

}  // namespace scree
