#pragma once

#include "kernels/drive/loads.h"
#include "kernels/solver/body_passes.h"
#include "kernels/solver/commit_bodies.h"
#include "kernels/solver/commit_contacts.h"
#include "kernels/solver/graph_builder.h"
#include "kernels/solver/prepare.h"
#include "kernels/solver/warm_start.h"

namespace scree::kernels {

// Gives the passes that clear starting overlap their counts.
struct PlanClearing {
  Counters counters;
  Index has_nudges;

  SCREE_HD void operator()() const {
    require(counters, kAnyDebt, counters[kAnyDebt], has_nudges);
    if (counters[kAnyDebt] == 0) return;
    counters.set(kDebtRows, counters[kRows]);
    counters.set(kDebtBodies, counters[kPaddedBodies]);
    counters.set(kDebtChunks, counters[kChunks]);
  }
};

// All the substeps of a small world that has nothing else between its passes.
template <Index kTile>
struct SubstepsInOneBlock {
  SolverView<kTile> solver;
  Count rows;
  Count bodies;
  Index substeps;

  template <class Block>
  SCREE_DEVICE void operator()(Block block) const {
    for (Index done = 0; done < substeps; ++done) {
      block.for_each_lane(rows, OverRows<SolveContacts<kTile, true>>{{solver, done == 0}});
      block.for_each_lane(bodies, OverBodies<UpdateVelocities<kTile>>{{solver}});
      block.for_each_lane(rows, OverRows<SolveContacts<kTile, false>>{{solver, done == 0}});
      block.for_each_lane(bodies, OverBodies<Integrate<kTile>>{{solver, done + 1 == substeps, true}});
    }
  }
};

// Warm-started, mass-split Jacobi impulses in substeps.
template <class Device>
class Solver {
 public:
  static constexpr Index kTile = Device::kTile;
  using Slots = typename SolverView<kTile>::Slots;

  // The launches of one step.
  class Step {
   public:
    Step(Device& device, const Solver& buffers, const WorldView& world, const ContactGraph& graph)
        : device_(device),
          world_(world),
          graph_(graph),
          with_spares_(buffers.view(world, graph)),
          solver_(with_spares_),
          every_(counts(kRows, kPaddedBodies, kChunks)) {
      solver_.slots = solver_.slots.without_spares();
    }

    [[nodiscard]] const SolverView<kTile>& view() const { return solver_; }

    [[nodiscard]] Count row_count() const { return every_.rows; }
    [[nodiscard]] Count body_count() const { return every_.bodies; }

    template <class Pass>
    void over_bodies(const Pass& pass) const {
      over_bodies(every_, pass);
    }

    // A kernel on lanes that hands impulses to bodies.
    template <class Kernel>
    [[nodiscard]] EachLane<Kernel> over_strands(const Kernel& kernel) const {
      return over_strands(every_, kernel);
    }

    // Runs loop(block) in place of the substeps, if it can.
    template <class Loop>
    [[nodiscard]] bool loops_in_one_block(const Loop& loop) const {
      return every_.chunks.most == 0 && loaded_bodies().most == 0 &&
             in_one_block(device_, every_.bodies.most, every_.rows.most, loop);
    }

    void prepare_rows(const Collisions& found) const {
      together(device_, over_rows(PrepareRows<kTile>{world_, found, graph_, solver_}),
               Then{PlanClearing{world_.counters, solver_.nudge.size() > 0 ? 1U : 0U}});
      if (solver_.has_effects()) device_.for_each(every_.rows, PrepareEffects<kTile>{world_, found, graph_, solver_});
    }

    [[nodiscard]] EachLane<PrepareBodies<kTile>> prepare_bodies() const { return {every_.bodies, {world_, solver_}}; }

    // weigh() may change the masses that contacts are shown.
    template <class Weigh>
    void warm_start(Weigh weigh) const {
      together(device_, prepare_bodies(), over_rows(WarmStart<kTile>{with_spares_}));
      over_bodies(every_, UpdateVelocities<kTile>{with_spares_});
      weigh();
      together(device_, over_rows(SplitMasses<kTile>{solver_}), Each{every_.bodies, ClearTwists{solver_.drift}});
    }

    // It has no elements until there has been a load.
    [[nodiscard]] Each<ApplyLoads<kTile>> apply_loads(float substeps, bool is_penalty, bool skips_particles) const {
      return {loaded_bodies(), {world_, solver_, substeps, is_penalty, skips_particles}};
    }

    // between(the passes done) comes before, between and after the two passes, and may change the bodies' free motion.
    template <class Between>
    void substep(bool first, bool last, bool moves_particles, Between between) const {
      together(device_, apply_loads(1, false, !moves_particles));
      between(0);
      solve_contacts<true>(first);
      over_bodies(every_, UpdateVelocities<kTile>{solver_});
      between(1);
      solve_contacts<false>(first);
      sum_chunks(every_, solver_.slots);
      between(2);
      device_.for_each_lane(every_.bodies, OverBodies<Integrate<kTile>>{{solver_, last, moves_particles}});
    }

    void clear_starting_overlap() const {
      if (solver_.nudge.size() == 0) return;
      const Counts some = counts(kDebtRows, kDebtBodies, kDebtChunks);
      when(device_, some.rows.live, [&] {
        device_.for_each(some.bodies, ClearTwists{solver_.nudge});
        for (Index pass = 0; pass < kClearingPasses; ++pass) {
          together(device_, over_strands(some, RowByRow<ClearOverlap<kTile>>{{world_, solver_}}));
          over_bodies(some, ApplyImpulses<kTile>{solver_, solver_.nudge});
        }
      });
    }

    // `others` are more parts of the commit's launch.
    template <class... Others>
    void commit_bodies(bool notes_escapes, const Others&... others) const {
      together(device_, EachLane{every_.bodies, OverBodies<FinishBodies<kTile>>{{world_, solver_, notes_escapes}}},
               Then{AcceptStep{world_.counters}});
      together(device_, Each{world_.body_count(), CommitBodies<kTile>{world_, solver_}}, others...);
      device_.for_each(loaded_bodies(), ClearTwists{world_.bodies.load});
    }

    void commit_contacts(const Collisions& found) const {
      together(device_, over_rows(CommitContacts<kTile>{world_, found, solver_, graph_}));
    }

   private:
    struct Counts {
      Count rows;
      Count bodies;
      Count chunks;
    };

    [[nodiscard]] Counts counts(Counter rows, Counter bodies, Counter chunks) const {
      return {count_of(world_.counters, rows, solver_.rows.sides.size()),
              count_of(world_.counters, bodies, solver_.motion.size()),
              count_of(world_.counters, chunks, graph_.chunks.size())};
    }

    [[nodiscard]] Count loaded_bodies() const {
      return count_of(world_.counters, kLoadedBodies, world_.bodies.load.size());
    }

    template <class Kernel>
    [[nodiscard]] EachLane<Kernel> over_strands(const Counts& counts, const Kernel& kernel) const {
      const Strands& strands = graph_.strands;
      return {{counts.rows.live, counts.rows.most, strands.first_rows.data(), strands.count > 0 ? kBins : 0}, kernel};
    }

    template <class Pass>
    [[nodiscard]] EachLane<OverRows<Pass>> over_rows(const Pass& pass) const {
      return over_strands(OverRows<Pass>{pass});
    }

    template <bool kFirst>
    void solve_contacts(bool opening) const {
      if constexpr (requires { device_.switches(); }) {
        if (device_.switches().wide_passes)
          return together(device_, over_rows(SolveContacts<kTile, kFirst, false>{solver_, opening}));
      }
      together(device_, over_rows(SolveContacts<kTile, kFirst>{solver_, opening}));
    }

    // It is recorded only once some body has needed it.
    void sum_chunks(const Counts& counts, const Slots& slots) const {
      if (counts.chunks.most > 0) device_.for_each(counts.chunks, SumChunks<Slots>{graph_.chunks, slots});
    }

    template <class Pass>
    void over_bodies(const Counts& counts, const Pass& pass) const {
      sum_chunks(counts, pass.solver.slots);
      device_.for_each_lane(counts.bodies, OverBodies<Pass>{pass});
    }

    Device& device_;
    WorldView world_;
    ContactGraph graph_;
    SolverView<kTile> with_spares_;  // for the passes that count contacts or their loads
    SolverView<kTile> solver_;
    Counts every_;
  };

  void ask_for(Scratch<Device>& scratch, const Layout& layout, const Capacity& capacity, Index strands) {
    constexpr Lifetime kUntilCommitted{Period::kLink, Period::kSolve};
    constexpr Lifetime kSolve{Period::kSolve};
    const std::size_t bodies = round_up(layout.bodies, kTile);
    const std::size_t rows = round_up(ContactGraphBuilder<Device>::most_rows(capacity), kTile);
    scratch.ask(kUntilCommitted, std::size_t{capacity.row_lines} * kTile, own_.rows.pool);
    scratch.ask(kUntilCommitted, layout.any_surface_effects ? rows * EffectFields::kCount : 0, own_.effect_pool);
    scratch.ask(kSolve, capacity.chunks, own_.slots.chunk_sums);
    if constexpr (kSavesBytes<kTile>) {
      scratch.ask(kSolve, rows, own_.slots.linear, own_.slots.spares);
      scratch.ask(kSolve, 2 * rows, own_.slots.angular);
      scratch.ask(kSolve, bodies, own_.masses);
    } else {
      scratch.ask(kSolve, capacity.slots, own_.slots.impulses);
      scratch.ask(kSolve, strands > 0 ? bodies : 0, own_.slots.sums);
    }
    own_.adds_early = layout.any_restitution || layout.any_burden || capacity.tracked_rows + capacity.blow_rows > 0;
    own_.body_fields = BodyFields::count(layout.any_uneven, layout.has_penalty());
    scratch.ask(kSolve, bodies * own_.body_fields, own_.body_pool);
    scratch.ask(kSolve, bodies, own_.motion, own_.drift);
    scratch.ask(kSolve, capacity.nudges > 0 ? bodies : 0, own_.nudge);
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
