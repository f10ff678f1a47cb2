#pragma once

#include "kernels/collide/convex.h"
#include "kernels/core/shapes/mesh.h"

// A convex shape against one triangle of a mesh, from either side.
namespace scree::kernels {

// From the centre of `a` towards the triangle's plane.
SCREE_INLINE Vec3 towards_face(const Collider& a, const Collider& triangle) {
  return triangle.shape.size * sign(dot(triangle.position - a.position, triangle.shape.size));
}

SCREE_INLINE Segment edge_of(const Collider& triangle, int k) {
  const Vec3 half = (triangle.rotation[k == 2 ? 0 : k + 1] - triangle.rotation[k]) * 0.5F;
  return {triangle.rotation[k] + half, half};
}

// Generous by rounding, so that no point falls between two triangles.
SCREE_INLINE bool lies_over(const Collider& triangle, Vec3 point) {
  const Vec3 offset = point - triangle.position;
  const float rounding = 2e-6F * (triangle.shape.bounding_radius + largest(abs(offset)));
  bool inside = true;
  SCREE_UNROLL
  for (int k = 0; k < 3; ++k) {
    const Segment edge = edge_of(triangle, k);
    inside = inside && dot(offset - edge.centre, cross(edge.half, triangle.shape.size)) <= rounding * length(edge.half);
  }
  return inside;
}

// From the triangle's centre.
SCREE_INLINE Vec3 nearest_on_rim(const Collider& triangle, Vec3 offset) {
  Vec3 nearest = edge_of(triangle, 0).nearest(offset);
  SCREE_UNROLL
  for (int k = 1; k < 3; ++k) {
    const Vec3 other = edge_of(triangle, k).nearest(offset);
    if (length_squared(other - offset) < length_squared(nearest - offset)) nearest = other;
  }
  return nearest;
}

// False if the pair needs EPA.
SCREE_INLINE bool separate_triangle(const Collider& a, const Collider& triangle, float enough, Separation& result) {
  const Vec3 normal = towards_face(a, triangle);
  const Vec3 lowest = a.support(normal);
  const float gap = dot(triangle.position - lowest, normal);
  result = rounded({normal, gap, lowest}, a, triangle);
  if (result.distance > enough || (gap > -kShallow * a.shape.width && lies_over(triangle, lowest))) return true;
  if (a.shape.kind == ShapeKind::kSphere) {
    const Vec3 centre = a.position - triangle.position;
    const Vec3 offset = nearest_on_rim(triangle, centre) - centre;
    result = rounded({direction_or(offset, normal), length(offset), a.position}, a, triangle);
    return true;
  }
  // An overlap is nearly always a slight one with the face, so the second try starts from its normal.
  for (int attempt = 0; attempt < 2; ++attempt) {
    if (separate_shallow(a, triangle, attempt == 0 ? Vec3(0) : normal, enough, result)) return true;
  }
  return false;
}

}  // namespace scree::kernels
