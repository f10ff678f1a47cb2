#pragma once

#include "kernels/collide/query/convex_pair.h"
#include "kernels/collide/query/moving_shape.h"

// Convex shapes against all the bodies of a tree.
namespace scree::kernels {

// Of hits at one distance, that of the lowest body wins, and then that of its lowest part.
struct SweepShapes {
  Tree tree;
  Shapes own_shapes;
  Span<const ShapeRay> queries;
  Span<SweepHit> hits;

  SCREE_HD void operator()(Index i) const {
    const ShapeRay query = queries[i];
    const MovingShape shape(tree.shapes, own_shapes, query);
    SweepHit best;
    RayHit& hit = best.hit;
    hit.distance = reach_of(query.ray);
    shape.each_piece(tree, [&](Index body, const PieceAhead& piece) {
      const Meeting met = advance_to_meet(shape.collider(), piece.collider, query.ray.direction, piece.start,
                                          hit.distance, piece.range);
      const bool lower_part = met.distance == hit.distance && body == hit.body && piece.part < hit.part;
      if (hit.yields_to(met.distance, body) || lower_part) {
        best = {{met.normal, met.distance, body, piece.part}, pack(met.arm)};
      }
      return hit.distance;
    });
    hits.set(i, hit.found() ? best : SweepHit{});
  }
};

// Counts the bodies that each shape touches. With `starts`, it lists them too, in the tree's order.
struct FindOverlaps {
  Tree tree;
  Shapes own_shapes;
  Span<const ShapeRay> queries;
  Span<Index> counts;
  Span<const Index> starts;
  Span<Index> bodies;

  SCREE_HD void operator()(Index i) const {
    const MovingShape shape(tree.shapes, own_shapes, queries[i]);
    Index count = 0;
    shape.each_piece(tree, [&](Index body, const PieceAhead& piece) {
      if (!touches(shape.collider(), piece.collider, piece.range)) return 0.0F;
      if (starts.size() > 0) bodies.set(starts[i] + count, body);
      ++count;
      return -1.0F;
    });
    counts.set(i, count);
  }
};

}  // namespace scree::kernels
