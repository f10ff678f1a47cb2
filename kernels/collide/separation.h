#pragma once

#include "kernels/core/shapes/collider.h"

namespace scree::kernels {

// How two shapes stand along one direction.
struct Separation {
  Vec3 normal;     // from a towards b
  float distance;  // negative where they overlap
  Vec3 point;      // on a's surface; b's lies `distance` further along the normal

  [[nodiscard]] SCREE_INLINE Vec3 point_on_b() const { return point + normal * distance; }
  [[nodiscard]] SCREE_INLINE Separation swapped() const { return {-normal, distance, point_on_b()}; }
};

// From the separation of two cores to that of the shapes.
SCREE_INLINE Separation rounded(const Separation& cores, const Collider& a, const Collider& b) {
  return {cores.normal, cores.distance - (a.shape.rounding + b.shape.rounding),
          cores.point + cores.normal * a.shape.rounding};
}

// The width of the slab between two cores along a unit direction. It is never more than their signed distance.
SCREE_INLINE float gap_along(const Collider& a, const Collider& b, Vec3 normal) {
  return dot(b.support(-normal) - a.support(normal), normal);
}

struct Segment {
  Vec3 centre;
  Vec3 half;

  [[nodiscard]] SCREE_INLINE Vec3 nearest(Vec3 point) const {
    const float squared = length_squared(half);
    return squared > kTiny ? centre + half * clamp(dot(point - centre, half) / squared, -1, 1) : centre;
  }
};

// The point of `a` that is nearest to `b`.
SCREE_INLINE Vec3 nearest_between(const Segment& a, const Segment& b) {
  // Seen along b, the line of b is a point. This form keeps its precision when the two are nearly parallel.
  const Vec3 along_b = direction_or(b.half, Vec3(0));
  const Vec3 across = a.half - along_b * dot(a.half, along_b);
  const float squared = length_squared(across);
  const bool crossing = squared > 1e-12F * length_squared(a.half);
  const float share = crossing ? clamp(dot(b.centre - a.centre, across) / squared, -1, 1) : 0.0F;
  return a.nearest(b.nearest(a.centre + a.half * share));
}

}  // namespace scree::kernels
