#pragma once

#include <vector>

#include "host/world/narrowing.h"
#include "kernels/state/joints.h"

namespace scree {

// Cuts the joints into batches, colours them, and seats them in tiles of so many lanes. The order in which a
// mechanism's joints are solved follows from that mechanism alone, so the tiles change no result.
//
// `is_moved` is by member. The arrays must have their specs, ends and members, and get their tiles, seats and proxies.
// Returns the lanes of each colour.
std::vector<kernels::Index> schedule_joints(const std::vector<bool>& is_moved, kernels::Index lanes,
                                            kernels::JointArrays<HostArray>& arrays);

}  // namespace scree
