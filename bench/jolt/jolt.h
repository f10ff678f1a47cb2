#pragma once

#include <Jolt/Jolt.h>

// Jolt.h must come before all of Jolt's other headers.
#include <Jolt/Physics/Collision/ObjectLayer.h>

#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>

static_assert(JPH_VERSION_MAJOR == 5 && JPH_VERSION_MINOR == 5, "the benchmark's peer is Jolt 5.5");

namespace scree::jolt {

// As Jolt advises: static bodies get a tree of their own, which is never rebuilt.
inline constexpr JPH::ObjectLayer kStillLayer = 0;
inline constexpr JPH::ObjectLayer kMovingLayer = 1;
inline constexpr JPH::uint kLayers = 2;

inline JPH::Vec3 to_jolt(const glm::vec3& v) { return {v.x, v.y, v.z}; }
inline JPH::Quat to_jolt(const glm::quat& q) { return JPH::Quat(q.x, q.y, q.z, q.w).Normalized(); }

}  // namespace scree::jolt
