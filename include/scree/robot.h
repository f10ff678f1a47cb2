#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "scree/joints.h"

// What a scene keeps of a robot's file besides its bodies and joints. docs/robots.md describes it.
namespace scree {

enum class RobotJointType : std::uint8_t {
  kFree,  ///< 7 positions: x, y, z and a quaternion. 6 velocities: of the origin in world space, then the local spin.
  kBall,  ///< 4 positions, a quaternion. 3 velocities: the spin against the parent, in the link's frame.
  kHinge,
  kSlider,
  kFixed,  ///< No positions.
};

constexpr std::size_t position_count(RobotJointType type) {
  if (type == RobotJointType::kFixed) return 0;
  return type == RobotJointType::kFree ? 7 : (type == RobotJointType::kBall ? 4 : 1);
}

constexpr std::size_t velocity_count(RobotJointType type) {
  return position_count(type) - (type <= RobotJointType::kBall ? 1 : 0);
}

struct RobotJoint {
  std::string name{};
  RobotJointType type = RobotJointType::kFixed;
  std::uint32_t body = 0;   ///< The id of the body that it carries.
  std::uint32_t joint = 0;  ///< The id of the scene's joint. A free one has none.
  Quat rest{};              ///< ball: the body's orientation in its parent's frame when the joint is not turned
  std::optional<JointLimits> limits{};  ///< As in the file.
};

/// A link, or an MJCF site.
struct RobotLink {
  std::string name{};
  std::optional<std::uint32_t> body{};  ///< That it moves with. Without one it is fixed in the world.
  std::uint32_t bodies = 0;             ///< How many, from that one on, are its own: 0 if it is only a frame.
  Vec3 position{};                      ///< In that body's frame.
  Quat orientation{};
};

/// Adds gain·(control − start) to the effort of a joint's motor, with the control held to its range.
struct Actuator {
  std::string name{};
  std::uint32_t joint = 0;
  double gain = 1;
  std::optional<JointLimits> range{};
  double start = 0;
};

/// MJCF's forces on one body. They act only on a body that one of the robot's joints holds.
struct PassiveLoads {
  double gravity_compensation = 0;  ///< A share of its weight.
  double fluid_density = 0;         ///< kg/m³. The fluid drags on a box that has the body's inertia.
  double fluid_viscosity = 0;       ///< Pa·s

  bool operator==(const PassiveLoads&) const = default;
};

struct RobotKeyframe {
  std::string name{};
  std::vector<double> positions{};
  std::vector<double> velocities{};
  std::vector<double> controls{};
};

/// Its bodies have consecutive ids, and so have its joints.
struct Robot {
  std::string name{};
  std::uint32_t first_body = 0;
  std::uint32_t bodies = 0;
  std::uint32_t first_joint = 0;
  std::uint32_t joints = 0;
  std::vector<RobotJoint> tree{};  ///< Parents first. Positions and velocities come in this order.
  std::vector<RobotLink> links{};
  std::vector<Actuator> actuators{};
  std::vector<PassiveLoads> passive_loads{};  ///< By body.
  RobotKeyframe start{};
  std::vector<RobotKeyframe> keyframes{};
  std::vector<std::string> notes{};  ///< On what the file has that scree has no use for.
};

}  // namespace scree
