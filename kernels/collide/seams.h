#pragma once

#include "kernels/collide/manifold.h"
#include "kernels/collide/triangle.h"

// A triangle by itself has a rim, which a body sliding on from its neighbour would strike. Such a contact shows itself
// by the mesh around it rising through its plane. It then takes the normal of the face, or is left to the neighbour.
namespace scree::kernels {

inline constexpr float kOverhang = 0.005F;    // widths: how far a body may dip behind a face's plane for no reason
inline constexpr float kParallel = 0.99999F;  // the cosine of a quarter of a degree

// Seams may cut a body's face close to its corners, and the corners must still win.
SCREE_INLINE Exclusions mesh_ties(float swing) { return {swing, 1.0001F, 1e-3F, 2e-3F}; }

class TriangleContact {
 public:
  SCREE_INLINE TriangleContact(const Collider& a, const Collider& triangle, const Neighbours& neighbours)
      : a_(a), triangle_(triangle), neighbours_(neighbours), face_(towards_face(a, triangle)) {}

  [[nodiscard]] SCREE_INLINE Manifold manifold(const Separation& separation, float reach, float swing) const {
    const Choice choice = choose(separation);
    if (choice.normal == Vec3(0)) return {};
    Candidates<32> found;
    if (choice.exact) {
      find_candidates(a_, triangle_, separation, found);
    } else {
      const Vec3 lowest = a_.support(choice.normal) + choice.normal * a_.shape.rounding;
      clip_to_window(face_towards(a_, choice.normal, lowest, kCapCorners), triangle_face(triangle_, -choice.normal),
                     choice.normal, found, 2 * tolerance());
    }
    if (abs(dot(choice.normal, face_)) < kNearlyFace) keep_to_top(choice.normal, found);
    if (choice.exact && found.count == 0) found.add({separation.point, separation.distance});
    Manifold manifold = within_reach(found, choice.normal, a_, triangle_, reach, mesh_ties(swing));
    manifold.on_face = choice.normal == face_ ? 2 : (dot(choice.normal, face_) > kParallel ? 1 : 0);
    manifold.dip = choice.dip;
    return manifold;
  }

 private:
  static constexpr float kNearlyFace = 0.9999F;

  struct Choice {
    Vec3 normal;  // zero for no contact
    bool exact;   // it is the separation's own
    float dip = 0;
  };

  [[nodiscard]] SCREE_INLINE Choice choose(const Separation& separation) const {
    constexpr float kLevel = 1e-4F;  // rad
    constexpr float kSlight = 0.2F;  // rad
    constexpr float kCut = 0.1F;     // widths
    const Choice none{Vec3(0), false};
    const float rise = separation.normal == face_ ? 0 : rise_at(separation);
    const float distance = separation.distance;
    // A body that the mesh cuts through must leave on the side of its centre, whichever way out of one triangle is
    // shortest.
    const bool cut = distance < -kCut * a_.shape.width && a_.shape.kind != ShapeKind::kSphere;
    if (cut && (rise > kLevel || dot(separation.normal, face_) < -kNearlyFace)) return {face_, false};
    if (rise <= kLevel) return {separation.normal, true};
    if (a_.shape.kind == ShapeKind::kSphere || dot(separation.normal, face_) < (distance > 0 ? 0 : -0.5F)) return none;
    const float gap = gap_along(a_, triangle_, face_) - a_.shape.rounding;
    if (gap > min(distance, 0.0F) - kOverhang * a_.shape.width) return {face_, false};
    // Some of the body lies behind the face's plane. It may be pressed into the mesh elsewhere; or the surface curves
    // away, and that plane would be a false wall. MergePatches tells which.
    if (distance < tolerance() && rise < kSlight) return {separation.normal, true};
    return {face_, false, distance < -tolerance() ? 0.0F : gap};
  }

  [[nodiscard]] SCREE_INLINE float tolerance() const {
    return 1e-3F * a_.shape.width + 2e-6F * triangle_.shape.bounding_radius;
  }
  [[nodiscard]] SCREE_INLINE MeshFacet facet() const { return triangle_.shapes->facets[neighbours_.facet]; }
  [[nodiscard]] SCREE_INLINE Vec3 vertex(Index i) const { return triangle_.shapes->vertices[i].xyz(); }

  // The sine of the steepest angle at which the mesh rises from the contact towards the body.
  [[nodiscard]] SCREE_INLINE float rise_at(const Separation& separation) const {
    const Vec3 up = -separation.normal * neighbours_.rotation;
    const Vec3 point = nearest_on_rim(triangle_, separation.point_on_b() - triangle_.position);
    int edge = 0;
    float least = kHuge;
    for (int k = 0; k < 3; ++k) {
      if (length(triangle_.rotation[k] - point) < tolerance()) return rise_around(facet().corners[k], up);
      const float distance = length_squared(edge_of(triangle_, k).nearest(point) - point);
      edge = distance < least ? k : edge;
      least = min(distance, least);
    }
    return rise_across(edge, up);
  }

  [[nodiscard]] SCREE_INLINE float rise_around(Index corner, Vec3 up) const {
    const CornerRange ring = triangle_.shapes->ring_of[corner];
    float rise = 0;
    for (Index i = ring.first; i < ring.first + ring.count; ++i) {
      const Vec3 spoke = vertex(triangle_.shapes->rings[i]) - vertex(corner);
      if (dot(spoke, up) > 0) rise = max(dot(spoke, up) / length(spoke), rise);
    }
    return rise;
  }

  [[nodiscard]] SCREE_INLINE float rise_across(int edge, Vec3 up) const {
    const MeshFacet own = facet();
    if (own.beyond[edge] == kNoIndex) return 0;
    const Vec3 along = direction_or(vertex(own.corners[edge == 2 ? 0 : edge + 1]) - vertex(own.corners[edge]), Vec3(0));
    const Vec3 onward = vertex(own.beyond[edge]) - vertex(own.corners[edge]);
    return dot(direction_or(onward - along * dot(onward, along), Vec3(0)), up);
  }

  // Points further down the triangle would span more area, and crowd out those that carry the body.
  SCREE_INLINE void keep_to_top(Vec3 normal, Candidates<32>& found) const {
    const float top = dot(triangle_.support(-normal), normal) + tolerance();
    Index kept = 0;
    for (Index i = 0; i < found.count; ++i) {
      const Candidate candidate = found.points[i];
      if (dot(candidate.point, normal) + candidate.separation < top) found.points[kept++] = candidate;
    }
    found.count = kept;
  }

  const Collider& a_;
  const Collider& triangle_;
  const Neighbours& neighbours_;
  Vec3 face_;
};

}  // namespace scree::kernels
