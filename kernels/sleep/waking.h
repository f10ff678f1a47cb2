#pragma once

#include "kernels/narrow_phase/collisions.h"

namespace scree::kernels {

// The body's island wakes as the next step, or the next try of this one, begins.
SCREE_INLINE void disturb(const WorldView& world, Index sleeper) {
  world.bodies.disturbed.atomic_max(world.bodies.island[sleeper], 1);
  world.counters.atomic_max(kWakeBodies, world.counters[kBodies]);
}

// For a body that has been pushed or changed from outside. It must then be still for as long again before it sleeps.
SCREE_INLINE void rouse(const WorldView& world, Index body) {
  const Bodies& bodies = world.bodies;
  if (bodies.traits[body].has(kAsleep)) disturb(world, body);
  if (bodies.rest.size() > 0) bodies.rest.set(body, {bodies.position[body].xyz(), 0, bodies.orientation[body]});
}

struct WakeIslands {
  WorldView world;

  SCREE_HD void operator()(Index body) const {
    const Bodies& bodies = world.bodies;
    const BodyTraits traits = bodies.traits[body];
    if (!traits.has(kAsleep) || bodies.disturbed[bodies.island[body]] == 0) return;
    bodies.traits.set(body, traits.changed(kActive | kJustWoken, kAsleep));
    world.counters.atomic_add(kSleepers, kNoIndex);
  }
};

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
      const Index barred = a.has(kOnTrial) && (!b.has(kOnTrial) || sides.a > sides.b) ? sides.a : sides.b;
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
    if (counters[kWakeBodies] != 0) counters.set(kHalt, kRedo);
  }
};

}  // namespace scree::kernels
