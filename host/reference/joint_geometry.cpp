#include "host/reference/joint_geometry.h"

#include <cmath>
#include <numbers>

#include "host/model/vectors.h"

namespace scree::reference {
namespace {

Measure about(const dvec3& axis, double angle) { return {angle, {{}, axis}, {{}, -axis}}; }

dvec3 direction_of(const dvec3& vector, const dvec3& otherwise) {
  return length(vector) > 1e-12 ? normalize(vector) : otherwise;
}

}  // namespace

JointGeometry measure_joint(const ModelJoint& joint, const RigidBody& a, const RigidBody& b, double near) {
  const dquat frame_a = a.pose.orientation * model::unit(joint.a.frame);
  const dquat frame_b = b.pose.orientation * model::unit(joint.b.frame);
  const dmat3 axes = mat3_cast(frame_b);
  const dvec3 axis_a = frame_a * dvec3(0, 0, 1);
  const dvec3 arm = a.pose.orientation * model::to_glm(joint.a.anchor);
  const dvec3 arm_b = a.pose.centre + arm - b.pose.centre;
  const dvec3 gap = arm_b - b.pose.orientation * model::to_glm(joint.b.anchor);
  const auto along = [&](const dvec3& way) {
    return Measure{dot(gap, way), {way, cross(arm, way)}, {-way, -cross(arm_b, way)}};
  };
  dquat turn = conjugate(frame_b) * frame_a;
  if (turn.w < 0) turn = -turn;
  const dvec3 tilt = cross(axes[2], axis_a);
  const double twist = near + std::remainder(2 * std::atan2(turn.z, turn.w) - near, 2 * std::numbers::pi);

  JointGeometry geometry{.arm = arm,
                         .held = {},
                         .coordinate = about((axis_a + axes[2]) / std::max(1 + dot(axis_a, axes[2]), 0.01), twist),
                         .swing = about(direction_of(tilt, axes[0]), std::atan2(length(tilt), dot(axis_a, axes[2])))};
  std::vector<Measure>& held = geometry.held;
  const JointType type = joint.given.type;
  if (type == JointType::kDistance || type == JointType::kSpring) {
    geometry.coordinate = along(direction_of(gap, axes[2]));
    if (joint.is_rod()) held.emplace_back(geometry.coordinate).value -= joint.length();
    return geometry;
  }
  for (int k = 0; k < (type == JointType::kSlider ? 2 : 3); ++k) held.push_back(along(axes[k]));
  if (type == JointType::kBall) return geometry;
  const bool hinged = type == JointType::kHinge;
  const dvec3 error = hinged ? tilt * axes : 2.0 * dvec3(turn.x, turn.y, turn.z);
  for (int k = 0; k < (hinged ? 2 : 3); ++k) held.push_back(about(axes[k], error[k]));
  if (!hinged) geometry.coordinate = type == JointType::kSlider ? along(axes[2]) : Measure{};
  return geometry;
}

}  // namespace scree::reference
