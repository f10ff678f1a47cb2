#pragma once

#include "kernels/collide/epa.h"
#include "kernels/collide/gjk.h"
#include "kernels/core/shapes/face.h"

// Any two convex shapes, of which one has volume.
namespace scree::kernels {

inline constexpr float kShallow = 0.05F;  // widths: up to this overlap, the nearest way out is taken for the shortest

// How far apart GJK needs two cores to give a sharp normal.
template <class AnyCollider, class T = typename AnyCollider::Lane>
SCREE_INLINE T clearance(const AnyCollider& a, const AnyCollider& b) {
  return max(T(0.01F) * smaller_width(a.shape, b.shape), T(1e-5F) * b.shape.bounding_radius);
}

// Draws b back along the normal until the cores are clear, and takes GJK's normal there, again and again. Each round
// widens the gap. It ends at the true distance of cores that are apart, and else at the nearest local least overlap.
// A `fresh` pair, whose normal is a mere guess, is first taken where it stands. If it overlaps there, its distance is
// 0.
template <class AnyCollider, class T = typename AnyCollider::Lane>
SCREE_HD SeparationOf<T> descend(const AnyCollider& a, const AnyCollider& b, const VectorOf<T>& normal, T enough,
                                 MaskOf<T> fresh = !all_lanes<T>(), MaskOf<T> lanes = all_lanes<T>()) {
  constexpr float kMostRounds = 12;
  const T zero(0.0F);
  const T clear = clearance(a, b);
  const T tolerance = T(1e-6F) * a.shape.bounding_radius;
  SeparationOf<T> found{normal, zero, a.position};
  MaskOf<T> starts = both(lanes, !fresh);
  T rounds = select(fresh, T(-1.0F), zero);
  for (;; rounds = rounds + T(1.0F)) {
    if (any_lane<T>(starts))
      found = select(starts, {found.normal, gap_along(a, b, found.normal, starts), a.position}, found);
    lanes = both(both(lanes, rounds < T(kMostRounds)), either(fresh, !(found.distance > enough)));
    if (!any_lane<T>(lanes)) break;
    const T back = select(fresh, zero, max(clear - found.distance, zero));
    const GjkResult<T> apart = gjk(a, b, select(fresh, in_lanes<T>(0, 0, 0), found.normal * back), found.normal,
                                   select(back > zero, T(kHuge), enough), lanes);
    lanes = both(lanes, apart.distance > zero);
    const T before = found.distance;
    found = select(lanes, {apart.normal, apart.distance - back * dot(found.normal, apart.normal), apart.point}, found);
    lanes = both(lanes, !apart.on_facet);
    starts = both(both(lanes, fresh), found.distance < clear);
    lanes = either(starts, both(lanes, both(back > zero, !(tolerance >= found.distance - before))));
    fresh = !all_lanes<T>();
  }
  return found;
}

// GJK only approaches the normal of a curved shape, and slivers blur that of a flat one. A face that separates as well
// has the exact normal.
template <class AnyCollider, class T = typename AnyCollider::Lane>
SCREE_HD SeparationOf<T> snapped_to_face(const AnyCollider& a, const AnyCollider& b, const SeparationOf<T>& cores,
                                         MaskOf<T> lanes = all_lanes<T>()) {
  constexpr float kNearlyParallel = 0.999F;
  constexpr float kRounding = 1e-6F;  // rad
  SeparationOf<T> best = cores;
  T to_beat(kHuge);
  for (int side = 0; side < 2 && any_lane<T>(lanes); ++side) {
    const T way(side == 0 ? 1.0F : -1.0F);
    const auto face =
        face_towards(side == 0 ? a : b, cores.normal * way, side == 0 ? cores.point : cores.point_on_b(), 4, lanes);
    const VectorOf<T> normal = face.normal * way;
    MaskOf<T> tries = both(both(lanes, face.is_flat()), !(dot(normal, cores.normal) < T(kNearlyParallel)));
    const MaskOf<T> is_exact = both(tries, length_squared(normal - cores.normal) < T(kRounding * kRounding));
    best = select(is_exact, {normal, cores.distance, cores.point}, best);
    lanes = both(lanes, !is_exact);
    tries = both(tries, !is_exact);
    if (!any_lane<T>(tries)) continue;
    if (const MaskOf<T> is_first = both(tries, to_beat == T(kHuge)); any_lane<T>(is_first))
      to_beat = select(is_first, gap_along(a, b, cores.normal, is_first) - T(2e-6F) * a.shape.bounding_radius, to_beat);
    const T gap = gap_along(a, b, normal, tries);
    tries = both(tries, gap >= to_beat);
    best = select(tries, {normal, gap, cores.point}, best);
    to_beat = select(tries, gap, to_beat);
  }
  return best;
}

SCREE_INLINE Separation finished(const Collider& a, const Collider& b, const Separation& cores, float enough) {
  return rounded(cores.distance > enough ? cores : snapped_to_face(a, b, cores), a, b);
}

template <class AnyCollider>
SCREE_INLINE auto between_centres(const AnyCollider& a, const AnyCollider& b) {
  return direction_or(b.position - a.position, in_lanes<typename AnyCollider::Lane>(1, 0, 0));
}

// Of the cores, without EPA. `hint` is the pair's normal a moment ago, or zero.
template <class AnyCollider, class T = typename AnyCollider::Lane>
SCREE_INLINE SeparationOf<T> separate_cores(const AnyCollider& a, const AnyCollider& b, const VectorOf<T>& hint,
                                            T enough, MaskOf<T> lanes = all_lanes<T>()) {
  const MaskOf<T> fresh = is_same(hint, in_lanes<T>(0, 0, 0));
  const VectorOf<T> guess = branch<T>(
      lanes, fresh, [&] { return between_centres(a, b); }, [&] { return hint; });
  return descend(a, b, guess, enough + a.shape.rounding + b.shape.rounding, fresh, lanes);
}

// False if the overlap is new or deep, so that the nearest way out need not be the shortest.
template <class AnyCollider, class T = typename AnyCollider::Lane>
SCREE_INLINE MaskOf<T> is_shallow(const AnyCollider& a, const AnyCollider& b, const VectorOf<T>& hint,
                                  const SeparationOf<T>& cores) {
  return cores.distance >
         select(is_same(hint, in_lanes<T>(0, 0, 0)), T(0.0F), T(-kShallow) * smaller_width(a.shape, b.shape));
}

SCREE_INLINE bool finish_shallow(const Collider& a, const Collider& b, Vec3 hint, float enough, const Separation& cores,
                                 Separation& result) {
  if (hint == Vec3(0) && cores.distance == 0) return false;
  result = finished(a, b, cores, enough + a.shape.rounding + b.shape.rounding);
  return is_shallow(a, b, hint, cores);
}

// Inlined, it makes a GPU spill registers.
SCREE_OUT_OF_LINE bool separate_shallow(const Collider& a, const Collider& b, Vec3 hint, float enough,
                                        Separation& result) {
  return finish_shallow(a, b, hint, enough, separate_cores(a, b, hint, enough), result);
}

struct DeepSeparation {
  Separation separation;
  bool fell_back;
};

// EPA picks the direction, and a descent makes it sharp and finds the point. If EPA could not finish, descents also
// start from the facets that might still hide a shorter way out.
SCREE_HD inline DeepSeparation separate_deep(const Collider& a, const Collider& b, Polytope::Storage& storage) {
  constexpr int kMostDescents = 12;
  constexpr float kSameBasin = 0.999F;
  Polytope polytope(a, b, storage);
  const bool converged = polytope.expand(between_centres(a, b));
  Separation best = descend(a, b, polytope.best_normal(), kHuge);
  for (int descents = 1; !converged && descents < kMostDescents && polytope.has_facets();) {
    const Polytope::Facet facet = polytope.take_nearest();
    if (-facet.depth <= best.distance) break;
    if (dot(facet.normal, best.normal) > kSameBasin) continue;
    const Separation other = descend(a, b, facet.normal, kHuge);
    if (other.distance > best.distance) best = other;
    ++descents;
  }
  return {finished(a, b, best, kHuge), !converged};
}

}  // namespace scree::kernels
