#pragma once

#include "kernels/collide/collisions.h"
#include "kernels/core/state/waking.h"

namespace scree::kernels {

// Takes out the contacts that the solver must not see: those of bodies on trial, and those that wake a sleeper.
struct ScreenContacts {
  WorldView world;
  Collisions found;

  SCREE_HD void operator()(Index pair) const {
    if (found.point_count[pair] == 0) return;
    const Sides sides = found.sides[pair];
    const BodyTraits a = world.bodies.traits[sides.a];
    const BodyTraits b = world.bodies.traits[sides.b];
    if (a.has(kOnTrial) || b.has(kOnTrial)) {
      found.point_count.set(pair, 0);
      const Index barred =
          a.has(kOnTrial) && (!b.has(kOnTrial) || world.order.precedes(sides.b, sides.a)) ? sides.a : sides.b;
      world.held_back.atomic_max(barred, bit_cast<Index>(1.0F));
    } else if (a.has(kAsleep) || b.has(kAsleep)) {
      disturb(world, a.has(kAsleep) ? sides.a : sides.b);
    }
  }
};

// An island that is touched takes part in that very step.
struct RestartIfDisturbed {
  Counters counters;

  SCREE_HD void operator()() const {
    if (counters[kWakeBodies] != 0) counters.set(kStatus, kRedo);
  }
};

}  // namespace scree::kernels
