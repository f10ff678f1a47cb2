#pragma once

#include "kernels/collide/kept.h"
#include "kernels/collide/solid/solid_pair.h"
#include "kernels/core/device/scratch.h"
#include "kernels/space/pairs.h"

// Turns each pair with a compound or a mesh into the pairs of convex pieces that are within reach, in a fixed order.
// One with a solid becomes a run of pairs, one for each patch that it may have.
namespace scree::kernels {

// Calls visit(pieces) until it returns false.
struct PieceSearch {
  WorldView world;
  CollisionProxies proxies;
  Span<const LastMove> moves;

  // Else it is its own one pair of pieces, and needs no search.
  [[nodiscard]] SCREE_INLINE bool has_pieces(std::uint64_t key) const {
    return either(has_parts(proxies.readable(world.keys.low(key), 1)->kind),
                  has_parts(proxies.readable(world.keys.high(key), 1)->kind));
  }

  template <class Visit>
  SCREE_INLINE void run(std::uint64_t key, Visit visit) const {
    const Sides sides = sides_of(world, proxies, key);
    const ShapeKind a = proxies.readable(sides.a, 1)->kind;
    const ShapeKind b = proxies.readable(sides.b, 1)->kind;
    if (moves.size() > 0 && (has_facets(a) || has_facets(b)) && keeps_patches(sides, visit)) return;
    const PlacedPair whole = place_bodies(world, sides);
    const bool has_solid = a == ShapeKind::kSolid || b == ShapeKind::kSolid;
    const auto with_a = [&](Index i) {
      const Collider piece = i == kNoIndex ? whole.a : place_part(whole.a, i);
      const auto with_b = [&](Index j, const Collider& other) {
        return has_solid ? each_patch({i, j}, piece, other, whole.reach, visit) : visit(Pieces{i, j});
      };
      if (b != ShapeKind::kMesh) return search_body(piece, whole.b, whole.reach, with_b);
      if (a == ShapeKind::kSolid) return with_b(kNoIndex, whole.b);
      return search_mesh(piece, whole.b, whole.reach, [&](Index facet) { return visit(Pieces{i, facet}); });
    };
    if (a != ShapeKind::kCompound) {
      with_a(kNoIndex);
    } else {
      visit_parts(whole.a, whole.b.position,
                  is_ground(b) ? kHuge : whole.b.shape.bounding_radius + whole.reach.at_most(), with_a);
    }
  }

 private:
  template <class Visit>
  SCREE_INLINE bool keeps_patches(Sides sides, Visit visit) const {
    const ContactKey patches{sides.a, sides.b, 0};
    const Index first = world.find_old_contact(patches);
    if (drift_if_kept(world, proxies, moves, sides, first) < 0) return false;
    for (Index i = 0; world.if_it_has(patches, first + i) != kNoIndex && visit(Pieces{kNoIndex, kKeptPatch + i});) ++i;
    return true;
  }

  template <class Visit>
  static SCREE_INLINE bool each_patch(Pieces parts, const Collider& a, const Collider& b, const PairReach& reach,
                                      Visit visit) {
    const Index patches =
        may_reach(a, b, reach) && may_reach(b, a, reach) ? patches_for(a.shape.kind, b.shape.kind) : 0;
    for (Index k = kNewPatch; k < kNewPatch + patches; ++k) {
      if (!visit(parts.b == kNoIndex ? Pieces{parts.a, k} : Pieces{k, parts.b})) return false;
    }
    return true;
  }

  static SCREE_INLINE bool balls_reach(const Collider& a, const Collider& b, const PairReach& reach) {
    const Vec3 offset = b.position - a.position;
    const Vec3 normal = b.shape.kind == ShapeKind::kPlane ? -b.plane_normal() : direction_or(offset, Vec3(1, 0, 0));
    return dot(offset, normal) - (a.shape.bounding_radius + b.shape.bounding_radius) <= reach.along(normal);
  }

  static SCREE_INLINE bool may_reach(const Collider& piece, const Collider& solid, const PairReach& reach) {
    if (solid.shape.kind != ShapeKind::kSolid || is_ground(piece.shape.kind)) return true;
    const float gap = least_distance(*solid.shapes, solid.shapes->solids[solid.shape.first_vertex],
                                     solid.to_local(piece.position - solid.position) / solid.shape.scale) *
                      solid.shape.scale;
    return gap - piece.shape.bounding_radius <= reach.at_most();
  }

  template <class Visit>
  static SCREE_INLINE bool search_body(const Collider& piece, const Collider& b, const PairReach& reach, Visit visit) {
    if (!balls_reach(piece, b, reach)) return true;
    if (b.shape.kind != ShapeKind::kCompound) return visit(kNoIndex, b);
    return visit_parts(b, piece.position, piece.shape.bounding_radius + reach.at_most(), [&](Index j) {
      const Collider part = place_part(b, j);
      return !balls_reach(piece, part, reach) || visit(j, part);
    });
  }

  template <class Visit>
  static SCREE_INLINE bool search_mesh(const Collider& piece, const Collider& mesh, const PairReach& reach,
                                       Visit visit) {
    const Vec3 centre = mesh.to_local(piece.position - mesh.position);
    const Aabb tight =
        bounds_about_centre({piece.shapes, piece.shape, transpose(mesh.rotation) * piece.rotation, centre});
    const Aabb own = paths(mesh.to_local(reach.a.travel), mesh.to_local(reach.a.retry_travel));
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
  PieceSearch search;
  Span<const std::uint64_t> body_pairs;
  Span<Index> counts;

  SCREE_HD void operator()(Index pair) const {
    Tally tally{search.world.keys.low(body_pairs[pair]), 1};
    if (search.has_pieces(body_pairs[pair])) tally.count = count(tally.body, body_pairs[pair]);
    counts.set(pair, tally.finish(search.world));
  }

 private:
  using Tally = PairTally<kPiecesSeen, kWorldPieces>;

  [[nodiscard]] SCREE_APART Index count(Index body, std::uint64_t key) const {
    Tally tally{body};
    search.run(key, [&](Pieces /*pieces*/) { return tally.add_one(search.world); });
    return tally.count;
  }
};

struct PlanPieces {
  WorldView world;
  CollisionProxies proxies;
  Span<const std::uint64_t> body_pairs;
  Span<const Index> counts;
  Span<const Index> first_piece;
  Index capacity;

  SCREE_HD void operator()() const {
    const Index pairs = world.counters[kPairs];
    world.counters.set(kBodyPairs, pairs);
    require_pairs(world, first_piece[pairs], capacity, [&] {
      Index largest = 0;
      for (Index pair = 1; pair < pairs; ++pair) largest = counts[pair] > counts[largest] ? pair : largest;
      return world.bodies.id[sides_of(world, proxies, body_pairs[largest]).a];
    });
  }
};

struct FillPieces {
  PieceSearch search;
  Span<const std::uint64_t> body_pairs;
  Span<const Index> first_piece;
  Span<std::uint64_t> pairs;
  Span<Pieces> pieces;

  SCREE_HD void operator()(Index pair) const {
    const Index next = first_piece[pair];
    const Index end = first_piece[pair + 1];
    if (next == end) return;
    if (search.has_pieces(body_pairs[pair])) return fill(pair, next, end);
    pairs.set(next, body_pairs[pair]);
    pieces.set(next, Pieces{});
  }

 private:
  SCREE_APART void fill(Index pair, Index next, Index end) const {
    search.run(body_pairs[pair], [&](Pieces found) {
      pairs.set(next, body_pairs[pair]);
      pieces.set(next, found);
      return ++next < end;
    });
  }
};

template <class Device>
class PiecePairs {
 public:
  void ask_for(Scratch<Device>& scratch, Index pairs) {
    scratch.ask({Stage::kNarrowPhase}, pairs + 1, counts_, first_piece_);
    scratch.ask({Stage::kNarrowPhase}, pairs, pairs_);
    scratch.ask({Stage::kNarrowPhase, Stage::kCommit}, pairs, pieces_);
  }

  // From here on, kPairs counts the pairs that this returns.
  Span<const std::uint64_t> record(Device& device, const PieceSearch& search,
                                   Span<const std::uint64_t> body_pairs) const {
    const WorldView& world = search.world;
    const Count count = count_of(world.counters, kPairs, body_pairs.size());
    fill_and_scan(device, count, CountPieces{search, body_pairs, counts_}, counts_, first_piece_,
                  PlanPieces{world, search.proxies, body_pairs, counts_, first_piece_, count.most});
    device.for_each(count_of(world.counters, kBodyPairs, count.most),
                    FillPieces{search, body_pairs, first_piece_, pairs_, pieces_});
    return pairs_;
  }

  [[nodiscard]] Span<const Pieces> pieces() const { return pieces_; }

 private:
  Span<Index> counts_;
  Span<Index> first_piece_;
  Span<std::uint64_t> pairs_;
  Span<Pieces> pieces_;
};

}  // namespace scree::kernels
