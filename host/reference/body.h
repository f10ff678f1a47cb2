#pragma once

#include <memory>

#include "host/reference/triangle_tree.h"

namespace scree::reference {

// A velocity, or a small displacement, of a rigid body about its centre of mass.
struct Twist {
  dvec3 linear{};
  dvec3 angular{};

  [[nodiscard]] dvec3 at(const dvec3& arm) const { return linear + cross(angular, arm); }

  Twist& operator+=(const Twist& other) {
    linear += other.linear;
    angular += other.angular;
    return *this;
  }
  friend Twist operator*(double scale, const Twist& twist) { return {scale * twist.linear, scale * twist.angular}; }
};

// How a body answers an impulse. All zero unless it is dynamic.
struct Mobility {
  double inverse_mass = 0;
  dmat3 inverse_inertia{0};  // in world space

  [[nodiscard]] Twist response(const dvec3& arm, const dvec3& impulse) const {
    return {inverse_mass * impulse, inverse_inertia * cross(arm, impulse)};
  }
  friend Mobility operator*(double scale, const Mobility& mobility) {
    return {scale * mobility.inverse_mass, scale * mobility.inverse_inertia};
  }
};

struct RigidBody {
  PosedShape pose;
  Twist velocity;
  BodyType type = BodyType::kDynamic;
  double mass = 0;
  dvec3 inertia{};
  dquat principal_axes{1, 0, 0, 0};
  double friction = 0;
  double restitution = 0;
  double linear_damping = 0;
  double angular_damping = 0;
  std::shared_ptr<const ModelShape> scaled_shape{};  // what the pose points at, unless the scale is 1
  std::shared_ptr<const TriangleTree> tree{};        // of a mesh

  [[nodiscard]] bool dynamic() const { return type == BodyType::kDynamic; }
};

// The body may point at its shape in the model.
RigidBody make_body(const Model& model, const ModelBody& body);

Mobility mobility_of(const RigidBody& body);

// A dynamic body's inertia in world space, raised to a power.
dmat3 inertia_power(const RigidBody& body, double power);

// Turns an orientation about a rotation vector in world space.
dquat turned(const dquat& orientation, const dvec3& rotation);

// Turns a dynamic body, free of torque, for a time. Its energy and angular momentum stay as they are.
void spin_freely(RigidBody& body, double time);

}  // namespace scree::reference
