#pragma once

#include "kernels/broad_phase/reach.h"
#include "kernels/narrow_phase/approach.h"
#include "kernels/narrow_phase/box_box.h"
#include "kernels/narrow_phase/closed_forms.h"
#include "kernels/narrow_phase/convex.h"
#include "kernels/narrow_phase/manifold.h"
#include "kernels/state/world.h"

// The manifold of one pair of bodies, by the method that suits its shapes.
namespace scree::kernels {

// Spheres come last, because their manifolds are made again rather than stored.
enum class PairClass : Index { kPlane, kRound, kSphereAndSolid, kBoxes, kConvex, kSpheres };
static_assert(static_cast<Index>(PairClass::kSpheres) + 1 == kPairClasses);

SCREE_INLINE PairClass class_of(ShapeKind one, ShapeKind other) {
  const ShapeKind low = one < other ? one : other;
  const ShapeKind high = one < other ? other : one;
  if (high == ShapeKind::kPlane) return PairClass::kPlane;
  if (high == ShapeKind::kSphere) return PairClass::kSpheres;
  if (high == ShapeKind::kCapsule) return PairClass::kRound;
  if (low == ShapeKind::kSphere && high != ShapeKind::kHull) return PairClass::kSphereAndSolid;
  return low == ShapeKind::kBox && high == ShapeKind::kBox ? PairClass::kBoxes : PairClass::kConvex;
}

// Side a is the smaller body, or else the lower id. Geometry is worked out around its centre.
struct alignas(8) Sides {
  Index a;
  Index b;
};

struct PlacedPair {
  Collider a;
  Collider b;
  PairReach reach;
};

SCREE_INLINE PlacedPair place_pair(const WorldView& world, Sides sides) {
  const Bodies& bodies = world.bodies;
  const StepParams params = world.params[0];
  const BodyTraits traits_a = bodies.traits[sides.a];
  const BodyTraits traits_b = bodies.traits[sides.b];
  const Collider a =
      place(world.shapes, world.shapes.table[traits_a.shape], bodies.orientation[sides.a].quat(), Vec3(0));
  const Collider b = place(world.shapes, world.shapes.table[traits_b.shape], bodies.orientation[sides.b].quat(),
                           bodies.position[sides.b].xyz() - bodies.position[sides.a].xyz());
  const Twist velocity_b = bodies.velocity[sides.b];
  Reach reach_b = reach_of(b.shape, traits_b, velocity_b, params);
  if (b.shape.kind == ShapeKind::kPlane && traits_b.has(kMovingBody)) {
    reach_b.swing =
        plane_tilt(velocity_b, b.plane_normal(), params.dt) * (length(b.position) + a.shape.bounding_radius);
  }
  return {a, b, PairReach(reach_of(a.shape, traits_a, bodies.velocity[sides.a], params), reach_b)};
}

// `hint` is the pair's normal a moment ago, or zero. False if the pair needs EPA.
template <PairClass kClass>
SCREE_INLINE bool separate(const Collider& a, const Collider& b, [[maybe_unused]] Vec3 hint,
                           [[maybe_unused]] float enough, Separation& result) {
  if constexpr (kClass == PairClass::kConvex) {
    return separate_shallow(a, b, hint, enough, result);
  } else {
    if constexpr (kClass == PairClass::kPlane) result = separate_from_plane(a, b);
    if constexpr (kClass == PairClass::kRound) result = separate_round(a, b);
    if constexpr (kClass == PairClass::kSphereAndSolid) result = separate_sphere_and_solid(a, b);
    if constexpr (kClass == PairClass::kBoxes) result = separate_boxes(a, b, enough);
    return true;
  }
}

template <PairClass kClass>
SCREE_INLINE Manifold manifold_from(PlacedPair& pair, const Separation& now) {
  if (now.distance > pair.reach.along(now.normal)) return {};
  Approach decisive{now, 0};
  if constexpr (kClass != PairClass::kPlane) {
    const Vec3 start = pair.b.position;
    const Vec3 travel = pair.reach.travel_b - pair.reach.travel_a;
    decisive = approach(now, travel, smaller_width(pair.a, pair.b), [&](Vec3 shift, Vec3 hint) {
      pair.b.position = start + shift;
      Separation later{};
      separate<kClass>(pair.a, pair.b, hint, kHuge, later);  // they are still apart
      return later;
    });
  }
  const float reach = pair.reach.along(decisive.separation.normal) - decisive.closed;
  if (decisive.separation.distance > reach) return {};

  constexpr bool kBoxes = kClass == PairClass::kBoxes;
  constexpr Index kRoom = kClass == PairClass::kConvex || kClass == PairClass::kPlane ? 32 : 8;
  Manifold manifold = make_manifold<kRoom>(pair.a, pair.b, decisive.separation, !kBoxes, reach);
  for (Manifold::Point& point : manifold.points) point.separation += decisive.closed;
  return manifold;
}

SCREE_INLINE Manifold collide_spheres(const WorldView& world, Sides sides) {
  const Bodies& bodies = world.bodies;
  const StepParams params = world.params[0];
  const BodyTraits traits_a = bodies.traits[sides.a];
  const BodyTraits traits_b = bodies.traits[sides.b];
  const Shape a = world.shapes.table[traits_a.shape];
  const Shape b = world.shapes.table[traits_b.shape];
  const PairReach reach({bodies.velocity[sides.a].linear.xyz() * params.dt, 0, skin_of(a, traits_a, params)},
                        {bodies.velocity[sides.b].linear.xyz() * params.dt, 0, skin_of(b, traits_b, params)});
  const Vec3 offset = bodies.position[sides.b].xyz() - bodies.position[sides.a].xyz();
  const auto separate_at = [&](Vec3 shift, Vec3 /*hint*/) {
    return separate_spheres(a.rounding, b.rounding, offset + shift);
  };

  const Separation now = separate_spheres(a.rounding, b.rounding, offset);
  if (now.distance > reach.along(now.normal)) return {};
  const Approach decisive = approach(now, reach.travel_b - reach.travel_a, a.width, separate_at);
  const Vec3 normal = decisive.separation.normal;
  const Index count = decisive.gap_now() > reach.along(normal) ? 0 : 1;
  return {normal, count, normal * a.rounding, normal * -b.rounding, {{0, 0, decisive.gap_now()}}};
}

}  // namespace scree::kernels
