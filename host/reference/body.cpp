#include "host/reference/body.h"

namespace scree::reference {
namespace {

constexpr int kMaxNewtonSteps = 30;
constexpr double kNewtonTolerance = 1e-14;

// Solves I·(w - start) + time/2 · w × I·w = 0, which is Euler's equation at the middle of the interval.
dvec3 midpoint_spin(const dvec3& inertia, const dvec3& start, double time) {
  const dmat3 axes(1);
  dvec3 spin = start;
  for (int i = 0; i < kMaxNewtonSteps; ++i) {
    const dvec3 residual = inertia * (spin - start) + time / 2 * cross(spin, inertia * spin);
    if (length(residual / inertia) <= kNewtonTolerance * length(start)) break;
    dmat3 jacobian(0);
    for (int k = 0; k < 3; ++k) {
      jacobian[k] = inertia * axes[k] + time / 2 * (cross(axes[k], inertia * spin) + cross(spin, inertia * axes[k]));
    }
    spin -= inverse(jacobian) * residual;
  }
  return spin;
}

}  // namespace

RigidBody make_body(const Model& model, const ModelBody& body) {
  const Material& material = model.materials[body.material];
  const auto own =
      body.scale == 1 ? nullptr : std::make_shared<ModelShape>(scaled(model.shapes[body.shape], body.scale));
  const ModelShape& shape = own ? *own : model.shapes[body.shape];
  return {.pose = {.shape = &shape, .centre = body.centre, .orientation = body.orientation},
          .velocity = {.linear = body.velocity, .angular = body.angular_velocity},
          .type = body.type,
          .mass = body.mass,
          .inertia = body.inertia,
          .principal_axes = principal_axes(model, body),
          .friction = material.friction,
          .restitution = material.restitution,
          .linear_damping = body.linear_damping,
          .angular_damping = body.angular_damping,
          .scaled_shape = own,
          .tree = shape.type == ShapeType::kMesh ? std::make_shared<TriangleTree>(shape) : nullptr};
}

dmat3 inertia_power(const RigidBody& body, double power) {
  const dmat3 axes = mat3_cast(body.pose.orientation * body.principal_axes);
  const dvec3 moments = pow(body.inertia, dvec3(power));
  return dmat3(axes[0] * moments.x, axes[1] * moments.y, axes[2] * moments.z) * transpose(axes);
}

Mobility mobility_of(const RigidBody& body) {
  if (!body.dynamic()) return {};
  return {.inverse_mass = 1 / body.mass, .inverse_inertia = inertia_power(body, -1)};
}

dquat turned(const dquat& orientation, const dvec3& rotation) {
  const double angle = length(rotation);
  return angle > 0 ? normalize(angleAxis(angle, rotation / angle) * orientation) : orientation;
}

void spin_freely(RigidBody& body, double time) {
  const dquat before = body.pose.orientation * body.principal_axes;
  const dvec3 spin = conjugate(before) * body.velocity.angular;
  // The Cayley rotation is the one under which the midpoint rule leaves the momentum fixed in world space.
  const dquat turn = normalize(dquat(1, time / 2 * midpoint_spin(body.inertia, spin, time)));
  const dquat after = normalize(before * turn);
  body.pose.orientation = after * conjugate(body.principal_axes);
  body.velocity.angular = after * (conjugate(turn) * (body.inertia * spin) / body.inertia);
}

}  // namespace scree::reference
