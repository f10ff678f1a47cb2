#pragma once

#include "kernels/collide/approach.h"
#include "kernels/collide/box_box.h"
#include "kernels/collide/box_clip.h"
#include "kernels/collide/closed_forms.h"
#include "kernels/collide/placement.h"
#include "kernels/collide/seams.h"

// The manifold of one pair of convex pieces, by the method that suits its shapes.
namespace scree::kernels {

// Each class has a kernel, and solids go with triangles. kSettled pairs need none: they are two spheres, or keep their
// last manifolds.
enum class PairClass : Index { kPlane, kRound, kSphereAndSolid, kBoxes, kConvex, kTriangle, kSettled };
static_assert(static_cast<Index>(PairClass::kSettled) == kPairClasses);

SCREE_INLINE PairClass class_of(ShapeKind one, ShapeKind other) {
  const ShapeKind low = one < other ? one : other;
  const ShapeKind high = one < other ? other : one;
  if (high == ShapeKind::kPlane) return PairClass::kPlane;
  if (high == ShapeKind::kMesh) return PairClass::kTriangle;
  if (high <= ShapeKind::kCapsule) return PairClass::kRound;
  if (low == ShapeKind::kSphere && high != ShapeKind::kHull) return PairClass::kSphereAndSolid;
  return low == ShapeKind::kBox && high == ShapeKind::kBox ? PairClass::kBoxes : PairClass::kConvex;
}

// `hint` is the pair's normal a moment ago, or zero. False if the pair needs EPA.
template <PairClass kClass>
SCREE_INLINE bool separate(const Collider& a, const Collider& b, [[maybe_unused]] Vec3 hint,
                           [[maybe_unused]] float enough, Separation& result) {
  if constexpr (kClass == PairClass::kConvex) {
    return separate_shallow(a, b, hint, enough, result);
  } else if constexpr (kClass == PairClass::kTriangle) {
    return separate_triangle(a, b, enough, result);
  } else {
    if constexpr (kClass == PairClass::kPlane) result = separate_from_plane(a, b);
    if constexpr (kClass == PairClass::kRound) result = separate_round(a, b);
    if constexpr (kClass == PairClass::kSphereAndSolid) result = separate_sphere_and_solid(a, b);
    if constexpr (kClass == PairClass::kBoxes) result = separate_boxes(a, b, enough);
    return true;
  }
}

// For the points being clipped, which lie on a GPU thread's stack. Only hulls and cylinders have many.
inline constexpr Index kFewCorners = 8;
inline constexpr Index kManyCorners = 32;
constexpr Index room_for(PairClass kind) {
  return kind == PairClass::kConvex || kind == PairClass::kPlane ? kManyCorners : kFewCorners;
}

// With arms from the bodies' centres.
template <PairClass kClass, Index kRoom = room_for(kClass)>
SCREE_INLINE Manifold points_of(const PlacedPair& pair, const Separation& separation, float reach) {
  Manifold manifold{};
  if constexpr (kClass == PairClass::kTriangle) {
    manifold = TriangleContact(pair.a, pair.b, pair.neighbours).manifold(separation, reach, pair.reach.swing());
  } else if constexpr (kClass == PairClass::kBoxes) {
    manifold = manifold_of_boxes(pair.a, pair.b, separation, reach, pair.reach.swing());
  } else {
    manifold = make_manifold<kRoom>(pair.a, pair.b, separation, reach, pair.reach.swing());
  }
  manifold.arm_a += pair.offset_a;
  manifold.arm_b += pair.offset_b;
  return manifold;
}

// For the kernels of rare cases, which take every class. The shapes must be apart.
SCREE_OUT_OF_LINE Separation separate_any(const Collider& a, const Collider& b) {
  if (b.shape.kind == ShapeKind::kPlane) return separate_from_plane(a, b);
  Separation result{};
  if (b.shape.kind == ShapeKind::kTriangle) {
    separate_triangle(a, b, kHuge, result);
  } else {
    separate_shallow(a, b, Vec3(0), kHuge, result);
  }
  return result;
}

SCREE_OUT_OF_LINE Manifold points_of_any(const PlacedPair& pair, const Separation& separation, float reach) {
  return pair.b.shape.kind == ShapeKind::kTriangle ? points_of<PairClass::kTriangle>(pair, separation, reach)
                                                   : points_of<PairClass::kConvex>(pair, separation, reach);
}

template <PairClass kClass, Index kRoom = room_for(kClass)>
SCREE_INLINE Manifold manifold_from(PlacedPair& pair, const Separation& now) {
  if (now.distance > pair.reach.along(now.normal)) return {};
  Approach decisive{now, 0, Vec3(0), true};
  if constexpr (kClass != PairClass::kPlane) {
    constexpr bool kAllTheWay = kClass == PairClass::kTriangle || kClass == PairClass::kBoxes;
    const Vec3 start = pair.b.position;
    decisive =
        approach<kAllTheWay>(now, pair.reach, smaller_width(pair.a.shape, pair.b.shape), [&](Vec3 shift, Vec3 hint) {
          pair.b.position = start + shift;
          Separation later{};
          separate<kClass>(pair.a, pair.b, hint, kHuge, later);  // they are still apart
          return later;
        });
    pair.b.position = start + decisive.shift;
  }
  const float reach = pair.reach.along(decisive.separation.normal) - decisive.closed;
  if (decisive.separation.distance > reach) return {};
  Manifold manifold = points_of<kClass, kRoom>(pair, decisive.separation, reach);
  // A seam gives way to its face, along whose normal another share of the gap has been closed.
  const float closed =
      kClass == PairClass::kTriangle ? max(-dot(decisive.shift, manifold.normal), 0.0F) : decisive.closed;
  for (Manifold::Point& point : manifold.points) point.separation += closed;
  if (manifold.dip < 0) manifold.dip += closed;
  return manifold;
}

// Whether two spheres are within reach. `touch` then has their normal and their gap.
template <class Proxy, class T = decltype(Proxy::radius)>
SCREE_INLINE MaskOf<T> collide_spheres(const Proxy& a, const Proxy& b, const VectorOf<T>& offset,
                                       const PairReachOf<T>& reach, SeparationOf<T>& touch,
                                       MaskOf<T> lanes = all_lanes<T>()) {
  touch = separate_spheres(a.radius, b.radius, offset);
  lanes = both(lanes, !(touch.distance > reach.along(touch.normal)));
  if (!any_lane<T>(lanes)) return lanes;
  const auto later = [&](const VectorOf<T>& shift, const VectorOf<T>& /*hint*/) {
    return separate_spheres(a.radius, b.radius, offset + shift);
  };
  const ApproachOf<T> decisive = approach<false>(touch, reach, a.width, later, lanes);
  touch.normal = decisive.separation.normal;
  touch.distance = decisive.gap_now();
  return both(lanes, !(touch.distance > reach.along(touch.normal)));
}

}  // namespace scree::kernels
