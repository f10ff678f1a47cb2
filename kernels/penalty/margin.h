#pragma once

#include "kernels/state/world.h"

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
    world.counters.atomic_max(kTopSpeed, bit_cast<Index>(min(speed, kHuge)));
  }
};

struct SetMargin {
  Counters counters;
  Span<StepParams> params;

  SCREE_HD void operator()() const {
    constexpr float kMostMargin = 1.0F / 6;  // of the finest cell, which is three radii
    StepParams next = params[0];
    next.margin = min(bit_cast<float>(counters[kTopSpeed]) * next.dt, kMostMargin * next.finest_cell);
    params.set(0, next);
  }
};

template <class Device>
void record_margin(Device& device, const WorldView& world, Span<StepParams> params) {
  device.for_each(world.body_count(), FindTopSpeed{world});
  device.once(SetMargin{world.counters, params});
}

}  // namespace scree::kernels
