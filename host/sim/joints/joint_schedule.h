#pragma once

#include <vector>

#include "host/sim/joints/gang_schedule.h"

namespace scree {

// Finds the mechanisms, and gives each to a gang. The joints of those that are too dense for that are cut into batches,
// coloured, and laid out in tiles. How a mechanism is solved follows from that mechanism alone.
//
// `is_moved` is by member. The arrays must have their specs, ends and members.
kernels::JointLayout schedule_joints(const std::vector<bool>& is_moved, const ElaborateJoints& elaborate,
                                     JointPolicy policy, std::size_t bodies, kernels::JointArrays<HostArray>& arrays);

}  // namespace scree
