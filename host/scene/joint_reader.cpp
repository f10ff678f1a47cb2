#include "host/scene/joint_reader.h"

#include "host/model/names.h"
#include "host/scene/body_reader.h"

namespace scree::scene_file {
namespace {

// Its keys say which mode it has.
Motor read_motor(const Node& node) {
  Motor motor;
  Fields fields(node);
  const bool servo = fields.peek("position") || fields.peek("stiffness") || fields.peek("damping");
  fields.read("velocity", motor.velocity);
  fields.read("effort", motor.effort);
  fields.read("position", motor.position);
  servo ? fields.require("stiffness", motor.stiffness) : fields.read("stiffness", motor.stiffness);
  fields.read("damping", motor.damping);
  fields.read("max_effort", motor.max_effort);
  fields.finish();
  if (servo) {
    motor.mode = MotorMode::kServo;
  } else if (fields.peek("velocity").has_value() == fields.peek("effort").has_value()) {
    node.fail(
        R"(give one of "velocity" and "effort", or a servo's "position" and "stiffness"; "max_effort" limits any of them)");
  } else {
    motor.mode = fields.peek("effort") ? MotorMode::kEffort : MotorMode::kVelocity;
  }
  return motor;
}

// What listed joints and a fill's have in common.
template <class AnyJoint>
void read_joint_fields(Fields& fields, AnyJoint& joint) {
  if (const auto type = fields.find_required("type")) joint.type = type->choice("joint type", model::kJointTypes);
  JointSettings& settings = joint.settings;
  const bool needs_axis = joint.type == JointType::kHinge || joint.type == JointType::kSlider;
  needs_axis ? fields.require("axis", joint.axis) : fields.read("axis", joint.axis);
  if (const auto motor = fields.find("motor")) settings.motor = read_motor(*motor);
  if (const auto limits = fields.find("limits")) {
    limits->expect_array_of(2, "2 numbers [lower, upper]");
    settings.limits = {Node(*limits, 0).number(), Node(*limits, 1).number()};
  }
  fields.read("swing", settings.swing);
  fields.read("length", settings.length);
  joint.type == JointType::kSpring ? fields.require("stiffness", settings.stiffness)
                                   : fields.read("stiffness", settings.stiffness);
  fields.read("damping", settings.damping);
  fields.read("break_force", settings.break_force);
  fields.read("break_torque", settings.break_torque);
  fields.read("collide", settings.collide);
}

}  // namespace

Joint read_joint(const Node& node, const std::function<std::uint32_t(const Node&)>& body_id) {
  Joint joint;
  Fields fields(node);
  read_joint_fields(fields, joint);
  fields.read("name", joint.name);
  if (const auto a = fields.find_required("a")) joint.a = body_id(*a);
  if (const auto b = fields.find("b")) joint.b = body_id(*b);
  fields.read("anchor", joint.anchor);
  fields.read("anchor_b", joint.anchor_b);
  fields.finish();
  return joint;
}

GridJoints read_grid_joints(const Node& node) {
  GridJoints joints;
  Fields fields(node);
  read_joint_fields(fields, joints);
  if (const auto along = fields.find("along")) joints.along = read_axes(*along);
  fields.finish();
  return joints;
}

}  // namespace scree::scene_file
