#pragma once

#include "kernels/narrow_phase/convex.h"
#include "kernels/narrow_phase/manifold.h"
#include "kernels/shapes/mesh.h"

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

// A triangle by itself has a rim, which a body sliding on from its neighbour would strike. Such a contact shows itself
// by the neighbour rising through its plane.
SCREE_INLINE bool is_on_a_seam(const Collider& triangle, const Neighbours& neighbours, const Separation& separation,
                               float width) {
  constexpr float kLevel = 1e-4F;  // rad
  constexpr float kFlat = 1e-3F;   // rad
  const Vec3 point = separation.point_on_b() - triangle.position;
  const float near = length(nearest_on_rim(triangle, point) - point) + 1e-3F * width;
  bool seam = false;
  SCREE_UNROLL
  for (int k = 0; k < 3; ++k) {
    const Segment edge = edge_of(triangle, k);
    const Vec3 foot = edge.nearest(point);
    if ((neighbours.present & (1U << k)) == 0 || length(foot - point) > near) continue;
    const Vec3 onward = neighbours.beyond[k] - foot;
    const Vec3 across = onward - edge.half * (dot(onward, edge.half) / length_squared(edge.half));
    const float height = length(across);
    // At a corner, a flat neighbour also stands for those beyond it.
    const bool flat = abs(dot(across, triangle.shape.size)) < kFlat * height &&
                      dot(across, cross(edge.half, triangle.shape.size)) > 0;
    seam = seam || -dot(separation.normal, flat ? across : onward) > kLevel * height;
  }
  return seam;
}

// On a seam, only what lies over the triangle touches it, along its own normal.
SCREE_INLINE Manifold triangle_manifold(const Collider& a, const Collider& triangle, const Neighbours& neighbours,
                                        const Separation& separation, float reach) {
  const Vec3 normal = towards_face(a, triangle);
  const bool on_face = separation.normal == normal;
  const bool seam = !on_face && is_on_a_seam(triangle, neighbours, separation, a.shape.width);
  Candidates<32> found;
  if (!seam) {
    find_candidates(a, triangle, separation, true, found);
  } else if (a.shape.kind != ShapeKind::kSphere &&
             dot(separation.normal, normal) > (separation.distance > 0 ? 0 : -0.5F)) {
    const Vec3 lowest = a.support(normal) + normal * a.shape.rounding;
    clip_to_window(face_towards(a, normal, lowest, kCapCorners), triangle_face(triangle, -normal), normal, found);
  }
  Manifold manifold = within_reach(found, seam ? normal : separation.normal, a, triangle, reach);
  manifold.on_face = on_face || seam ? 1 : 0;
  return manifold;
}

}  // namespace scree::kernels
