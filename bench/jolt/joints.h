#pragma once

#include <vector>

#include "bench/jolt/jolt.h"
#include "host/model/model.h"

// After jolt.h, which it needs.
#include <Jolt/Physics/PhysicsSystem.h>

namespace scree::jolt {

// Adds the model's joints, which must be plain balls, to the bodies that add_bodies() made.
void add_joints(const Model& model, const std::vector<JPH::BodyID>& ids, JPH::PhysicsSystem& system);

}  // namespace scree::jolt
