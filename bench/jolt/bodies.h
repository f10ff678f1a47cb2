#pragma once

#include <vector>

#include "bench/jolt/jolt.h"
#include "host/model/model.h"

// After jolt.h, which it needs.
#include <Jolt/Physics/Body/BodyInterface.h>

namespace scree::jolt {

// Adds the model's bodies to Jolt, and returns them by scree's ids. Throws InputError for a shape that Jolt refuses.
std::vector<JPH::BodyID> add_bodies(const Model& model, JPH::BodyInterface& bodies);

}  // namespace scree::jolt
