#pragma once

#include "host/model/model.h"
#include "host/sim/staging/narrowing.h"
#include "kernels/lifecycle/robots/tables.h"

namespace scree {

using StagedRobots = kernels::RobotArrays<HostArray>;

// With one instance, by its scene's own ids. Its first joint is an id, and not yet a place.
StagedRobots stage_robot(const Robot& robot, const Model& model);

// Appends the tables of one that stage_robot() has made, and returns its instance there.
kernels::RobotInstance append_robot(const StagedRobots& one, StagedRobots& all);

}  // namespace scree
