#pragma once

#include "host/model/model.h"
#include "host/sim/staging/narrowing.h"
#include "kernels/core/state/forces.h"
#include "kernels/core/state/params.h"

namespace scree {

using StagedForces = kernels::ForceArrays<HostArray>;

bool has_force_field(const Model& model);

// It also sets what the layout says of particles, their forces and the contact model.
StagedForces stage_forces(const Model& model, kernels::Layout& layout);

}  // namespace scree
