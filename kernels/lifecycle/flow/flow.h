#pragma once

#include "kernels/core/state/waking.h"
#include "kernels/lifecycle/trail.h"
#include "kernels/space/reach.h"

// Emitters and sinks. The host keeps a stock of each emitter's bodies waiting. One that is due goes through collision
// detection at a random place, as a body on trial, and is born at the end of the step if nothing came near it.
namespace scree::kernels {

struct Gates {
  Span<const EmitterGate> emitters;
  Span<const SinkGate> sinks;
  Span<const SinkNode> sink_tree;
  Span<Index> counts;

  [[nodiscard]] SCREE_INLINE Index emitter_of(Index id) const {
    return partition_point(0, static_cast<Index>(emitters.size()), [&](Index i) {
      const EmitterGate* emitter = emitters.readable(i, 1);
      return emitter->first_id + emitter->count <= id;
    });
  }

  // The first that holds the body's centre, or that it has crossed in this step; else kNoIndex.
  [[nodiscard]] SCREE_INLINE Index sink_that_takes(const WorldView& world, Index body) const {
    const Places own = world.params_of(world.world_of(body)).sinks;
    const Index end = own.end_within(sinks.size());
    if (own.first >= end) return kNoIndex;
    Index found = kNoIndex;
    for (Index at = 2 * own.first;; ++at) {
      at = next_leaf(world, body, at, 2 * end - 1, found);
      if (at >= 2 * end - 1) break;
      const Index index = sink_tree.readable(at, 1)->sink;
      const SinkGate sink = sinks[index];
      const std::uint64_t age = world.age_of(world.world_of(body));
      const Vec3 centre = world.bodies.position[body].xyz();
      const auto crosses = [&](Vec3 from, Vec3 to) { return sink.region.meets(centre + from, to - from); };
      if (sink.region.holds(centre) || (age > sink.first_step && Trail::of(world, body).any_segment(crosses)))
        found = index;
    }
    return found;
  }

 private:
  // From `at` on, of a sink that is open, near the body's trail, and before `found`; else `end`.
  [[nodiscard]] SCREE_OUT_OF_LINE Index next_leaf(const WorldView& world, Index body, Index at, Index end,
                                                  Index found) const {
    const std::uint64_t age = world.age_of(world.world_of(body));
    const Vec3 centre = world.bodies.position[body].xyz();
    const Trail trail = Trail::of(world, body);
    const Aabb way = paths(trail.bend, trail.start);
    const float margin = kSinkRounding * largest(way.high - way.low);
    const Aabb swept{centre + (way.low - margin), centre + (way.high + margin)};
    while (at < end) {
      const SinkNode node = sink_tree[at];
      const bool near = node.sink < found && node.first_step <= age && overlap(swept, {node.low, node.high});
      if (near && node.end == at + 1) break;
      at = near ? at + 1 : node.end;
    }
    return at;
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
    const Index sink = gates.sink_that_takes(world, body);
    if (sink == kNoIndex) return;
    if (traits.has(kAsleep)) {
      disturb(world, body);
      world.counters.atomic_add(kSleepers, kNoIndex);
    }
    bodies.traits.set(body, traits.changed(kGone, kActive | kAsleep));
    gates.counts.atomic_add(gates.emitters.size() + sink, 1);
    world.counters.atomic_add(kGoneBodies, 1);
  }
};

}  // namespace scree::kernels
