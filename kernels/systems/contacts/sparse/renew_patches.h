#pragma once

#include "kernels/collide/solid/solid_pair.h"
#include "kernels/systems/contacts/sparse/tracked_bodies.h"

// Once a pair with a solid has moved as far as its patches last, its first row collides it again, and leaves a patch
// for each of its rows to take.
namespace scree::kernels {

// A row goes on with the patch that is most like its last, and so keeps its impulses. Returns a bit for each that has
// one.
SCREE_INLINE Index hand_out(const SolidPair& pair, Manifold* patches, Index rows) {
  Index filled = 0;
  Index taken = 0;
  for (const float least : {0.995F, kSameNormal, -2.0F}) {
    for (Index row = 0; row < rows; ++row) {
      if ((filled >> row & 1U) != 0 || (patches[row].on_face == kIdle && least > 0)) continue;
      Index best = kNoIndex;
      float to_beat = least;
      for (Index i = 0; i < pair.size(); ++i) {
        const float cosine = dot(pair.patch(i).normal, patches[row].normal) - 4 * static_cast<float>(taken >> i & 1U);
        best = cosine > to_beat ? i : best;
        to_beat = max(cosine, to_beat);
      }
      if (best == kNoIndex) continue;
      patches[row] = pair.patch(best);
      filled |= 1U << row;
      taken |= 1U << best;
    }
  }
  return filled;
}

// `motion` is that of the coming substep. Returns how many rows there are.
SCREE_OUT_OF_LINE Index renew_patches(const Collisions& found, Index first, const PlacedPair& placed,
                                      const PairMotion& motion) {
  Index rows = 1;
  while (rows < patches_for(placed.a.shape.kind, placed.b.shape.kind) && found.point_count[first + rows] > 0) ++rows;
  const float stale = stale_way(placed.a.shape, placed.b.shape);
  const bool is_fast = motion.way > 4 * stale;
  SolidPair pair(placed, rows, is_fast ? stale : max(stale, motion.way) * 1.25F, 16 * max(stale, motion.way));
  Manifold* patches = found.manifolds.writable(found.manifold_index[first], rows);
  for (Index row = 0; row < rows; ++row) {
    if (patches[row].on_face != kIdle) pair.prefer(patches[row].normal);
  }
  is_fast ? pair.sweep(motion) : pair.collide();

  const Index filled = hand_out(pair, patches, rows);
  for (Index row = 0; row < rows; ++row) {
    if ((filled >> row & 1U) == 0) patches[row].on_face = kIdle;
    patches[row].dip = max(stale, pair.clearance() - 0.5F * stale);
  }
  return rows;
}

// Over the tracked rows.
template <Index kTile>
struct RenewPatches : Tracking<kTile> {
  static constexpr Weight kWeight = Weight::kMiddling;

  Collisions found;
  Span<const Index> pair_of_row;
  Index done;  // substeps

  SCREE_HD void operator()(Index place) const {
    const TrackedRow& own = *this->tracked.readable(place, 1);
    const Index pair = pair_of_row[own.row];
    if (own.role == kNoPatch || found.pieces[pair].patch() != kNewPatch) return;
    const Sides sides = this->solver.rows.sides[own.row];
    const Twist a = this->velocity_of(sides.a);
    const Twist b = this->velocity_of(sides.b);
    const RowMotion motion = this->motion_of(own, a, b);
    const float h = this->world.params.readable(0, 1)->substep;
    if (!(own.moved + motion.most() > own.clearance)) return;
    renew_patches(found, pair, this->placed(sides, this->poses_of(own.row, done), found.pieces[pair]),
                  {motion.travel, a.angular.xyz() * h, b.angular.xyz() * h, motion.most()});
  }
};

}  // namespace scree::kernels
