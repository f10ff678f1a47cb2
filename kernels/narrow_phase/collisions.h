#pragma once

#include "kernels/narrow_phase/collide.h"

namespace scree::kernels {

// What the narrow phase found, for each pair.
struct Collisions {
  Span<Sides> sides;
  Span<Index> point_count;
  Span<Index> manifold_index;  // kNoIndex for two spheres
  Span<Manifold> manifolds;
  // These two are empty in a world without compounds and meshes.
  Span<const Pieces> pieces;
  Span<Index> forerunner;  // of a patch on a mesh: the old contact that it carries on, or kNoIndex

  SCREE_INLINE void put(Index pair, Index place, const Manifold& manifold) const {
    point_count.set(pair, manifold.count);
    if (manifold.count == 0) return;
    manifold_index.set(pair, place);
    if (place != kNoIndex) manifolds.set(place, manifold);
  }

  [[nodiscard]] SCREE_INLINE Pieces pieces_of(Index pair) const { return pieces.size() > 0 ? pieces[pair] : Pieces{}; }

  [[nodiscard]] SCREE_INLINE Manifold manifold(const WorldView& world, Index pair) const {
    const Index place = manifold_index[pair];
    return place == kNoIndex ? collide_spheres(world, sides[pair]) : manifolds[place];
  }

  [[nodiscard]] SCREE_INLINE bool is_on_mesh(const WorldView& world, Index pair) const {
    return pieces_of(pair).b != kNoIndex && world.shape_of(sides[pair].b).kind == ShapeKind::kMesh;
  }

  [[nodiscard]] SCREE_INLINE ContactKey key(const WorldView& world, Index pair) const {
    return contact_key(sides[pair], pieces_of(pair), is_on_mesh(world, pair));
  }

  // `first` is the one that the pair carries on, if it has one.
  [[nodiscard]] SCREE_INLINE OldContacts old_contacts(const WorldView& world, Index pair) const {
    OldContacts old = world.old_contacts(key(world, pair));
    if (is_on_mesh(world, pair)) old.first = forerunner[pair];
    return old;
  }
};

// What the kernels of the narrow phase work on. A place is a position in by_class.
struct PairWork {
  WorldView world;
  Collisions found;
  Span<const Index> by_class;
  // Queues of places, in no fixed order.
  Span<Index> deep;
  Span<Index> turning;

  [[nodiscard]] SCREE_INLINE Index place_of(PairClass kind, Index i) const {
    return world.counters[kClassStart + static_cast<Index>(kind)] + i;
  }
};

}  // namespace scree::kernels
