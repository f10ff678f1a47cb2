#include "host/model/joint.h"

#include "host/model/vectors.h"

namespace scree {
namespace {

// Some rotation that takes z to the axis.
glm::dquat frame_about(const Vec3& axis) {
  const glm::dvec3 z = model::unit(model::to_glm(axis));
  return z.z >= 0 ? glm::normalize(glm::dquat(1 + z.z, -z.y, z.x, 0))
                  : glm::normalize(glm::dquat(-z.y, 1 - z.z, 0, z.x));
}

JointSide side_on(const JoinedBody& body, const glm::dvec3& anchor, const glm::dquat& frame) {
  const glm::dquat to_body = glm::conjugate(body.orientation);
  const glm::dvec3 arm = to_body * (anchor - body.centre);
  const glm::dquat turn = to_body * frame;
  return {{arm.x, arm.y, arm.z}, {turn.x, turn.y, turn.z, turn.w}, body.dynamic};
}

}  // namespace

ModelJoint make_joint(std::uint32_t id, const Joint& joint, const JoinedBody& a, const JoinedBody& b) {
  const bool has_two_ends = joint.type == JointType::kDistance || joint.type == JointType::kSpring;
  const glm::dvec3 by_default = has_two_ends || !joint.b ? a.centre : 0.5 * (a.centre + b.centre);
  const glm::dvec3 anchor = joint.anchor ? model::to_glm(*joint.anchor) : by_default;
  const glm::dvec3 other_end = joint.anchor_b ? model::to_glm(*joint.anchor_b) : b.centre;
  const glm::dquat frame = frame_about(joint.axis);
  const glm::dvec3 axis = model::unit(model::to_glm(joint.axis));
  glm::dvec3 anchor_b = has_two_ends || joint.anchor_b ? other_end : anchor;
  if (joint.type == JointType::kSlider) anchor_b -= axis * joint.position;
  const bool is_turned = joint.type == JointType::kHinge && joint.position != 0;
  const glm::dquat frame_a = is_turned ? model::turn_about(axis, joint.position) * frame : frame;
  return {id, joint, side_on(a, anchor, frame_a), side_on(b, anchor_b, frame),
          has_two_ends ? glm::distance(anchor, anchor_b) : joint.position};
}

ModelJoint make_gear(std::uint32_t id, const Joint& gear, const std::vector<Geared>& terms) {
  const auto moved_by = [](const Geared& term) {
    return term.joint->a.dynamic ? term.joint->given.a : term.joint->given.b.value_or(term.joint->given.a);
  };
  ModelJoint made{id, gear, {.dynamic = true}, {.dynamic = moved_by(terms.back()) != moved_by(terms.front())}};
  made.given.a = moved_by(terms.front());
  made.given.b = made.b.dynamic ? std::optional(moved_by(terms.back())) : std::nullopt;
  for (std::size_t i = 0; i < terms.size(); ++i) made.first_length += gear.terms[i].ratio * terms[i].position;
  return made;
}

std::optional<Motor> drive_of(const ModelJoint& joint) {
  const JointSettings& settings = joint.given.settings;
  if (joint.given.type != JointType::kSpring) return settings.motor;
  return Motor{.mode = MotorMode::kServo,
               .position = joint.length(),
               .stiffness = settings.stiffness,
               .damping = settings.damping};
}

}  // namespace scree
