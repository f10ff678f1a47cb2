#pragma once

#include "kernels/core/base/span.h"
#include "kernels/core/math/vector.h"

namespace scree::kernels {

// These two have the values of the public RobotJointType and RobotField.
enum class NodeKind : Index { kFree, kBall, kHinge, kSlider, kFixed };
enum class RobotPart : Index {
  kPositions,
  kVelocities,
  kControls,
  kEfforts,
  kGainScales,
  kDampingScales,
  kMassScales,
  kFrictionScales,
  kLinkPoses,
  kLinkVelocities,
  kContactForces
};

inline constexpr float kLargestValue = 1e9F;

SCREE_INLINE float least_value(RobotPart part) {
  return part < RobotPart::kGainScales ? -kLargestValue : (part == RobotPart::kMassScales ? 1e-6F : 0);
}

// Bodies and joints count from the robot's first.
struct alignas(16) RobotNode {
  Float4 rest;  // of a ball; or a free body's centre of mass, along its own axes
  NodeKind kind;
  Index body;
  Index joint;
  Index spare = 0;
};

struct alignas(16) RobotFrame {
  Float4 orientation;
  Vec3 arm;    // from its body's centre of mass
  Index body;  // kNoIndex for the world
  Index bodies;
  Index spare[3] = {};
};

struct alignas(8) RobotActuator {
  Index joint;
  float gain;
  float least;
  float most;
  float start;
  Index spare = 0;
};

// The robot of one world.
struct alignas(8) RobotInstance {
  Index row;
  Index first_id;  // of its bodies
  Index bodies;
  Index first_joint;  // a place
  Index joints;
  Index first_node;
  Index nodes;
  Index first_frame;
  Index first_actuator;
  Index first_mass;
};

template <template <class> class Array>
struct RobotArrays {
  Array<RobotInstance> instances;
  Array<RobotNode> nodes;
  Array<RobotFrame> frames;
  Array<RobotActuator> actuators;
  Array<Float4> inverse_masses;  // by body, as they were made
};

// Calls visit() with the same array of each set.
template <class Visit, class... Sets>
void each_robot_array(Visit visit, Sets&... sets) {
  visit(sets.instances...);
  visit(sets.nodes...);
  visit(sets.frames...);
  visit(sets.actuators...);
  visit(sets.inverse_masses...);
}

// A caller's array, with a row for each world.
template <class T>
struct RobotRows {
  RobotPart part = RobotPart::kPositions;
  Index width = 0;
  Span<T> numbers{};

  [[nodiscard]] SCREE_INLINE std::size_t first(const RobotInstance& robot) const {
    return std::size_t{robot.row} * width;
  }
};

}  // namespace scree::kernels
