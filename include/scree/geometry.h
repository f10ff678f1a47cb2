#pragma once

#include <cstdint>
#include <vector>

#include "scree/math.h"

namespace scree {

/// A convex solid. Each face lists its vertices anticlockwise as seen from outside.
struct Polyhedron {
  std::vector<Vec3> vertices;
  std::vector<std::vector<std::uint32_t>> faces;
};

/// The solid that a hull shape of these points collides as, with coplanar faces merged and at most 1,024 vertices.
/// Throws InputError if the points enclose no volume.
Polyhedron convex_hull(const std::vector<Vec3>& points);

}  // namespace scree
