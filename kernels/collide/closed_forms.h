#pragma once

#include "kernels/collide/separation.h"

namespace scree::kernels {

// Spheres at one point part along x.
template <class T>
SCREE_INLINE SeparationOf<T> separate_spheres(T radius_a, T radius_b, const VectorOf<T>& offset) {
  const T distance = sqrt(length_squared(offset));
  const VectorOf<T> normal = select(distance > T(1e-15F), offset * (T(1.0F) / distance), in_lanes<T>(1, 0, 0));
  return {normal, distance - (radius_a + radius_b), normal * radius_a};
}

// Any two of spheres and capsules.
SCREE_INLINE Separation separate_round(const Collider& a, const Collider& b) {
  const Segment core_a{a.position, a.half_axis()};
  const Segment core_b{b.position, b.half_axis()};
  const Vec3 on_a = nearest_between(core_a, core_b);
  const Vec3 offset = core_b.nearest(on_a) - on_a;
  const float distance = length(offset);
  if (distance > 1e-5F * (a.shape.bounding_radius + b.shape.bounding_radius)) {
    return rounded({offset * (1 / distance), distance, on_a}, a, b);
  }
  // The cores meet, and the offset is noise: the way out is across both.
  const Vec3 longer = a.shape.size.z > b.shape.size.z ? core_a.half : core_b.half;
  const Vec3 across = cross(direction_or(core_a.half, Vec3(0)), direction_or(core_b.half, Vec3(0)));
  const Vec3 way_out = length_squared(across) > 1e-8F ? normalize(across) : perpendicular(longer);
  const Vec3 normal = way_out * sign(dot(way_out, offset));
  return rounded({normal, dot(offset, normal), on_a}, a, b);
}

// From a box to a point, all in the box's frame.
SCREE_INLINE Separation box_to_point(Vec3 half, Vec3 point) {
  const Vec3 side(sign(point.x), sign(point.y), sign(point.z));
  const Vec3 beyond = abs(point) - half;
  const float most = largest(beyond);
  const Vec3 nearest_face = beyond.x == most ? Vec3(1, 0, 0) : (beyond.y == most ? Vec3(0, 1, 0) : Vec3(0, 0, 1));
  const Vec3 outward = direction_or(max(beyond, Vec3(0)), nearest_face);
  const float distance = dot(beyond, outward);
  return {outward * side, distance, point - outward * side * distance};
}

// In the half plane through its axis and the point, a cylinder is a rectangle.
SCREE_INLINE Separation cylinder_to_point(Vec3 size, Vec3 point) {
  const Vec3 spoke = direction_or(Vec3(point.x, point.y, 0), Vec3(1, 0, 0));
  const Separation flat = box_to_point(Vec3(size.x, kHuge, size.z), Vec3(max(dot(point, spoke), 0.0F), 0, point.z));
  const Vec3 normal = spoke * flat.normal.x + Vec3(0, 0, flat.normal.z);
  return {normal, flat.distance, point - normal * flat.distance};
}

// A sphere and a box or a cylinder, in either order.
SCREE_INLINE Separation separate_sphere_and_solid(const Collider& a, const Collider& b) {
  const bool sphere_first = a.shape.kind == ShapeKind::kSphere;
  const Collider& solid = sphere_first ? b : a;
  const Vec3 centre = sphere_first ? a.position : b.position;
  const Vec3 point = solid.to_local(centre - solid.position);
  const Separation local = solid.shape.kind == ShapeKind::kBox ? box_to_point(solid.shape.size, point)
                                                               : cylinder_to_point(solid.shape.size, point);
  const Vec3 outward = solid.rotation * local.normal;
  return rounded(sphere_first ? Separation{-outward, local.distance, centre}
                              : Separation{outward, local.distance, centre - outward * local.distance},
                 a, b);
}

SCREE_INLINE Separation separate_from_plane(const Collider& a, const Collider& plane) {
  const Vec3 normal = -plane.plane_normal();
  const Vec3 lowest = a.support(normal);
  return rounded({normal, dot(plane.position, normal) - dot(lowest, normal), lowest}, a, plane);
}

}  // namespace scree::kernels
