#pragma once

#include "kernels/core/state/world.h"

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

}  // namespace scree::kernels
