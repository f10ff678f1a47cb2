#pragma once

#include "kernels/systems/contacts/core_sweep.h"
#include "kernels/systems/contacts/crushes.h"

namespace scree::kernels {

// After the substeps.
template <class Device>
void set_back_fast_bodies(Device& device, const WorldView& world, const SolverView<Device::kTile>& solver,
                          const Collisions& found, const Layout& layout, Span<Index> walls) {
  constexpr Index kTile = Device::kTile;
  constexpr Index kPasses = 4;  // each reaches one body further back
  const auto rows = [&](Counter counter) { return count_of(world.counters, counter, solver.rows.sides.size()); };
  device.for_each(world.body_count(), FindFastBodies<kTile>{world, solver, walls});
  const auto sweep_cores = [&](bool first) {
    const Count pairs = count_of(world.counters, first ? kFastPairs : kCrushPairs, found.sides.size());
    layout.any_corners() ? device.for_each(pairs, SweepCores<kTile, true>{world, solver, found, walls, first})
                         : device.for_each(pairs, SweepCores<kTile, false>{world, solver, found, walls, first});
  };
  const auto shorten = [&] {
    device.for_each(world.body_count(kCrushBodies), ShortenDrifts<kTile>{world, solver, walls});
  };
  sweep_cores(true);
  device.for_each_lane(rows(kFastRows), OverRows<FindCrushes<kTile>>{{world, solver, true}});
  when(device, world.body_count(kCrushBodies).live, [&] {
    for (Index pass = 0; pass < kPasses; ++pass) {
      if (pass > 0) device.for_each_lane(rows(kCrushRows), OverRows<FindCrushes<kTile>>{{world, solver, false}});
      shorten();
    }
    // What has been set back may lie behind a moving wall, or have been carried to a static one.
    sweep_cores(false);
    shorten();
  });
}

}  // namespace scree::kernels
