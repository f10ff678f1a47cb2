#pragma once

#include <gmock/gmock.h>

#include "scree/error.h"
#include "tests/physics/harness.h"

// What the tests of paths, loads, changes and events share.
namespace scree::test {

inline constexpr double kDt = 1.0 / 60;

inline dquat from(const Quat& q) { return normalize(dquat(q.w, q.x, q.y, q.z)); }
inline dvec3 place_of(const World& world, std::uint32_t id) { return from(world.body(id).pose.position); }
inline dvec3 velocity_of(const World& world, std::uint32_t id) { return from(world.body(id).velocity); }
inline dvec3 spin_of(const World& world, std::uint32_t id) { return from(world.body(id).angular_velocity); }

MATCHER_P2(IsNear, expected, tolerance, "") {  // NOLINT
  *result_listener << "[" << arg.x << ", " << arg.y << ", " << arg.z << "] against [" << expected.x << ", "
                   << expected.y << ", " << expected.z << "]";
  return distance(arg, expected) <= tolerance;
}

inline auto is_refused(const std::string& cause) {
  return testing::ThrowsMessage<InputError>(testing::HasSubstr(cause));
}

// Body 0 is a table of this type with its top at z = 0, and bodies 1 to 3 are a stack of unit cubes on it.
inline Scene stack_on_table(BodyType type) {
  Scene scene;
  add(scene, Shape::box({3, 3, 0.5}), {.name = "table", .type = type, .position = {0, 0, -0.5}});
  for (const double z : {0.5, 1.5, 2.5}) add(scene, cube(0.5), {.position = {0, 0, z}, .mass = 1});
  return scene;
}

inline World put_to_sleep(World world) {
  world.step(120);
  EXPECT_GE(world.summary().sleeping, 1);
  return world;
}

}  // namespace scree::test
