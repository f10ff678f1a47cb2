#pragma once

#include "scree/geometry.h"
#include "scree/scene.h"

namespace scree::test {

// The closed surface of the points' hull.
inline Shape hull_mesh(const std::vector<Vec3>& points) {
  const Polyhedron hull = convex_hull(points);
  Shape mesh = Shape::mesh(hull.vertices, {});
  for (const auto& face : hull.faces) {
    for (std::size_t i = 2; i < face.size(); ++i) mesh.triangles.push_back({face[0], face[i - 1], face[i]});
  }
  return mesh;
}

// |x| + |y| + |z| = 1
inline Shape octahedron() { return hull_mesh({{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}}); }

}  // namespace scree::test
