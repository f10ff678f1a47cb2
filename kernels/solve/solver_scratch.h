#pragma once

#include "kernels/core/device/scratch.h"
#include "kernels/solve/solver_view.h"

namespace scree::kernels {

// The memory behind a SolverView.
template <class Device>
class SolverScratch {
 public:
  static constexpr Index kTile = Device::kTile;

  void ask_for(Scratch<Device>& scratch, const Layout& layout, const Capacity& capacity, Index thread_partitions) {
    constexpr Lifetime kUntilCommitted{Stage::kPrepare, Stage::kCommit};
    constexpr Lifetime kSolve{Stage::kSolve, Stage::kCommit};
    const std::size_t bodies = round_up(layout.bodies, kTile);
    const std::size_t rows = round_up(capacity.rows(kTile), kTile);
    scratch.ask(kUntilCommitted, std::size_t{capacity.row_lines} * kTile, own_.rows.pool);
    scratch.ask(kSolve, capacity.chunks, own_.slots.chunk_sums);
    if constexpr (kSavesBytes<kTile>) {
      scratch.ask(kSolve, 3 * rows, own_.slots.impulses);
    } else {
      scratch.ask(kSolve, capacity.slots, own_.slots.impulses);
      scratch.ask(kSolve, thread_partitions > 0 ? bodies : 0, own_.slots.sums);
    }
    if (layout.has_penalty()) return;
    if constexpr (kSavesBytes<kTile>) scratch.ask(kSolve, bodies, own_.masses);
    scratch.ask(kUntilCommitted, layout.any_surface_effects ? rows * EffectFields::kCount : 0, own_.effect_pool);
    own_.adds_early = layout.any_restitution || layout.any_burden || capacity.tracked_rows + capacity.blow_rows > 0;
    own_.body_fields = BodyFields::count(layout.any_uneven);
    scratch.ask(kSolve, bodies * own_.body_fields, own_.body_pool);
    scratch.ask(kSolve, bodies, own_.motion, own_.drift);
    scratch.ask(kSolve, capacity.corrections > 0 ? bodies : 0, own_.correction);
    scratch.ask(kSolve, bodies / kBodyGroup, own_.moving_groups);
  }

  [[nodiscard]] SolverView<kTile> view(const WorldView& world, const ContactGraph& graph) const {
    SolverView<kTile> solver = own_;
    solver.params = world.params;
    solver.rows = {world.counters, own_.rows.pool, graph.sides};
    solver.slots.first = graph.first_slot;
    solver.slots.contacts = graph.contacts;
    if constexpr (kSavesBytes<kTile>) {
      solver.slots.side_of_slot = graph.side_of_slot;
    } else {
      solver.slots.of_side = graph.slot_of_side;
      solver.masses = own_.drift;
    }
    return solver;
  }

 private:
  SolverView<kTile> own_;
};

}  // namespace scree::kernels
