#pragma once

#include "kernels/core/device/device.h"
#include "kernels/core/math/vector.h"

namespace scree::kernels {

// A triangle is never a body's shape: it is made from a mesh when a pair needs it.
enum class ShapeKind : Index { kSphere, kCapsule, kBox, kCylinder, kHull, kCompound, kTriangle, kMesh, kPlane };

// These have no volume, and are always side b of a pair.
SCREE_INLINE bool is_ground(ShapeKind kind) { return kind >= ShapeKind::kTriangle; }
SCREE_INLINE bool has_parts(ShapeKind kind) { return kind == ShapeKind::kCompound || kind == ShapeKind::kMesh; }

// Of a pair's Shapes or CollisionProxies.
template <class Sized>
SCREE_INLINE float smaller_width(const Sized& a, const Sized& b) {
  return is_ground(b.kind) ? a.width : min(a.width, b.width);
}

// Centred on its centre of mass. A sphere or a capsule is a core, a point or a segment, grown by `rounding`.
struct alignas(16) Shape {
  Vec3 size;  // the core's half extents, but for a hull or a compound; a plane's or a triangle's normal
  ShapeKind kind;
  float rounding;
  float bounding_radius;
  float width;  // the length that tolerances and margins scale with
  float scale;  // of what it has in the tables
  Index first_vertex;
  Index vertex_count;
  Index first_element;  // of a hull's faces, a compound's parts or a mesh's tree nodes
  Index element_count;

  [[nodiscard]] SCREE_INLINE bool is_round() const { return kind <= ShapeKind::kCapsule; }
  // How far a turn of one radian can move the surface outward.
  [[nodiscard]] SCREE_INLINE float swing_radius() const { return bounding_radius - rounding; }

  [[nodiscard]] SCREE_INLINE Shape scaled(float factor) const {
    return {size * (kind == ShapeKind::kPlane ? 1.0F : factor),
            kind,
            rounding * factor,
            bounding_radius * factor,
            width * factor,
            scale * factor,
            first_vertex,
            vertex_count,
            first_element,
            element_count};
  }
};

struct alignas(8) CornerRange {
  Index first;
  Index count;
};

struct alignas(16) Part {
  Vec3 centre;
  Index shape;
  Float4 orientation;
};

// Indices of vertices. `beyond` has the far corner of the neighbour across the edge that leaves each corner, or
// kNoIndex.
struct alignas(8) MeshFacet {
  Index corners[3];
  Index beyond[3];
  Index number;  // of the triangle in the scene's mesh
  Index spare = 0;
};

// A mesh's bounding tree lies in depth-first order, so a search needs no stack.
struct alignas(16) TreeNode {
  Vec3 low;
  Index link;  // a leaf's first facet; else the node that follows all those below this one
  Vec3 high;
  Index facets;  // 0 unless it is a leaf
};

template <template <class> class Array>
struct ShapeArrays {
  Array<Shape> table;
  Array<Float4> principal_axes;  // by shape, and then the identity
  Array<Float4> vertices;
  Array<Float4> face_planes;  // the outward normal, then the distance from the centre
  // These two again for hulls, as scan tables. A hull's elements start a tile, and its last is repeated to fill one.
  Array<float> vertex_tiles;
  Array<float> face_tiles;
  Array<CornerRange> face_corners;
  Array<Float4> corners;  // anticlockwise from outside
  Array<Part> parts;
  Array<MeshFacet> facets;
  Array<TreeNode> nodes;
  Array<CornerRange> ring_of;  // by vertex of a mesh: where `rings` has the vertices that share an edge with it
  Array<Index> rings;
};

// Calls visit() with the same array of each set.
template <class Visit, class... Sets>
void each_shape_array(Visit visit, Sets&... sets) {
  visit(sets.table...);
  visit(sets.principal_axes...);
  visit(sets.vertices...);
  visit(sets.face_planes...);
  visit(sets.vertex_tiles...);
  visit(sets.face_tiles...);
  visit(sets.face_corners...);
  visit(sets.corners...);
  visit(sets.parts...);
  visit(sets.facets...);
  visit(sets.nodes...);
  visit(sets.ring_of...);
  visit(sets.rings...);
}

template <class T>
using ConstSpan = Span<const T>;
using Shapes = ShapeArrays<ConstSpan>;

}  // namespace scree::kernels
