#pragma once

#include "kernels/shapes/bounds.h"
#include "kernels/state/bodies.h"
#include "kernels/state/params.h"

// How far a body may get in a step. The narrow phase keeps only what lies within these reaches, and the broad phase's
// bounds hold them.
namespace scree::kernels {

inline constexpr float kSkinShare = 0.02F;  // of a body's width

struct Reach {
  Vec3 travel;  // m, at its present velocity
  float swing;  // m, by turning
  float skin;   // m, for what gravity and other contacts may add; 0 unless it is dynamic
};

SCREE_INLINE float skin_of(const Shape& shape, BodyTraits traits, const StepParams& params) {
  return traits.has(kDynamicBody) ? kSkinShare * shape.width + params.fall : 0.0F;
}

SCREE_INLINE Reach reach_of(const Shape& shape, BodyTraits traits, const Twist& velocity, const StepParams& params) {
  const float turn = length(velocity.angular.xyz()) * params.dt;
  return {velocity.linear.xyz() * params.dt, min(turn, 1.0F) * shape.swing_radius(), skin_of(shape, traits, params)};
}

// rad. A turning plane sweeps this much for each metre from its origin.
SCREE_INLINE float plane_tilt(const Twist& velocity, Vec3 normal, float dt) {
  return length(cross(velocity.angular.xyz(), normal)) * dt;
}

// Either body may be stopped by a third in mid-step, so one that recedes earns nothing.
struct PairReach {
  Vec3 travel_a;
  Vec3 travel_b;
  float slack;

  SCREE_INLINE PairReach(const Reach& a, const Reach& b)
      : travel_a(a.travel),
        travel_b(b.travel),
        slack((a.skin > 0 && b.skin > 0 ? 2 * min(a.skin, b.skin) : a.skin + b.skin) + a.swing + b.swing) {}

  [[nodiscard]] SCREE_INLINE float along(Vec3 normal) const {
    return slack + max(dot(travel_a, normal), 0.0F) + max(-dot(travel_b, normal), 0.0F);
  }
  [[nodiscard]] SCREE_INLINE float at_most() const { return slack + length(travel_a) + length(travel_b); }
};

SCREE_INLINE Aabb swept_bounds(const Collider& collider, const Reach& reach) {
  const Aabb tight = bounds_about_centre(collider);
  const Vec3 ball(collider.shape.bounding_radius);
  const Vec3 low = max(tight.low - reach.swing, -ball) - reach.skin + min(reach.travel, Vec3(0));
  const Vec3 high = min(tight.high + reach.swing, ball) + reach.skin + max(reach.travel, Vec3(0));
  const Vec3 limit(kHuge);
  return {min(max(collider.position + low, -limit), limit), min(max(collider.position + high, -limit), limit)};
}

}  // namespace scree::kernels
