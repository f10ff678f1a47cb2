#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "scree/math.h"

// docs/joints.md describes each type. A joint's coordinate is that of `a` relative to `b`: a hinge's angle or a ball's
// twist in radians, or a slider's travel in metres, each 0 where the joint was made; a distance in metres; or a
// gear's sum of other joints' coordinates. Its effort is a torque or a force to match.
namespace scree {

/// The most joints that a world may hold at once.
inline constexpr std::uint64_t kMaxJoints = 1U << 26U;

enum class JointType : std::uint8_t { kBall, kHinge, kSlider, kFixed, kDistance, kSpring, kGear };

enum class MotorMode : std::uint8_t {
  kVelocity,  ///< Whatever effort keeps `velocity`.
  kEffort,    ///< Just `effort`.
  kServo,     ///< effort + stiffness·(position − coordinate) + damping·(velocity − the coordinate's rate)
};

/// For a hinge, a slider, a distance joint or a gear. Only the fields of its mode are read.
struct Motor {
  MotorMode mode = MotorMode::kVelocity;
  double velocity = 0;
  double effort = 0;
  double position = 0;
  double stiffness = 0;
  double damping = 0;
  std::optional<double> max_effort{};  ///< Either way. By default there is no limit.
  std::optional<double> min_effort{};  ///< Not above 0. By default the negative of `max_effort`.
};

struct JointLimits {
  double lower = 0;
  double upper = 0;
};

/// What may change during a run.
struct JointSettings {
  std::optional<Motor> motor{};
  /// Of the coordinate. With these or a motor, a distance joint no longer holds its `length`.
  std::optional<JointLimits> limits{};
  std::optional<double> swing{};   ///< ball: the largest angle between the two bodies' axes, rad
  std::optional<double> length{};  ///< distance and spring, m. By default that at which the joint was made.
  double stiffness = 0;  ///< Of a spring joint, or of a passive spring in any other but a distance or a fixed one.
  double damping = 0;    ///< The same, of a damper.
  std::optional<double> break_force{};    ///< N
  std::optional<double> break_torque{};   ///< N·m, about the anchor
  bool collide = false;                   ///< Lets the two bodies collide with each other.
  std::optional<double> rest_position{};  ///< What a passive spring pulls to, or a gear holds. By default as made.
  double armature = 0;                    ///< Inertia of the coordinate alone, as of a geared rotor: kg·m² or kg.
  double friction = 0;                    ///< Dry: the effort that it takes to move the coordinate.
};

/// The most joints that one gear may couple.
inline constexpr std::size_t kMaxGearTerms = 4;

struct GearTerm {
  std::uint32_t joint = 0;  ///< The id of an earlier hinge or slider.
  double ratio = 1;
};

/// Places and directions are in world space, as the bodies stand when the joint is made.
struct Joint {
  std::string name{};
  JointType type = JointType::kBall;
  std::uint32_t a = 0;               ///< A body's id. A gear has no bodies of its own.
  std::optional<std::uint32_t> b{};  ///< Without it, `a` is joined to the world.
  /// By default midway between the centres of mass; or a's, for a distance, a spring or a joint to the world.
  std::optional<Vec3> anchor{};
  std::optional<Vec3> anchor_b{};  ///< The other end of a distance, a spring or a ball.
  Vec3 axis{0, 0, 1};              ///< Of a hinge, a slider, or a ball's twist and swing.
  JointSettings settings{};
  double position = 0;            ///< hinge and slider: its coordinate as it is made
  std::vector<GearTerm> terms{};  ///< gear: its coordinate is the sum of these joints' times their ratios
};

enum class JointStatus : std::uint8_t {
  kHolding,
  kBroken,
  kOrphaned,  ///< One of its bodies is gone.
};

/// A joint's coordinate as its bodies now stand, and its loads in the last step that it acted in. One that has ended
/// keeps what it last had.
struct JointState {
  std::uint32_t id = 0;
  JointStatus status = JointStatus::kHolding;
  std::uint64_t ended_at = 0;  ///< The step in which it broke or lost a body, counted from 1.
  double position = 0;         ///< Its coordinate. A hinge counts whole turns.
  double velocity = 0;         ///< The coordinate's rate.
  /// On `a`, with its motor and limits, and the opposite on `b`: the mean over the step, or the load that broke it.
  Vec3 force{};
  Vec3 torque{};      ///< About the anchor.
  double effort = 0;  ///< Of its motor or spring, as a mean over the step.
};

}  // namespace scree
