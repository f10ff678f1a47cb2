#pragma once

#include "kernels/core/shapes/collider.h"

namespace scree::kernels {

// The part of a surface that looks along a direction: a point, a segment or a polygon. Corners are made as they are
// asked for, so a face may have any number of them.
struct Face {
  const Collider* hull;  // if set, the corners come from its table
  Index first_corner;
  Index corners;  // 0 for a whole plane
  Vec3 normal;    // outward; of polygons and planes
  // Otherwise they lie on this ellipse, anticlockwise from `major`. For a hull, `centre` is some point of its plane.
  // A triangle's corners are these three.
  Vec3 centre;
  Vec3 major;
  Vec3 minor;

  [[nodiscard]] SCREE_INLINE bool is_flat() const { return corners == 0 || corners > 2; }

  [[nodiscard]] SCREE_INLINE Vec3 corner(Index i) const {
    if (hull != nullptr) return hull->to_world(hull->shapes->corners[first_corner + i].xyz() * hull->shape.scale);
    if (corners == 3) return i == 0 ? centre : (i == 1 ? major : minor);
    if (corners <= 4) return centre + quarter_turned(corners == 2 ? 2 * i : i);
    const Index in_a_quarter = corners / 4;
    const auto after = static_cast<float>(i % in_a_quarter);
    const float before = static_cast<float>(in_a_quarter) - after;
    const Vec3 between = quarter_turned(i / in_a_quarter) * before + quarter_turned(i / in_a_quarter + 1) * after;
    return centre + between * (1 / sqrt(before * before + after * after));
  }

 private:
  [[nodiscard]] SCREE_INLINE Vec3 quarter_turned(Index quarters) const {
    const Vec3 axis = (quarters & 1U) != 0 ? minor : major;
    return (quarters & 2U) != 0 ? -axis : axis;
  }
};

SCREE_INLINE Face box_face(const Collider& box, Vec3 direction) {
  const Vec3 local = box.to_local(direction);
  const Vec3 along = abs(local);
  const int axis = along.x >= max(along.y, along.z) ? 0 : (along.y >= along.z ? 1 : 2);
  const int next = axis == 2 ? 0 : axis + 1;
  const int last = 3 - axis - next;
  const float side = sign(local[axis]);
  const Vec3 normal = box.rotation[axis] * side;
  const Vec3 u = box.rotation[next] * box.shape.size[next];
  const Vec3 v = box.rotation[last] * (box.shape.size[last] * side);
  return {nullptr, 0, 4, normal, box.position + normal * box.shape.size[axis], u + v, v - u};
}

SCREE_INLINE Face cylinder_face(const Collider& cylinder, Vec3 direction, Index cap_corners) {
  // Below this tilt a cap's corners are fixed in the body, so that they keep their warm starts.
  constexpr float kLevel = 0.005F;
  const Vec3 local = cylinder.to_local(direction);
  const float tilt = sqrt(local.x * local.x + local.y * local.y);
  const Vec3 lowest = tilt > kLevel ? Vec3(local.x / tilt, local.y / tilt, 0) : Vec3(1, 0, 0);
  const Vec3 spoke = cylinder.rotation * lowest * cylinder.shape.size.x;
  if (tilt > abs(local.z)) return {nullptr, 0, 2, direction, cylinder.position + spoke, cylinder.half_axis(), Vec3(0)};
  const Vec3 normal = cylinder.rotation[2] * sign(local.z);
  return {
      nullptr, 0, cap_corners, normal, cylinder.position + normal * cylinder.shape.size.z, spoke, cross(normal, spoke)};
}

// The best aligned face need not touch the contact, so faces that pass far from it are marked down.
template <class T>
struct FaceScore {
  T penalty;
  VectorOf<T> weights;

  template <class AnyCollider>
  SCREE_INLINE FaceScore(const AnyCollider& hull, const VectorOf<T>& direction, const VectorOf<T>& near)
      : penalty(T(8.0F) * hull.shape.scale / hull.shape.width) {
    const VectorOf<T> point = hull.to_local(near - hull.position);
    const T scale = hull.shape.scale;
    weights = hull.to_local(direction) + VectorOf<T>{point.x / scale, point.y / scale, point.z / scale} * penalty;
  }
};

SCREE_INLINE Index best_face(const Shapes& shapes, const Shape& hull, Vec3 weights, float penalty) {
  const Wide3<ScanLane> each = widen<ScanLane>(weights);
  return hull.first_element + best_in_table(shapes.face_tiles, hull.first_element, hull.element_count,
                                            [&](const Wide3<ScanLane>& normal, ScanLane w) {
                                              return dot(normal, each) - w * ScanLane(penalty);
                                            });
}

SCREE_INLINE Face hull_face(const Collider& hull, Vec3 direction, Vec3 near) {
  const FaceScore<float> score(hull, direction, near);
  const Index best = best_face(*hull.shapes, hull.shape, score.weights, score.penalty);
  const Float4 plane = hull.shapes->face_planes[best];
  const CornerRange range = hull.shapes->face_corners[best];
  const Vec3 normal = hull.rotation * plane.xyz();
  return {&hull,   range.first, range.count, normal, hull.position + normal * (plane.w * hull.shape.scale),
          Vec3(0), Vec3(0)};
}

SCREE_INLINE Face triangle_face(const Collider& triangle, Vec3 direction) {
  const bool front = dot(triangle.shape.size, direction) >= 0;
  const Vec3 second = triangle.position + triangle.rotation[1];
  const Vec3 third = triangle.position + triangle.rotation[2];
  return {nullptr,
          0,
          3,
          front ? triangle.shape.size : -triangle.shape.size,
          triangle.position + triangle.rotation[0],
          front ? second : third,
          front ? third : second};
}

// `near` is a point of the surface that is farthest along `direction`. cap_corners is a multiple of 4.
SCREE_INLINE Face face_towards(const Collider& c, Vec3 direction, Vec3 near, Index cap_corners, bool /*lanes*/ = true) {
  switch (c.shape.kind) {
    case ShapeKind::kBox:
      return box_face(c, direction);
    case ShapeKind::kCylinder:
      return cylinder_face(c, direction, cap_corners);
    case ShapeKind::kHull:
      return hull_face(c, direction, near);
    case ShapeKind::kTriangle:
      return triangle_face(c, direction);
    case ShapeKind::kPlane:
      return {nullptr, 0, 0, direction, near, Vec3(0), Vec3(0)};
    default:
      return {nullptr,       0,      c.shape.size.z > 0 ? 2U : 1U, direction, c.position + direction * c.shape.rounding,
              c.half_axis(), Vec3(0)};
  }
}

}  // namespace scree::kernels
