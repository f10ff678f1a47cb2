#pragma once

#include <vector>

#include "host/reference/body.h"

namespace scree::reference {

// A number that depends on a joint's two bodies, and its rate for a unit of each one's velocity.
struct Measure {
  double value = 0;
  Twist of_a;
  Twist of_b;

  [[nodiscard]] double rate(const Twist& a, const Twist& b) const {
    return dot(of_a.linear, a.linear) + dot(of_a.angular, a.angular) + dot(of_b.linear, b.linear) +
           dot(of_b.angular, b.angular);
  }
};

struct JointGeometry {
  dvec3 arm;                  // from a's centre to its anchor
  std::vector<Measure> held;  // these should be zero
  Measure coordinate;         // an angle is within half a turn of `near`
  Measure swing;
};

// `b` is a body at the origin for a joint to the world.
JointGeometry measure_joint(const ModelJoint& joint, const RigidBody& a, const RigidBody& b, double near);

}  // namespace scree::reference
