#pragma once

#include "kernels/core/device/scan_lane.h"
#include "kernels/core/math/lane_vectors.h"
#include "kernels/core/shapes/shape.h"

namespace scree::kernels {

template <class Vector>
SCREE_INLINE Vector corner_towards(const Vector& d, const Vector& half) {
  return Vector{sign(d.x), sign(d.y), sign(d.z)} * half;
}

SCREE_INLINE const Float4* farthest_vertex(const Shapes& shapes, const Shape& hull, Vec3 d) {
  const Wide3<ScanLane> direction = widen<ScanLane>(d);
  const Index best =
      best_in_table(shapes.vertex_tiles, hull.first_vertex, hull.vertex_count,
                    [&](const Wide3<ScanLane>& vertex, ScanLane /*w*/) { return dot(vertex, direction); });
  return shapes.vertices.readable(hull.first_vertex + best, 1);
}

// Of a box, a cylinder, or the core of a round shape.
template <class Vector, class T = decltype(Vector::x)>
SCREE_INLINE Vector support_of_primitive(const Vector& d, const Vector& size, MaskOf<T> is_cylinder, MaskOf<T> lanes) {
  const Vector corner = corner_towards(d, size);
  if (!any_lane<T>(both(lanes, is_cylinder))) return corner;
  const T across = d.x * d.x + d.y * d.y;
  const T scale = select(across > T(kTiny), size.x / sqrt(across), T(0.0F));
  return select(is_cylinder, Vector{d.x * scale, d.y * scale, corner.z}, corner);
}

// A shape with a pose. Pairs are placed relative to their first body, so precision does not depend on where they are.
struct Collider {
  using Lane = float;

  const Shapes* shapes;
  Shape shape;
  Mat3 rotation;  // for a triangle, its corners: it is the image of the three unit vectors
  Vec3 position;

  [[nodiscard]] SCREE_INLINE Vec3 to_local(Vec3 direction) const { return direction * rotation; }
  [[nodiscard]] SCREE_INLINE Vec3 to_world(Vec3 point) const { return rotation * point + position; }
  [[nodiscard]] SCREE_INLINE Vec3 plane_normal() const { return rotation * shape.size; }
  // From the centre to one end of a capsule's core or a cylinder's axis.
  [[nodiscard]] SCREE_INLINE Vec3 half_axis() const { return rotation[2] * shape.size.z; }

  // The core's farthest point along a direction, both in the shape's frame.
  [[nodiscard]] SCREE_INLINE Vec3 local_support(Vec3 d) const {
    if (shape.kind == ShapeKind::kHull) return farthest_vertex(*shapes, shape, d)->xyz() * shape.scale;
    if (shape.kind == ShapeKind::kTriangle) {
      return d.x >= max(d.y, d.z) ? Vec3(1, 0, 0) : (d.y >= d.z ? Vec3(0, 1, 0) : Vec3(0, 0, 1));
    }
    return support_of_primitive(d, shape.size, shape.kind == ShapeKind::kCylinder, true);
  }

  [[nodiscard]] SCREE_INLINE Vec3 support(Vec3 direction, bool /*lanes*/ = true) const {
    return to_world(local_support(to_local(direction)));
  }
  [[nodiscard]] SCREE_INLINE bool has_flat_faces() const { return shape.kind != ShapeKind::kCylinder; }
};

SCREE_INLINE Collider place(const Shapes& shapes, const Shape& shape, Quat orientation, Vec3 position) {
  return {&shapes, shape, glm::mat3_cast(orientation), position};
}

}  // namespace scree::kernels
