#pragma once

#include "kernels/core/math/lane_vectors.h"
#include "kernels/core/shapes/collider.h"

namespace scree::kernels {

// How two shapes stand along one direction.
template <class T>
struct SeparationOf {
  VectorOf<T> normal;  // from a towards b
  T distance;          // negative where they overlap
  VectorOf<T> point;   // on a's surface; b's lies `distance` further along the normal

  [[nodiscard]] SCREE_INLINE VectorOf<T> point_on_b() const { return point + normal * distance; }
  [[nodiscard]] SCREE_INLINE SeparationOf swapped() const { return {-normal, distance, point_on_b()}; }

  friend SCREE_INLINE SeparationOf select(MaskOf<T> mask, const SeparationOf& a, const SeparationOf& b) {
    return {select(mask, a.normal, b.normal), select(mask, a.distance, b.distance), select(mask, a.point, b.point)};
  }
};
using Separation = SeparationOf<float>;

// From the separation of two cores to that of the shapes.
template <class AnyCollider, class T = typename AnyCollider::Lane>
SCREE_INLINE SeparationOf<T> rounded(const SeparationOf<T>& cores, const AnyCollider& a, const AnyCollider& b) {
  return {cores.normal, cores.distance - (a.shape.rounding + b.shape.rounding),
          cores.point + cores.normal * a.shape.rounding};
}

// The width of the slab between two cores along a unit direction. It is never more than their signed distance.
template <class AnyCollider, class T = typename AnyCollider::Lane>
SCREE_INLINE T gap_along(const AnyCollider& a, const AnyCollider& b, const VectorOf<T>& normal,
                         MaskOf<T> lanes = all_lanes<T>()) {
  return dot(b.support(-normal, lanes) - a.support(normal, lanes), normal);
}

template <class T>
struct SegmentOf {
  VectorOf<T> centre;
  VectorOf<T> half;

  [[nodiscard]] SCREE_INLINE VectorOf<T> nearest(const VectorOf<T>& point) const {
    const T squared = length_squared(half);
    return branch<T>(
        all_lanes<T>(), squared > T(kTiny),
        [&] { return centre + half * clamp(dot(point - centre, half) / squared, T(-1.0F), T(1.0F)); },
        [&] { return centre; });
  }
};
using Segment = SegmentOf<float>;

// The point of `a` that is nearest to `b`.
template <class T = float>
SCREE_INLINE VectorOf<T> nearest_between(const SegmentOf<T>& a, const SegmentOf<T>& b) {
  // Seen along b, the line of b is a point. This form keeps its precision when the two are nearly parallel.
  const VectorOf<T> along_b = direction_or(b.half, in_lanes<T>(0, 0, 0));
  const VectorOf<T> across = a.half - along_b * dot(a.half, along_b);
  const T squared = length_squared(across);
  const T share = select(squared > T(1e-12F) * length_squared(a.half),
                         clamp(dot(b.centre - a.centre, across) / squared, T(-1.0F), T(1.0F)), T(0.0F));
  return a.nearest(b.nearest(a.centre + a.half * share));
}

}  // namespace scree::kernels
