#pragma once

#include "host/model/model.h"

namespace scree::jolt {

// Throws InputError, naming the feature, unless Jolt can be given the same work as scree.
void require_covered(const Model& model);

}  // namespace scree::jolt
