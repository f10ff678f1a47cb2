#pragma once

#include "kernels/core/state/world.h"

// Pairs are found once a step, and an elastic blow can pass its whole speed along a chain of resting bodies in that
// time. So every body's skin grows by what the fastest one travels, up to half the smallest radius.
namespace scree::kernels {

struct FindTopSpeed {
  WorldView world;

  SCREE_HD void operator()(Index body) const {
    const BodyTraits traits = world.bodies.traits[body];
    if (!traits.has(kMovingBody)) return;
    const Twist velocity = world.bodies.velocity[body];
    const float speed =
        length(velocity.linear.xyz()) + length(velocity.angular.xyz()) * world.shape_of(body).swing_radius();
    world.world_counts.atomic_max(traits.world * kWorldCounts + kWorldTopSpeed, bit_cast<Index>(min(speed, kHuge)));
  }
};

struct SetMargin {
  WorldView world;

  SCREE_HD void operator()(Index i) const {
    const auto top_speed = bit_cast<float>(world.world_counts[i * kWorldCounts + kWorldTopSpeed]);
    const float most = world.params_of(i).most_margin;
    world.world_params.writable(i, 1)->margin = min(top_speed * world.params.readable(0, 1)->dt, most);
  }
};

}  // namespace scree::kernels
