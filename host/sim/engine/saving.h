#pragma once

#include <algorithm>

#include "host/sim/engine/roster.h"
#include "host/sim/engine/saved_state.h"

// A world's state off a device and back onto one. `counters` is the host's copy.
namespace scree {

// What a saved state must fit: a world of its scene that has not stepped yet, fitted to the added bodies.
struct FreshWorld {
  RosterImage roster;
  std::vector<kernels::Shape> shapes;
  std::size_t surfaces = 0;
  std::size_t flow_counts = 0;
  bool any_effects = false;
  BodyImage spare;  // one body, to show which arrays the world has
  kernels::Index scene_ids = 0;
  kernels::Index next_id = 0;
};

// Gives the packer the surfaces of the added bodies, whose ranges are valid. Returns the next id.
kernels::Index restore_surfaces(const SavedState& state, RosterKeeper& keeper);

// Throws InputError unless every index in the state is one that kernels may follow.
RosterImage restored_roster(const SavedState& state, const FreshWorld& fresh);

template <class Device>
SavedState save_state(const Device& device, const kernels::WorldBuffers<Device>& world,
                      const std::vector<kernels::Index>& counters) {
  RosterImage roster = download_roster(device, world, counters);
  SavedState state{
      .step = std::uint64_t{counters[kernels::kStepHigh]} << 32U | counters[kernels::kStepLow],
      .bodies = std::move(roster.bodies),
      // This drops the gaps between the contacts' records, which differ from device to device and hold anything.
      .last_step =
          refitted({std::move(roster.cache), world.cache.points.read(device, counters[kernels::kCachedPoints])},
                   world.layout, world.layout),
      .dormant = {std::move(roster.dormant), world.dormant.points.read(device, counters[kernels::kDormantPoints])},
      .prepared = {},
      .flow_counts = world.flow_counts.read(device, world.flow_counts.size()),
      .islands_disturbed = counters[kernels::kWakeBodies] != 0,
      .new_sleepers = counters[kernels::kNewSleepers] != 0,
      .stale_roster = counters[kernels::kStaleRoster] != 0};
  for (const kernels::EmitterGate& gate : roster.emitters) state.prepared.push_back(gate.prepared);
  return state;
}

template <class Device>
void restore_state(Device& device, kernels::WorldBuffers<Device>& world, std::vector<kernels::Index>& counters,
                   const SavedState& state, RosterKeeper& keeper, kernels::Index next_id) {
  if (!state.bodies.load.empty()) keeper.packer().begin_loads();
  BodyImage spare;
  keeper.packer().add_spare(0, spare);
  const RosterImage roster = restored_roster(
      state, {download_roster(device, world, counters), world.shapes.table.read(device, world.shapes.table.size()),
              world.surfaces.size(), world.flow_counts.size(), world.layout.any_surface_effects, spare,
              keeper.next_id(), next_id});
  const std::vector<kernels::Index>& ids = state.bodies.id;
  keeper.set_spares(next_id, static_cast<kernels::Index>(ids.end() - std::ranges::lower_bound(ids, next_id)));
  world.cache.contacts.grow(device, roster.cache.size());
  world.dormant.contacts.grow(device, roster.dormant.size());
  install_roster(device, world, counters, roster);
  world.cache.points.assign(device, state.last_step.points);
  world.dormant.points.assign(device, state.dormant.points);
  world.flow_counts.write(device, state.flow_counts.data(), state.flow_counts.size());

  const auto bodies_with = [&](kernels::Index flag) {
    return static_cast<kernels::Index>(
        std::ranges::count_if(state.bodies.traits, [flag](const kernels::BodyTraits& body) { return body.has(flag); }));
  };
  counters[kernels::kStepLow] = static_cast<kernels::Index>(state.step);
  counters[kernels::kStepHigh] = static_cast<kernels::Index>(state.step >> 32U);
  counters[kernels::kCachedPoints] = size_of(state.last_step.points);
  counters[kernels::kDormantPoints] = size_of(state.dormant.points);
  counters[kernels::kSleepers] = bodies_with(kernels::kAsleep);
  counters[kernels::kGoneBodies] = bodies_with(kernels::kGone);
  counters[kernels::kWakeBodies] = state.islands_disturbed ? world.layout.bodies : 0;
  counters[kernels::kAnyLoad] = state.bodies.load.empty() ? 0 : 1;
  counters[kernels::kNewSleepers] = state.new_sleepers ? 1 : 0;
  counters[kernels::kStaleRoster] = state.stale_roster ? 1 : 0;
}

}  // namespace scree
