#pragma once

#include "kernels/collide/patches.h"
#include "kernels/collide/solid/solid_pair.h"

namespace scree::kernels {

// Over the pairs with a mesh. A solid's come as a run, and the first does the work for all.
//
// A pair that will move further in the step than its patches last is *hurried*. It gets rows to spare, each with room
// for four points, and is collided again between the substeps.
struct CollideSolids {
  static constexpr Weight kWeight = Weight::kMiddling;

  PairWork work;

  SCREE_HD void operator()(Index i) const {
    const WorldView& world = work.world;
    const Collisions& found = work.found;
    const Index place = work.place_of(PairClass::kTriangle, i);
    const Index first = work.by_class[place];
    const Pieces pieces = found.pieces[first];
    if (pieces.patch() != kNewPatch) return;
    const Sides sides = found.sides[first];
    const PlacedPair placed = place_pair<false>(world, sides, pieces);
    const Index room = patches_for(placed.a.shape.kind, placed.b.shape.kind);
    const float stale = stale_way(placed.a.shape, placed.b.shape);
    const float far = placed.reach.at_most();
    const float way = far - placed.reach.skin();
    // A motor may set a link going at any moment.
    const bool is_hurried = way > stale || world.links.has(sides.a) || world.links.has(sides.b);

    SolidPair pair(placed, room, placed.reach.skin() + min(way, stale), far);
    const ContactKey key = found.key(world, first);
    for (Index old = world.find_old_contact(key); old != kNoIndex; old = world.if_it_has(key, old + 1)) {
      if (world.old_contact(old)->impulse != Vec3(0)) pair.prefer(world.old_contact(old)->normal);
    }
    pair.collide();
    for (Index j = 0; j < room; ++j) found.put(first + j, place + j, j < pair.size() ? pair.patch(j) : Manifold{});
    find_forerunners(work, first, first + room);

    const bool may_meet = is_hurried && pair.clearance() < far;
    const Index rows = may_meet ? min(pair.size() + (way > 4 * stale ? 4 : 1), room) : pair.size();
    for (Index j = 0; j < rows; ++j) {
      Manifold patch = j < pair.size() ? pair.patch(j) : pair.idle_patch(2 * far);
      for (; is_hurried && patch.count < kMaxPoints; ++patch.count)
        patch.points[patch.count] = {0, 0, patch.points[0].separation + 2 * far};
      patch.dip = max(stale, pair.clearance() - 0.5F * stale);
      found.put(first + j, place + j, patch);
      if (is_hurried) found.drift.set(first + j, float{kHuge});
    }
  }
};

}  // namespace scree::kernels
