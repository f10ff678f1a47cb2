#pragma once

#include "kernels/core/device/scan_lane.h"
#include "kernels/core/shapes/shape.h"

namespace scree::kernels {

// A shape with a pose. Pairs are placed relative to their first body, so precision does not depend on where they are.
struct Collider {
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
    if (shape.kind == ShapeKind::kHull) return farthest_vertex(d) * shape.scale;
    if (shape.kind == ShapeKind::kTriangle) {
      return d.x >= max(d.y, d.z) ? Vec3(1, 0, 0) : (d.y >= d.z ? Vec3(0, 1, 0) : Vec3(0, 0, 1));
    }
    if (shape.kind == ShapeKind::kCylinder) {
      const float across = d.x * d.x + d.y * d.y;
      const float scale = across > kTiny ? shape.size.x / sqrt(across) : 0.0F;
      return {d.x * scale, d.y * scale, sign(d.z) * shape.size.z};
    }
    return Vec3(sign(d.x), sign(d.y), sign(d.z)) * shape.size;
  }

  [[nodiscard]] SCREE_INLINE Vec3 support(Vec3 direction) const { return to_world(local_support(to_local(direction))); }

 private:
  [[nodiscard]] SCREE_INLINE Vec3 farthest_vertex(Vec3 d) const {
    const Wide3<ScanLane> direction = widen<ScanLane>(d);
    const Index best =
        best_in_table(shapes->vertex_tiles, shape.first_vertex, shape.vertex_count,
                      [&](const Wide3<ScanLane>& vertex, ScanLane /*w*/) { return dot(vertex, direction); });
    return shapes->vertices[shape.first_vertex + best].xyz();
  }
};

SCREE_INLINE Collider place(const Shapes& shapes, const Shape& shape, Quat orientation, Vec3 position) {
  return {&shapes, shape, glm::mat3_cast(orientation), position};
}

}  // namespace scree::kernels
