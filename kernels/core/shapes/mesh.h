#pragma once

#include "kernels/core/shapes/bounds.h"

namespace scree::kernels {

SCREE_INLINE Mat3 corners_of(const Shapes& shapes, Index facet) {
  const Index* corners = shapes.facets.readable(facet, 1)->corners;
  return {shapes.vertices[corners[0]].xyz(), shapes.vertices[corners[1]].xyz(), shapes.vertices[corners[2]].xyz()};
}

// Calls visit(facet, its three corners) for each facet whose bounds overlap a box, in the order of their indices, until
// it returns false. The box and the corners are in the frame of the unscaled mesh.
template <class Visit>
SCREE_INLINE bool visit_facets(const Shapes& shapes, const Shape& mesh, const Aabb& box, Visit visit) {
  for (Index at = mesh.first_element; at < mesh.first_element + mesh.element_count;) {
    const TreeNode node = shapes.nodes[at];
    const bool inside = overlap(box, {node.low, node.high});
    at = inside || node.facets > 0 ? at + 1 : node.link;
    for (Index i = node.link; inside && i < node.link + node.facets; ++i) {
      const Mat3 corners = corners_of(shapes, i);
      const Aabb bounds{min(min(corners[0], corners[1]), corners[2]), max(max(corners[0], corners[1]), corners[2])};
      if (overlap(box, bounds) && !visit(i, corners)) return false;
    }
  }
  return true;
}

// The corners run anticlockwise about it.
SCREE_INLINE Vec3 triangle_normal(const Mat3& corners) {
  return direction_or(area_vector(corners[0], corners[1], corners[2]), Vec3(0, 0, 1));
}

// Where a triangle lies in its mesh.
struct Neighbours {
  Mat3 rotation;  // of the mesh
  Index facet;
};

SCREE_INLINE Collider place_facet(const Collider& mesh, Index index, Neighbours& neighbours) {
  const Shapes& shapes = *mesh.shapes;
  const MeshFacet facet = shapes.facets[index];
  const auto vertex = [&](Index i) { return shapes.vertices[i].xyz() * mesh.shape.scale; };
  const Mat3 local(vertex(facet.corners[0]), vertex(facet.corners[1]), vertex(facet.corners[2]));
  const Vec3 centre = local[0] + ((local[1] - local[0]) + (local[2] - local[0])) * (1.0F / 3);
  // The large coordinates cancel in the mesh's own frame, so that neighbouring triangles meet exactly.
  Collider triangle{mesh.shapes, Shape{}, Mat3(0), mesh.rotation * (centre + mesh.to_local(mesh.position))};
  float farthest = 0;
  neighbours = {mesh.rotation, index};
  SCREE_UNROLL
  for (int k = 0; k < 3; ++k) {
    triangle.rotation[k] = mesh.rotation * (local[k] - centre);
    farthest = max(length_squared(triangle.rotation[k]), farthest);
  }
  triangle.shape = {
      mesh.rotation * triangle_normal(local), ShapeKind::kTriangle, 0, sqrt(farthest), 0, mesh.shape.scale, 0, 0, 0, 0};
  return triangle;
}

}  // namespace scree::kernels
