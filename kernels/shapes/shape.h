#pragma once

#include "kernels/device/device.h"
#include "kernels/math/vector.h"

namespace scree::kernels {

enum class ShapeKind : Index { kSphere, kCapsule, kBox, kCylinder, kHull, kPlane };

// Centred on its centre of mass. A sphere or a capsule is a core, a point or a segment, grown by `rounding`.
struct alignas(16) Shape {
  Vec3 size;  // the core's half extents, but for a hull; a plane's normal
  ShapeKind kind;
  float rounding;
  float bounding_radius;
  float width;  // the length that tolerances and margins scale with
  Index first_vertex;
  Index vertex_count;
  Index first_face;
  Index face_count;

  [[nodiscard]] SCREE_INLINE bool is_round() const { return kind <= ShapeKind::kCapsule; }
  // How far a turn of one radian can move the surface outward.
  [[nodiscard]] SCREE_INLINE float swing_radius() const { return bounding_radius - rounding; }
};

struct alignas(8) CornerRange {
  Index first;
  Index count;
};

struct Shapes {
  Span<const Shape> table;
  Span<const Float4> vertices;
  Span<const Float4> face_planes;  // the outward normal, then the distance from the centre
  Span<const CornerRange> face_corners;
  Span<const Float4> corners;  // anticlockwise from outside
};

template <class Device>
struct ShapeBuffers {
  Buffer<Shape, Device> table;
  Buffer<Float4, Device> vertices;
  Buffer<Float4, Device> face_planes;
  Buffer<CornerRange, Device> face_corners;
  Buffer<Float4, Device> corners;

  [[nodiscard]] Shapes view() const {
    return {table.span(), vertices.span(), face_planes.span(), face_corners.span(), corners.span()};
  }
};

}  // namespace scree::kernels
