#pragma once

#include "kernels/collide/closed_forms.h"
#include "kernels/collide/triangle.h"

// A query's convex shape, `own`, at the origin, against one convex piece of a body, a triangle or a plane.
namespace scree::kernels {

// The gap or overlap that rounding may hide. `range` is the size of the coordinates that the piece was placed from.
SCREE_INLINE float touching_within(const Collider& own, const Collider& piece, float range) {
  return 4e-6F * own.shape.bounding_radius + 4e-7F * (piece.shape.bounding_radius + range);
}

// GJK's tolerances go by its first shape, which should be the smaller.
SCREE_INLINE bool goes_first(const Collider& own, const Collider& piece) {
  return is_ground(piece.shape.kind) || own.shape.bounding_radius <= piece.shape.bounding_radius;
}

SCREE_OUT_OF_LINE bool touches(const Collider& own, const Collider& piece, float range) {
  const float touching = touching_within(own, piece, range);
  if (piece.shape.kind == ShapeKind::kPlane) return separate_from_plane(own, piece).distance <= touching;
  const Collider& a = goes_first(own, piece) ? own : piece;
  const Collider& b = goes_first(own, piece) ? piece : own;
  const float enough = a.shape.rounding + b.shape.rounding + touching;
  return gjk(a, b, Vec3(0), between_centres(a, b), enough).distance <= enough;
}

// Exact for shapes that are apart or touch. Of a deep overlap only the sign counts. `hint` is a likely normal.
SCREE_INLINE Separation separation_of(const Collider& own, const Collider& piece, Vec3 hint) {
  if (piece.shape.kind == ShapeKind::kPlane) return separate_from_plane(own, piece);
  const bool in_order = goes_first(own, piece);
  Separation found{};
  for (int attempt = 0; attempt < 2; ++attempt) {
    const Vec3 start = attempt == 0 ? Vec3(0) : (in_order ? hint : -hint);
    if (separate_shallow(in_order ? own : piece, in_order ? piece : own, start, kHuge, found)) break;
  }
  return in_order ? found : found.swapped();
}

struct Meeting {
  Vec3 normal;     // out of the piece
  float distance;  // infinite for a miss
  Vec3 arm;
};

// The piece is placed as the shape sees it after going `start`, before which they do not meet. The shape advances to
// the plane that parts them, again and again. The distance only grows, so `reach` changes no hit that is within it.
SCREE_OUT_OF_LINE Meeting advance_to_meet(const Collider& own, Collider piece, Vec3 direction, float start, float reach,
                                          float range) {
  constexpr int kMostRounds = 32;
  constexpr float kSliding = 1e-6F;  // a slope that the rounding of a normal can make
  constexpr float kGrazing = 0.01F;  // below this slope, closing the last gap would carry the point far
  const Vec3 position = piece.position;
  Vec3 hint = piece.shape.kind == ShapeKind::kTriangle ? towards_face(own, piece) : between_centres(own, piece);
  if (piece.shape.kind == ShapeKind::kTriangle && dot(direction, hint) <= kSliding) {
    // The shape keeps to its side of the triangle's plane, so it slides over the seams of a flat floor.
    const float height = gap_along(own, piece, hint) - own.shape.rounding;
    if (height >= -touching_within(own, piece, range)) return {Vec3(0), INFINITY, Vec3(0)};
  }
  float gone = 0;
  for (int round = 0; start + gone <= reach; ++round) {
    piece.position = position - direction * gone;
    const Separation apart = separation_of(own, piece, hint);
    const float touching = touching_within(own, piece, range + gone);
    if (start + gone == 0 && apart.distance < -touching) return {-direction, 0, Vec3(0)};
    const float closing = dot(direction, apart.normal);
    if (!(closing > kSliding)) break;
    if (apart.distance <= touching || round == kMostRounds) {
      const float last = closing > kGrazing ? max(apart.distance, 0.0F) / closing : 0.0F;
      return {-apart.normal, start + (gone + last), apart.point};
    }
    gone += (apart.distance - 0.5F * touching) / closing;
    hint = apart.normal;
  }
  return {Vec3(0), INFINITY, Vec3(0)};
}

}  // namespace scree::kernels
