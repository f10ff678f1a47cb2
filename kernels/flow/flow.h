#pragma once

#include "kernels/flow/trail.h"
#include "kernels/sleep/waking.h"

// Emitters and sinks. The host keeps a stock of each emitter's bodies waiting. One that is due goes through collision
// detection at a random place, as a body on trial, and is born at the end of the step if nothing came near it.
namespace scree::kernels {

struct Gates {
  Span<const EmitterGate> emitters;
  Span<const SinkGate> sinks;
  Span<Index> counts;

  [[nodiscard]] SCREE_INLINE Index emitter_of(Index id) const {
    return partition_point(0, static_cast<Index>(emitters.size()), [&](Index i) {
      const EmitterGate* emitter = emitters.readable(i, 1);
      return emitter->first_id + emitter->count <= id;
    });
  }
};

// It depends on the step's number alone, so a step that is done again finds the same places.
struct PlaceTrials {
  WorldView world;
  Gates gates;

  SCREE_HD void operator()(Index body) const {
    const Bodies& bodies = world.bodies;
    const BodyTraits traits = bodies.traits[body];
    if (!traits.has(kWaiting)) return;
    const std::uint64_t step = world.age_of(traits.world);
    if (bodies.due[body] > step + 1) return;
    const Index which = gates.emitter_of(bodies.id[body]);
    const EmitterGate emitter = gates.emitters[which];
    const Index number = bodies.id[body] - emitter.first_id;
    if (number >= std::uint64_t{gates.counts[which]} + emitter.window) return;
    const std::uint64_t stream = mix_bits(mix_bits(mix_bits(emitter.seed + kGoldenGamma) + number) + step);
    set_centre(bodies, body, {emitter.region.draw(stream)});
    bodies.traits.set(body, traits.changed(kOnTrial, 0));
  }
};

// After the commit.
struct PassGates {
  WorldView world;
  Gates gates;

  SCREE_HD void operator()(Index body) const {
    const Bodies& bodies = world.bodies;
    const BodyTraits traits = bodies.traits[body];
    if (traits.has(kOnTrial) && world.held_back[body] == 0) {
      bodies.traits.set(body, traits.changed(kActive | kFreshBody, kWaiting | kOnTrial));
      gates.counts.atomic_add(gates.emitter_of(bodies.id[body]), 1);
    }
    if (!traits.has(kDynamicBody | kAsleep)) return;
    const Places own = world.terms_of(traits.world).sinks;
    for (Index i = own.first; i < own.end_within(gates.sinks.size()); ++i) {
      const SinkGate sink = gates.sinks[i];
      const std::uint64_t age = world.age_of(traits.world);
      if (age < sink.first_step) continue;
      const Vec3 centre = bodies.position[body].xyz();
      const auto crosses = [&](Vec3 from, Vec3 to) { return sink.region.meets(centre + from, to - from); };
      if (!sink.region.holds(centre) && !(age > sink.first_step && Trail::of(world, body).any_leg(crosses))) continue;
      if (traits.has(kAsleep)) {
        disturb(world, body);
        world.counters.atomic_add(kSleepers, kNoIndex);
      }
      bodies.traits.set(body, traits.changed(kGone, kActive | kAsleep));
      gates.counts.atomic_add(gates.emitters.size() + i, 1);
      world.counters.atomic_add(kGoneBodies, 1);
      return;
    }
  }
};

SCREE_INLINE bool is_worth_dropping(Index gone, Index bodies) { return gone >= max(bodies / 4, 16U); }

// These two ask the host to drop the bodies that are gone, or for more waiting ones. When it does so changes no result.
struct CheckGone {
  Counters counters;

  SCREE_HD void operator()() const {
    counters.set(kStaleRoster, is_worth_dropping(counters[kGoneBodies], counters[kBodies]) ? 1 : 0);
  }
};

struct CheckStock {
  Counters counters;
  Gates gates;

  SCREE_HD void operator()(Index i) const {
    const EmitterGate& emitter = *gates.emitters.readable(i, 1);
    const bool is_low = emitter.prepared < emitter.count && gates.counts[i] + emitter.window > emitter.prepared;
    if (is_low) counters.atomic_max(kStaleRoster, 1);
  }
};

}  // namespace scree::kernels
