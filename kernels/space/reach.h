#pragma once

#include "kernels/core/shapes/bounds.h"
#include "kernels/core/state/world.h"

// How far a body may get in a step. The narrow phase keeps only what lies within these reaches, and the broad phase's
// bounds hold them.
namespace scree::kernels {

inline constexpr float kSkinShare = 0.02F;        // of a body's width
inline constexpr float kPlaceRounding = 1.5e-7F;  // of a coordinate

template <class T>
struct ReachOf {
  VectorOf<T> travel;        // m, at its present velocity
  VectorOf<T> retry_travel;  // m: where a blow sent it in an earlier try of this step; else the same
  T swing;                   // m, by turning or deforming
  T skin;                    // m, for what gravity and other contacts may add; 0 unless it yields
  T stray;                   // m, in any direction, if it went yet another way in a later try
};
using Reach = ReachOf<float>;

// A loner's is as thick as the pile's, so that all may go as far before they count as moved.
SCREE_INLINE float skin_of(const WorldParams& world_params, float width) {
  return max(kSkinShare * width, 2 * world_params.calm_travel);
}

// Under a penalty model pairs are listed only now and then: when some body has gone this far.
SCREE_INLINE float listing_skin(const WorldView& world, const Shape& shape, float share) {
  const float least = world.params.readable(0, 1)->least_width;
  return share * clamp(shape.width, least, 4 * least);
}

SCREE_INLINE Reach with_retry_travel(const WorldView& world, Index body, Reach reach) {
  if (world.counters[kRedos] == 0) return reach;
  const Float4 retry_travel = world.retry_travel[body];
  if (retry_travel.xyz() != Vec3(0)) reach.retry_travel = retry_travel.xyz();
  reach.stray = max(retry_travel.w, reach.stray);
  return reach;
}

// A solid's walls are thin, so that any glancing blow would have its step done again.
SCREE_INLINE float stray_of(ShapeKind kind, const Reach& reach) {
  return kind == ShapeKind::kSolid && reach.skin > 0 ? 0.7F * (length(reach.travel) + reach.swing) : 0.0F;
}

SCREE_INLINE Reach reach_of(const WorldView& world, Index body, const Shape& shape) {
  const StepParams* params = world.params.readable(0, 1);
  const BodyTraits traits = world.bodies.traits[body];
  const float skin = skin_of(world.params_of(traits.world), shape.width) + params->fall;
  Reach reach{Vec3(0), Vec3(0), 0, traits.has(kYielding) ? skin : 0.0F, 0};
  if (!traits.has(kMovingBody)) return reach;
  const Twist velocity = world.bodies.velocity[body];
  reach.travel = reach.retry_travel = velocity.linear.xyz() * params->dt;
  if (shape.kind != ShapeKind::kSphere) {
    reach.swing =
        min(length(velocity.angular.xyz()) * params->dt, 2.0F) * shape.swing_radius() + shape.surface_travel();
  }
  reach.stray = stray_of(shape.kind, reach);
  return with_retry_travel(world, body, reach);
}

// rad. A turning plane sweeps this much for each metre from its origin.
SCREE_INLINE float plane_tilt(const Twist& velocity, Vec3 normal, float dt) {
  return length(cross(velocity.angular.xyz(), normal)) * dt;
}

// Either body may be stopped by a third in mid-step, so one that recedes earns nothing.
template <class T>
struct PairReachOf {
  ReachOf<T> a;
  ReachOf<T> b;

  [[nodiscard]] SCREE_INLINE T skin() const {
    return select(both(a.skin > T(0.0F), b.skin > T(0.0F)), T(2.0F) * min(a.skin, b.skin), a.skin + b.skin);
  }
  [[nodiscard]] SCREE_INLINE T slack() const { return skin() + a.swing + b.swing + (a.stray + b.stray); }
  [[nodiscard]] SCREE_INLINE T swing() const { return a.swing + b.swing; }
  [[nodiscard]] SCREE_INLINE MaskOf<T> has_retry_travel() const {
    return !both(is_same(a.retry_travel, a.travel), is_same(b.retry_travel, b.travel));
  }

  [[nodiscard]] SCREE_INLINE T along(const VectorOf<T>& normal) const {
    return slack() + max(max(dot(a.travel, normal), dot(a.retry_travel, normal)), T(0.0F)) +
           max(-min(dot(b.travel, normal), dot(b.retry_travel, normal)), T(0.0F));
  }
  [[nodiscard]] SCREE_INLINE T at_most() const {
    return slack() + sqrt(max(length_squared(a.travel), length_squared(a.retry_travel))) +
           sqrt(max(length_squared(b.travel), length_squared(b.retry_travel)));
  }
};
using PairReach = PairReachOf<float>;

// Bounds of where a body's travel and retry travel may take a point, from where it is.
SCREE_INLINE Aabb paths(Vec3 travel, Vec3 retry_travel) {
  return {min(min(travel, retry_travel), Vec3(0)), max(max(travel, retry_travel), Vec3(0))};
}

// `tight` is about the centre.
SCREE_INLINE Aabb swept_bounds(Vec3 centre, float radius, const Aabb& tight, const Reach& reach) {
  const Aabb moved = paths(reach.travel, reach.retry_travel);
  const Vec3 ball(radius);
  const Vec3 margin = abs(centre) * kPlaceRounding + (reach.skin + reach.stray);
  const Vec3 low = max(tight.low - reach.swing, -ball) - margin + moved.low;
  const Vec3 high = min(tight.high + reach.swing, ball) + margin + moved.high;
  const Vec3 limit(kHuge);
  return {min(max(centre + low, -limit), limit), min(max(centre + high, -limit), limit)};
}

// A centre and a radius. In a pile these rule out about half of the pairs whose bounds overlap.
SCREE_INLINE Float4 swept_ball(Vec3 centre, float radius, const Reach& reach) {
  const Vec3 middle = reach.travel * 0.5F;
  const float path = sqrt(max(length_squared(middle), length_squared(reach.retry_travel - middle)));
  const float rounding = 2 * kPlaceRounding * largest(abs(centre));
  return pack(centre + middle, (radius + (reach.skin + reach.stray) + path) * 1.00001F + rounding);
}

}  // namespace scree::kernels
