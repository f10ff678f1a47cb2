#include "host/scene/validation/validate_joints.h"

#include "host/model/names.h"

namespace scree::model {
namespace {

// A fill's joints have their keys within "joints".
struct JointChecker {
  const Checker& at;
  std::string_view prefix;
  JointType type;

  [[nodiscard]] std::string path(std::string_view key) const { return std::string(prefix).append(key); }

  template <class Value>
  void check(std::string_view key, const Value& value, const Range& range) const {
    prefix.empty() ? at.check(key, value, range) : at.check(path(key), value, range);
  }

  void only_for(std::initializer_list<JointType> types, std::string_view key, bool given) const {
    if (!given || std::ranges::find(types, type) != types.end()) return;
    std::vector<std::string_view> names;
    for (const JointType taker : types) names.push_back(name_in(kJointTypes, taker));
    at.fail(path(key), fmt::format("a {} joint has none; it is for the types {}", name_in(kJointTypes, type),
                                   fmt::join(names, ", ")));
  }
};

void check_motor(const JointChecker& of, const Motor& motor) {
  if (motor.mode > MotorMode::kServo) of.at.fail(of.path("motor"), "its mode is not a value of MotorMode");
  of.check("motor.velocity", motor.velocity, kCoordinate);
  of.check("motor.position", motor.position, kCoordinate);
  of.check("motor.effort", motor.effort, kEffort);
  of.check("motor.stiffness", motor.stiffness, kGain);
  of.check("motor.damping", motor.damping, kGain);
  of.check("motor.max_effort", motor.max_effort, kGain);
}

void check_limits(const JointChecker& of, const JointLimits& limits) {
  const bool is_length = of.type == JointType::kDistance || of.type == JointType::kSpring;
  const Range& unless_length = of.type == JointType::kBall ? kTwist : kCoordinate;
  of.check("limits[0]", limits.lower, is_length ? kDistance : unless_length);
  of.check("limits[1]", limits.upper, is_length ? kDistance : unless_length);
  if (limits.lower <= limits.upper) return;
  of.at.fail(of.path("limits"), fmt::format("the lower limit, {}, is above the upper, {}", limits.lower, limits.upper));
}

void check_joint_settings(const JointChecker& of, const Vec3& axis, const JointSettings& settings) {
  using enum JointType;
  if (of.type > kSpring) of.at.fail(of.path("type"), "it is not a value of JointType");
  if (of.at.scene.settings.contact_model != ContactModel::kImpulse) {
    of.at.fail(of.path("type"), R"(joints need the contact_model "impulse")");
  }
  of.check("axis", axis, kDirection);
  if (axis == Vec3{}) of.at.fail(of.path("axis"), "it must not be zero");
  of.only_for({kHinge, kSlider, kDistance}, "motor", settings.motor.has_value());
  of.only_for({kBall, kHinge, kSlider, kDistance, kSpring}, "limits", settings.limits.has_value());
  of.only_for({kBall}, "swing", settings.swing.has_value());
  of.only_for({kDistance, kSpring}, "length", settings.length.has_value());
  of.only_for({kSpring}, "stiffness", settings.stiffness != 0);
  of.only_for({kSpring}, "damping", settings.damping != 0);
  if (of.type == kDistance && settings.length && (settings.limits || settings.motor)) {
    of.at.fail(of.path("length"), "with limits or a motor, the joint holds no one length; remove this");
  }
  if (settings.motor) check_motor(of, *settings.motor);
  if (settings.limits) check_limits(of, *settings.limits);
  of.check("swing", settings.swing, kSwing);
  of.check("length", settings.length, model::kDistance);
  of.check("stiffness", settings.stiffness, kStiffness);
  of.check("damping", settings.damping, kDashpot);
  of.check("break_force", settings.break_force, kGain);
  of.check("break_torque", settings.break_torque, kGain);
}

std::optional<BodyType> type_at_start(const Scene& scene, std::uint32_t id) {
  const Body* body = body_at_start(scene, id);
  return body != nullptr ? std::optional(body->type) : std::nullopt;
}

}  // namespace

void check_joint(const Checker& at, const Joint& joint) {
  const JointChecker of{at, "", joint.type};
  check_joint_settings(of, joint.axis, joint.settings);
  of.only_for({JointType::kDistance, JointType::kSpring}, "anchor_b", joint.anchor_b.has_value());
  at.check("anchor", joint.anchor, kPosition);
  at.check("anchor_b", joint.anchor_b, kPosition);
  if (joint.b == joint.a)
    at.fail("b", "a joint cannot join a body to itself; name another, or leave this out for the world");
  const bool has_two_ends = joint.type == JointType::kDistance || joint.type == JointType::kSpring;
  if (has_two_ends && !joint.b && !joint.anchor_b)
    at.fail("anchor_b", R"(give the other end: a point here, or a body as "b")");
}

void check_joined_bodies(const Checker& at, const Joint& joint, std::optional<BodyType> a, std::optional<BodyType> b) {
  const auto check_end = [&](std::string_view key, std::uint32_t id, std::optional<BodyType> type) {
    if (!type) at.fail(key, fmt::format("there is no body {}", id));
    if (type == BodyType::kParticle)
      at.fail(key, fmt::format(R"(body {} is a particle; make it "dynamic", or use "springs")", id));
  };
  check_end("a", joint.a, a);
  check_end("b", joint.b.value_or(0), b);
  if (a != BodyType::kDynamic && b != BodyType::kDynamic)
    at.fail("a", "a joint needs a dynamic body on one side at least");
}

void check_joints(const Scene& scene) {
  std::uint64_t total = scene.joints.size();
  const auto check_total = [&](Place place, std::string_view key) {
    if (total > kMaxJoints)
      Checker{scene, place}.fail(key,
                                 fmt::format("this brings the scene to {} joints; the limit is {}", total, kMaxJoints));
  };
  check_total({Part::kJoint, kMaxJoints}, "");
  for (std::size_t i = 0; i < scene.joints.size(); ++i) {
    const Checker at{scene, {Part::kJoint, i}};
    const Joint& joint = scene.joints[i];
    check_joint(at, joint);
    check_joined_bodies(at, joint, type_at_start(scene, joint.a),
                        joint.b ? type_at_start(scene, *joint.b) : BodyType::kStatic);
  }
  for (std::size_t i = 0; i < scene.fills.size(); ++i) {
    const Fill& fill = scene.fills[i];
    if (fill.type != FillType::kGrid || !fill.joints) continue;
    const Checker at{scene, {Part::kFill, i}};
    if (fill.body.type != BodyType::kDynamic)
      at.fail("joints", R"(they join only bodies whose "body_type" is "dynamic")");
    check_joint_settings({at, "joints.", fill.joints->type}, fill.joints->axis, fill.joints->settings);
    total += fill.joint_count();
    check_total(at.place, "joints");
  }
}

}  // namespace scree::model
