#pragma once

#include <algorithm>
#include <vector>

#include "host/reference/body.h"
#include "host/reference/broad_phase.h"

namespace scree::reference {

// What a contact point gives b in one substep, and takes from a.
struct Impulse {
  double normal = 0;
  dvec3 friction{};  // in world space

  [[nodiscard]] dvec3 vector(const dvec3& direction) const { return normal * direction + friction; }
};

// Where a pair of bodies may touch in a step, along one normal.
struct Contact {
  struct Point {
    dvec3 arm_a{};  // from each centre of mass to that body's own surface
    dvec3 arm_b{};
    dvec3 position{};       // at the step's start
    double separation = 0;  // at the step's start
    Impulse impulse{};      // of the latest substep
    dvec3 delivered{};      // to b in all of this step, with the bounce
  };

  Pair pair;
  dvec3 normal{};  // from a towards b
  std::vector<Point> points{};
  double friction = 0;
  double restitution = 0;
  double initial_penetration = 0;  // m of overlap left from the scene's start, which the velocity solver does not see

  [[nodiscard]] double overlap() const {
    return std::max(0.0, -std::ranges::min(points, {}, &Point::separation).separation);
  }
};

}  // namespace scree::reference
