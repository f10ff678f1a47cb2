#pragma once

#include <vector>

#include "host/reference/distance.h"

namespace scree::reference {

struct ManifoldPoint {
  dvec3 on_a{};
  dvec3 on_b{};
  double separation = 0;  // along the normal
};

struct Manifold {
  dvec3 normal{};                       // unit, from a towards b
  std::vector<ManifoldPoint> points{};  // at most four
};

// The points of two shapes that lie no more than `margin` apart, given what signed_distance says of them.
Manifold build_manifold(const PosedShape& a, const PosedShape& b, const Proximity& proximity, double margin);

inline Manifold build_manifold(const PosedShape& a, const PosedShape& b, double margin) {
  return build_manifold(a, b, signed_distance(a, b), margin);
}

}  // namespace scree::reference
