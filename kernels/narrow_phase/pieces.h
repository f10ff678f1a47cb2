#pragma once

#include "kernels/broad_phase/pairs.h"
#include "kernels/narrow_phase/placement.h"

// Turns each pair with a compound or a mesh into the pairs of convex pieces that are within reach, in a fixed order.
namespace scree::kernels {

// Calls visit(pieces) until it returns false.
class PieceSearch {
 public:
  template <class Visit>
  static SCREE_INLINE void run(const WorldView& world, std::uint64_t key, Visit visit) {
    const Sides sides = sides_of(world, key);
    if (!world.shape_of(sides.a).has_parts() && !world.shape_of(sides.b).has_parts()) {
      visit(Pieces{});
      return;
    }
    const PlacedPair whole = place_bodies(world, sides);
    const bool compound = whole.a.shape.kind == ShapeKind::kCompound;
    for (Index i = 0; i < (compound ? whole.a.shape.element_count : 1); ++i) {
      const Collider piece = compound ? place_part(whole.a, i) : whole.a;
      const auto with_b = [&](Index b) { return visit(Pieces{compound ? i : kNoIndex, b}); };
      const bool mesh = whole.b.shape.kind == ShapeKind::kMesh;
      if (!(mesh ? search_mesh(piece, whole.b, whole.reach, with_b)
                 : search_solid(piece, whole.b, whole.reach, with_b)))
        return;
    }
  }

 private:
  static SCREE_INLINE bool balls_reach(const Collider& a, const Collider& b, const PairReach& reach) {
    const Vec3 offset = b.position - a.position;
    const Vec3 normal = b.shape.kind == ShapeKind::kPlane ? -b.plane_normal() : direction_or(offset, Vec3(1, 0, 0));
    return dot(offset, normal) - (a.shape.bounding_radius + b.shape.bounding_radius) <= reach.along(normal);
  }

  template <class Visit>
  static SCREE_INLINE bool search_solid(const Collider& piece, const Collider& b, const PairReach& reach, Visit visit) {
    if (!balls_reach(piece, b, reach)) return true;
    if (b.shape.kind != ShapeKind::kCompound) return visit(kNoIndex);
    for (Index j = 0; j < b.shape.element_count; ++j) {
      if (balls_reach(piece, place_part(b, j), reach) && !visit(j)) return false;
    }
    return true;
  }

  template <class Visit>
  static SCREE_INLINE bool search_mesh(const Collider& piece, const Collider& mesh, const PairReach& reach,
                                       Visit visit) {
    const Vec3 centre = mesh.to_local(piece.position - mesh.position);
    const Aabb tight =
        bounds_about_centre({piece.shapes, piece.shape, transpose(mesh.rotation) * piece.rotation, centre});
    const Aabb own = paths(mesh.to_local(reach.a.travel), mesh.to_local(reach.a.detour));
    const Aabb other = paths(-mesh.to_local(reach.b.travel), Vec3(0));
    const float rounding = 1e-6F * largest(abs(centre));
    const float slack = reach.slack() + rounding;
    const float scale = mesh.shape.scale;
    const Aabb box{(centre + (tight.low + own.low + other.low - slack)) / scale,
                   (centre + (tight.high + own.high + other.high + slack)) / scale};
    return visit_facets(*mesh.shapes, mesh.shape, box, [&](Index facet, const Mat3& corners) {
      const Vec3 normal = triangle_normal(corners);
      const float height = dot(corners[0] * scale - centre, normal);
      const float gap = abs(height) - piece.shape.bounding_radius - rounding;
      return gap > reach.along(mesh.rotation * normal * sign(height)) || visit(facet);
    });
  }
};

struct CountPieces {
  WorldView world;
  Span<const std::uint64_t> body_pairs;
  Span<Index> counts;

  SCREE_HD void operator()(Index pair) const {
    Index count = 0;
    PieceSearch::run(world, body_pairs[pair], [&](Pieces /*pieces*/) { return tally(world, kPiecesSeen, count); });
    counts.set(pair, count);
  }
};

struct PlanPieces {
  WorldView world;
  Span<const Index> first_piece;
  Index capacity;

  SCREE_HD void operator()() const {
    world.counters.set(kBodyPairs, world.counters[kPairs]);
    require_pairs(world, first_piece[world.counters[kBodyPairs]], capacity);
  }
};

struct FillPieces {
  WorldView world;
  Span<const std::uint64_t> body_pairs;
  Span<const Index> first_piece;
  Span<std::uint64_t> pairs;
  Span<Pieces> pieces;

  SCREE_HD void operator()(Index pair) const {
    Index next = first_piece[pair];
    const Index end = first_piece[pair + 1];
    if (next == end) return;
    PieceSearch::run(world, body_pairs[pair], [&](Pieces found) {
      pairs.set(next, body_pairs[pair]);
      pieces.set(next, found);
      return ++next < end;
    });
  }
};

template <class Device>
class PiecePairs {
 public:
  void size_for_pairs(Device& device, Index pairs) {
    reset_all(device, pairs + 1, counts_, first_piece_);
    reset_all(device, pairs, pairs_, pieces_);
  }

  // From here on, kPairs counts the pairs that this returns.
  Span<const std::uint64_t> record(Device& device, const WorldView& world, Span<const std::uint64_t> body_pairs) const {
    const Count count = count_of(world.counters, kPairs, body_pairs.size());
    device.for_each(count, CountPieces{world, body_pairs, counts_.span()});
    device.scan(counts_.span(), first_piece_.span(), count);
    device.once(PlanPieces{world, first_piece_.span(), count.most});
    device.for_each(count_of(world.counters, kBodyPairs, count.most),
                    FillPieces{world, body_pairs, first_piece_.span(), pairs_.span(), pieces_.span()});
    return pairs_.span();
  }

  [[nodiscard]] Span<const Pieces> pieces() const { return pieces_.span(); }

 private:
  Buffer<Index, Device> counts_;
  Buffer<Index, Device> first_piece_;
  Buffer<std::uint64_t, Device> pairs_;
  Buffer<Pieces, Device> pieces_;
};

}  // namespace scree::kernels
