#pragma once

#include "kernels/shapes/bounds.h"
#include "kernels/state/world.h"

// How far a body may get in a step. The narrow phase keeps only what lies within these reaches, and the broad phase's
// bounds hold them.
namespace scree::kernels {

inline constexpr float kSkinShare = 0.02F;  // of a body's width

struct Reach {
  Vec3 travel;  // m, at its present velocity
  Vec3 detour;  // m: where a blow sent it in an earlier try of this step; else the same
  float swing;  // m, by turning
  float skin;   // m, for what gravity and other contacts may add; 0 unless it yields
  float stray;  // m, in any direction, if it went yet another way in a later try
};

SCREE_INLINE Reach reach_of(const WorldView& world, Index body, const Shape& shape) {
  const StepParams* params = world.params.readable(0, 1);
  const BodyTraits traits = world.bodies.traits[body];
  Reach reach{Vec3(0), Vec3(0), 0,
              traits.has(kYielding) ? kSkinShare * shape.width + params->fall + params->margin : 0.0F, 0};
  if (!traits.has(kMovingBody)) return reach;
  const Twist velocity = world.bodies.velocity[body];
  reach.travel = reach.detour = velocity.linear.xyz() * params->dt;
  if (shape.kind != ShapeKind::kSphere) {
    reach.swing = min(length(velocity.angular.xyz()) * params->dt, 1.0F) * shape.swing_radius();
  }
  if (world.counters[kRedos] == 0) return reach;
  const Float4 detour = world.detour[body];
  if (detour.xyz() != Vec3(0)) reach.detour = detour.xyz();
  reach.stray = detour.w;
  return reach;
}

// rad. A turning plane sweeps this much for each metre from its origin.
SCREE_INLINE float plane_tilt(const Twist& velocity, Vec3 normal, float dt) {
  return length(cross(velocity.angular.xyz(), normal)) * dt;
}

// Either body may be stopped by a third in mid-step, so one that recedes earns nothing.
struct PairReach {
  Reach a;
  Reach b;

  [[nodiscard]] SCREE_INLINE float skin() const {
    return a.skin > 0 && b.skin > 0 ? 2 * min(a.skin, b.skin) : a.skin + b.skin;
  }
  [[nodiscard]] SCREE_INLINE float slack() const { return skin() + a.swing + b.swing + (a.stray + b.stray); }
  [[nodiscard]] SCREE_INLINE float swing() const { return a.swing + b.swing; }
  [[nodiscard]] SCREE_INLINE bool has_detour() const { return a.detour != a.travel || b.detour != b.travel; }

  [[nodiscard]] SCREE_INLINE float along(Vec3 normal) const {
    return slack() + max(max(dot(a.travel, normal), dot(a.detour, normal)), 0.0F) +
           max(-min(dot(b.travel, normal), dot(b.detour, normal)), 0.0F);
  }
  [[nodiscard]] SCREE_INLINE float at_most() const {
    return slack() + sqrt(max(length_squared(a.travel), length_squared(a.detour))) +
           sqrt(max(length_squared(b.travel), length_squared(b.detour)));
  }
};

// Bounds of where a body's travel and detour may take a point, from where it is.
SCREE_INLINE Aabb paths(Vec3 travel, Vec3 detour) {
  return {min(min(travel, detour), Vec3(0)), max(max(travel, detour), Vec3(0))};
}

SCREE_INLINE Aabb swept_bounds(const Collider& collider, const Reach& reach) {
  const Aabb tight = bounds_about_centre(collider);
  const Aabb moved = paths(reach.travel, reach.detour);
  const Vec3 ball(collider.shape.bounding_radius);
  const Vec3 low = max(tight.low - reach.swing, -ball) - (reach.skin + reach.stray) + moved.low;
  const Vec3 high = min(tight.high + reach.swing, ball) + (reach.skin + reach.stray) + moved.high;
  const Vec3 limit(kHuge);
  return {min(max(collider.position + low, -limit), limit), min(max(collider.position + high, -limit), limit)};
}

}  // namespace scree::kernels
