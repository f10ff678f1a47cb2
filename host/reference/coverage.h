#pragma once

#include "host/model/model.h"

namespace scree::reference {

// Throws InputError, naming the first thing in a model that the reference does not simulate.
void require_covered(const Model& model);
void require_joint_covered(const ModelJoint& joint);

}  // namespace scree::reference
