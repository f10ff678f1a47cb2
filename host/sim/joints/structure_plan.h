#pragma once

#include "host/sim/joints/gang_schedule.h"

namespace scree {

// Makes a structure of each dense mechanism that has fixed joints. `is_moved` is by member, and the arrays must have
// their joint lanes and solver bodies.
void plan_structures(const std::vector<MechanismJoints>& dense, const std::vector<bool>& is_moved,
                     kernels::JointArrays<HostArray>& arrays, kernels::JointLayout& layout);

}  // namespace scree
