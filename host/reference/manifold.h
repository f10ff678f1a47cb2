#pragma once

#include <vector>

#include "host/reference/distance.h"

namespace scree::reference {

struct ManifoldPoint {
  dvec3 on_a{};
  dvec3 on_b{};
  double separation = 0;  // along the normal
};

using Points = std::vector<ManifoldPoint>;

struct Manifold {
  dvec3 normal{};   // unit, from a towards b
  Points points{};  // at most four, once reduced
};

// Keeps the part of a point, segment or polygon where dot(x, outward) <= limit.
std::vector<dvec3> clip(const std::vector<dvec3>& corners, const dvec3& outward, double limit);

// Pairs each corner, as a point of b, with the point of a's plane that lies along the normal from it.
Points over_plane(const std::vector<dvec3>& corners, const dvec3& origin, const dvec3& plane, const dvec3& normal);

// With a and b exchanged.
Points swapped(Points points);

// Where the two facing features overlap, as seen along the normal.
Points clip_features(const PosedShape& a, const PosedShape& b, const dvec3& normal, double slack);

// The deepest point, the one furthest from it, and the furthest on either side of the line through those two.
Points reduce(const Points& points, const dvec3& normal, double width);

// The points of two shapes that lie no more than `margin` apart, given what signed_distance says of them.
Manifold build_manifold(const PosedShape& a, const PosedShape& b, const Proximity& proximity, double margin);

inline Manifold build_manifold(const PosedShape& a, const PosedShape& b, double margin) {
  return build_manifold(a, b, signed_distance(a, b), margin);
}

}  // namespace scree::reference
