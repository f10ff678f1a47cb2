#pragma once

#include "kernels/collide/epa.h"
#include "kernels/collide/gjk.h"
#include "kernels/core/shapes/face.h"

// Any two convex shapes, of which one has volume.
namespace scree::kernels {

inline constexpr float kShallow = 0.05F;  // widths: up to this overlap, the nearest way out is taken for the shortest

// How far apart GJK needs two cores to give a sharp normal.
SCREE_INLINE float clearance(const Collider& a, const Collider& b) {
  return max(0.01F * smaller_width(a.shape, b.shape), 1e-5F * b.shape.bounding_radius);
}

// Draws b back along the normal until the cores are clear, and takes GJK's normal there, again and again. Each round
// widens the gap. It ends at the true distance of cores that are apart, and else at the nearest local least overlap.
SCREE_HD inline Separation descend(const Collider& a, const Collider& b, Vec3 normal, float enough) {
  constexpr int kMostRounds = 12;
  const float clear = clearance(a, b);
  const float tolerance = 1e-6F * a.shape.bounding_radius;
  Separation found{normal, gap_along(a, b, normal), a.position};
  for (int round = 0; round < kMostRounds && !(found.distance > enough); ++round) {
    const float back = max(clear - found.distance, 0.0F);
    const GjkResult apart = gjk(a, b, found.normal * back, found.normal, back > 0 ? kHuge : enough);
    if (!(apart.distance > 0)) break;
    const float before = found.distance;
    found = {apart.normal, apart.distance - back * dot(found.normal, apart.normal), apart.point};
    if (back == 0 || apart.on_facet || found.distance - before <= tolerance) break;
  }
  return found;
}

// GJK only approaches the normal of a curved shape, and slivers blur that of a flat one. A face that separates as well
// has the exact normal.
SCREE_HD inline Separation snapped_to_face(const Collider& a, const Collider& b, const Separation& cores) {
  constexpr float kNearlyParallel = 0.999F;
  constexpr float kRounding = 1e-6F;  // rad
  Separation best = cores;
  float to_beat = kHuge;
  for (int side = 0; side < 2; ++side) {
    const float way = side == 0 ? 1 : -1;
    const Face face =
        face_towards(side == 0 ? a : b, cores.normal * way, side == 0 ? cores.point : cores.point_on_b(), 4);
    const Vec3 normal = face.normal * way;
    if (!face.is_flat() || dot(normal, cores.normal) < kNearlyParallel) continue;
    if (length_squared(normal - cores.normal) < kRounding * kRounding) return {normal, cores.distance, cores.point};
    if (to_beat == kHuge) to_beat = gap_along(a, b, cores.normal) - 2e-6F * a.shape.bounding_radius;
    const float gap = gap_along(a, b, normal);
    if (gap >= to_beat) best = {normal, to_beat = gap, cores.point};
  }
  return best;
}

SCREE_INLINE Separation finished(const Collider& a, const Collider& b, const Separation& cores, float enough) {
  return rounded(cores.distance > enough ? cores : snapped_to_face(a, b, cores), a, b);
}

SCREE_INLINE Vec3 between_centres(const Collider& a, const Collider& b) {
  return direction_or(b.position - a.position, Vec3(1, 0, 0));
}

// Without EPA. `hint` is the pair's normal a moment ago, or zero. False if the overlap is new or deep, so that the
// nearest way out need not be the shortest.
SCREE_HD inline bool separate_shallow(const Collider& a, const Collider& b, Vec3 hint, float enough,
                                      Separation& result) {
  const float enough_for_cores = enough + a.shape.rounding + b.shape.rounding;
  Separation cores{hint, 0, a.position};
  bool sharp = false;
  if (hint == Vec3(0)) {
    const GjkResult first = gjk(a, b, Vec3(0), between_centres(a, b), enough_for_cores);
    cores = static_cast<const Separation&>(first);
    sharp = first.on_facet;
    if (!(cores.distance > 0)) return false;
  }
  const float trusted_down_to = hint == Vec3(0) ? 0 : -kShallow * smaller_width(a.shape, b.shape);
  if (!sharp && cores.distance < clearance(a, b)) cores = descend(a, b, cores.normal, enough_for_cores);
  result = finished(a, b, cores, enough_for_cores);
  return cores.distance > trusted_down_to;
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
