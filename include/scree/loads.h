#pragma once

#include <cstdint>
#include <optional>

#include "scree/math.h"

// What pushes bodies from outside, in world space. Static and kinematic bodies ignore it. docs/driving.md has more.
namespace scree {

/// A force and a torque, in N and N·m, or an impulse and an angular impulse, in N·s and N·m·s.
struct Load {
  std::uint32_t body = 0;  ///< Its id.
  Vec3 linear{};
  Vec3 angular{};
  std::optional<Vec3> point{};  ///< At which `linear` acts. By default the centre of mass.
};

/// Throws each body whose centre of mass is within the radius straight away from a point.
struct Blast {
  Vec3 position{};
  double radius = 0;                ///< m
  double impulse = 0;               ///< N·s on each body; negative pulls
  double speed = 0;                 ///< m/s that each gains besides, whatever its mass
  bool fades = true;                ///< Both then fall evenly to nothing at the radius.
  std::uint32_t mask = 0xFFFFFFFF;  ///< A body's group must share a bit with it.
};

struct TimedBlast {
  double time = 0;  ///< s. It goes off as soon as the world has reached this.
  Blast blast{};
};

}  // namespace scree
