#pragma once

#include "kernels/narrow_phase/placement.h"
#include "kernels/query/cast.h"

namespace scree::kernels {

// A convex piece of a body, as a moving shape sees it after going `start`.
struct PieceAhead {
  Collider collider;
  float start;
  float range;  // the size of the coordinates that it was placed from
  Index part;   // as in a RayHit
};

// Finds the pieces of bodies that a convex shape may meet along its ray.
class MovingShape {
 public:
  SCREE_INLINE MovingShape(const Tree& tree, const Shapes& own_shapes, const ShapeRay& query)
      : tree_(&tree),
        ray_(query.ray),
        own_(place(own_shapes, own_shapes.table[query.shape], query.orientation.quat(), Vec3(0))),
        margin_(8e-6F * own_.shape.bounding_radius + 1e-6F * largest(abs(ray_.origin))) {}

  [[nodiscard]] SCREE_INLINE const Collider& collider() const { return own_; }

  // Calls visit(body, piece) for those that the filter lets through, a body's pieces one after another. It returns the
  // reach from then on, or a negative number to go on to the next body.
  template <class Visit>
  SCREE_INLINE void each_piece(Visit visit) const {
    float reach = reach_of(ray_);
    const auto offer = [&](Index body, const PieceAhead& piece) {
      const float further = visit(body, piece);
      if (further >= 0) reach = min(further, reach);
      return further >= 0 ? reach : further;
    };
    for (Index i = 0; i < tree_->planes.size(); ++i) {
      const Plane& plane = *tree_->planes.readable(i, 1);
      if (ray_.may_meet(plane)) offer(plane.body, ahead(plane));
    }
    search(*tree_, sweep_of(own_, ray_.origin, ray_.direction, margin_), reach, [&](const Leaf& leaf, float entry) {
      if (!ray_.may_meet(leaf)) return reach;
      const auto offer_own = [&](const PieceAhead& piece) { return offer(leaf.body, piece); };
      const Shape shape = tree_->shapes.table[leaf.shape].scaled(leaf.position.w);
      const Collider body = place(tree_->shapes, shape, leaf.orientation.quat(), leaf.position.xyz() - ray_.origin);
      if (shape.kind == ShapeKind::kMesh) {
        each_facet(body, entry, reach, offer_own);
      } else {
        each_part(body, entry, offer_own);
      }
      return reach;
    });
  }

 private:
  static SCREE_INLINE Sweep sweep_of(const Collider& shape, Vec3 origin, Vec3 direction, float margin) {
    const Aabb bounds = bounds_about_centre(shape);
    return {origin + (bounds.low + bounds.high) * 0.5F, direction, (bounds.high - bounds.low) * 0.5F + margin};
  }

  [[nodiscard]] SCREE_INLINE float range_of(Vec3 offset) const { return largest(abs(ray_.origin) + abs(offset)); }

  [[nodiscard]] SCREE_INLINE Collider after(Collider body, float distance) const {
    body.position -= ray_.direction * distance;
    return body;
  }

  [[nodiscard]] SCREE_INLINE PieceAhead ahead(const Plane& plane) const {
    const Shape shape{plane.normal, ShapeKind::kPlane, 0, 0, 0, 1, 0, 0, 0, 0};
    const Vec3 offset = plane.point - ray_.origin;
    return {{&tree_->shapes, shape, Mat3(1), offset}, 0, range_of(offset), 0};
  }

  // A convex body is its own only part.
  template <class Offer>
  SCREE_INLINE void each_part(const Collider& body, float entry, Offer offer) const {
    const bool is_compound = body.shape.kind == ShapeKind::kCompound;
    const Collider near = after(body, entry);
    const float range = range_of(body.position);
    for (Index i = 0; i < (is_compound ? body.shape.element_count : 1); ++i) {
      const Collider part = is_compound ? place_part(near, i) : near;
      const float radii = (own_.shape.bounding_radius + part.shape.bounding_radius) * 1.001F + 1e-6F * range;
      if (ball_chord(-part.position, ray_.direction, radii).leave < 0) continue;
      if (offer(PieceAhead{part, entry, range, i}) < 0) return;
    }
  }

  template <class Offer>
  SCREE_INLINE void each_facet(const Collider& mesh, float entry, float reach, Offer offer) const {
    const Shapes& shapes = tree_->shapes;
    const float shrink = 1 / mesh.shape.scale;
    const float range = range_of(mesh.position);
    const Collider local{own_.shapes, own_.shape.scaled(shrink), glm::transpose(mesh.rotation) * own_.rotation,
                         Vec3(0)};
    const float margin = margin_ + 2 * kImageRounding * (range + largest(mesh.shape.size));
    const Sweep sweep = sweep_of(local, mesh.to_local(-mesh.position) * shrink, mesh.to_local(ray_.direction) * shrink,
                                 margin * shrink);
    search_mesh(shapes, mesh.shape, sweep, reach, [&](const TreeNode& leaf, float /*leaf_entry*/) {
      for (Index facet = leaf.link; facet < leaf.link + leaf.facets; ++facet) {
        const Mat3 at = corners_of(shapes, facet);
        const TreeNode bounds{min(min(at[0], at[1]), at[2]), 0, max(max(at[0], at[1]), at[2]), 0};
        const float start = max(entry_into(bounds, sweep), entry);
        if (!(start <= reach)) continue;
        Neighbours unused{};
        reach = offer(PieceAhead{place_facet(after(mesh, start), facet, unused), start, range,
                                 shapes.facets.readable(facet, 1)->number});
      }
      return reach;
    });
  }

  const Tree* tree_;
  Ray ray_;
  Collider own_;
  float margin_;  // so that bounds do not decide what only touches
};

}  // namespace scree::kernels
