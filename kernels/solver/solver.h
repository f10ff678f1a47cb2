#pragma once

#include "kernels/solver/body_passes.h"
#include "kernels/solver/commit.h"
#include "kernels/solver/impacts.h"
#include "kernels/solver/prepare_bodies.h"
#include "kernels/solver/warm_start.h"

namespace scree::kernels {

// Gives the passes that most steps skip their counts.
struct PlanRarePasses {
  Counters counters;

  SCREE_HD void operator()() const {
    if (counters[kAnyDebt] != 0) enable(kDebtRows);
    if (counters[kAnyImpact] != 0) enable(kImpactRows);
  }

 private:
  SCREE_INLINE void enable(Index first) const {
    counters.set(first, counters[kRows]);
    counters.set(first + 1, counters[kPaddedBodies]);
    counters.set(first + 2, counters[kChunks]);
  }
};

// Warm-started, mass-split Jacobi impulses in substeps.
template <class Device>
class Solver {
 public:
  static constexpr Index kTile = Device::kTile;

  // The launches of one step.
  class Step {
   public:
    Step(Device& device, const Solver& buffers, const WorldView& world, const ContactGraph& graph)
        : device_(device),
          world_(world),
          graph_(graph),
          solver_{world.params,
                  {world.counters, buffers.row_pool_.span(), buffers.links_.span()},
                  buffers.slots_.span(),
                  graph.slots,
                  buffers.body_pool_.span(),
                  buffers.motion_.span(),
                  buffers.drift_.span(),
                  buffers.mass_.span(),
                  buffers.nudge_.span(),
                  buffers.moving_groups_.span(),
                  buffers.effect_pool_.span()},
          every_(counts(kRows, kPaddedBodies, kChunks)) {}

    [[nodiscard]] const SolverView<kTile>& view() const { return solver_; }

    [[nodiscard]] Count row_count() const { return every_.rows; }

    template <class Pass>
    void over_bodies(const Pass& pass) const {
      over_bodies(every_, pass);
    }

    void prepare_bodies() const { device_.for_each(every_.bodies, PrepareBodies<kTile>{world_, solver_}); }

    void prepare_contacts(const Collisions& found) const {
      device_.for_each(every_.rows, PrepareRows<kTile>{world_, found, graph_, solver_});
      device_.once(PlanRarePasses{world_.counters});
      over_rows(WarmStart<kTile>{solver_});
      over_bodies(every_, UpdateVelocities<kTile>{solver_});
      over_rows(SplitMasses<kTile>{solver_});
    }

    void substep(bool last, bool moves_particles) const {
      over_rows(SolveContacts<kTile, true>{solver_});
      over_bodies(every_, UpdateVelocities<kTile>{solver_});
      over_rows(SolveContacts<kTile, false>{solver_});
      over_bodies(every_, Integrate<kTile>{solver_, last, moves_particles});
    }

    void bounce() const {
      const Counts some = counts(kImpactRows, kImpactBodies, kImpactChunks);
      device_.for_each(some.rows, SolveImpacts<kTile, true>{world_, solver_});
      over_bodies(some, ApplyImpulses<kTile>{solver_, solver_.motion});
      device_.for_each(some.rows, SolveImpacts<kTile, false>{world_, solver_});
      over_bodies(some, ApplyImpulses<kTile>{solver_, solver_.motion});
    }

    void clear_starting_overlap() const {
      const Counts some = counts(kDebtRows, kDebtBodies, kDebtChunks);
      device_.for_each(some.bodies, ClearNudges{solver_.nudge});
      for (Index pass = 0; pass < kClearingPasses; ++pass) {
        device_.for_each(some.rows, ClearOverlap<kTile>{world_, solver_});
        over_bodies(some, ApplyImpulses<kTile>{solver_, solver_.nudge});
      }
    }

    void commit_bodies() const {
      const Count bodies = world_.body_count();
      device_.for_each(bodies, InspectBodies<kTile>{world_, solver_});
      device_.once(AcceptStep{world_.counters});
      device_.for_each(bodies, CommitBodies<kTile>{world_, solver_, graph_.first_as_low});
    }

    void commit_contacts(const Collisions& found) const {
      device_.for_each(every_.rows, CommitContacts<kTile>{world_, found, solver_, graph_});
    }

   private:
    struct Counts {
      Count rows;
      Count bodies;
      Count chunks;
    };

    [[nodiscard]] Counts counts(Counter rows, Counter bodies, Counter chunks) const {
      return {count_of(world_.counters, rows, solver_.rows.links.size()),
              count_of(world_.counters, bodies, solver_.motion.size()),
              count_of(world_.counters, chunks, graph_.chunks.size())};
    }

    template <class Pass>
    void over_rows(const Pass& pass) const {
      const Count by_bin{every_.rows.live, every_.rows.most, world_.counters.data() + kBinFirstRow + 1, kBins - 1};
      device_.for_each_lane(by_bin, OverRows<Pass>{pass});
    }

    // The chunk launch is recorded only once some body has needed it.
    template <class Pass>
    void over_bodies(const Counts& counts, const Pass& pass) const {
      if (counts.chunks.most > 0) device_.for_each(counts.chunks, SumChunks{graph_.chunks, solver_.slots});
      device_.for_each_lane(counts.bodies, OverBodies<Pass>{pass});
    }

    Device& device_;
    WorldView world_;
    ContactGraph graph_;
    SolverView<kTile> solver_;
    Counts every_;
  };

  void size_for_bodies(Device& device, Index bodies) {
    const Index padded = round_up(bodies, kTile);
    body_pool_.reset(device, std::size_t{padded} * BodyFields::kCount);
    reset_all(device, padded, motion_, drift_, mass_, nudge_);
    moving_groups_.reset(device, padded / kBodyGroup);
  }
  void size_for_contacts(Device& device, Index contacts, bool with_effects) {
    links_.reset(device, contacts + kBins * kTile);
    slots_.reset(device, 2 * std::size_t{contacts});
    if (with_effects) effect_pool_.reset(device, (links_.size() + kTile) * EffectFields::kCount);
  }
  void size_for_rows(Device& device, Index lines) { row_pool_.reset(device, std::size_t{lines} * kTile); }

 private:
  Buffer<float, Device> row_pool_;
  Buffer<RowLinks, Device> links_;
  Buffer<Twist, Device> slots_;
  Buffer<float, Device> body_pool_;
  Buffer<Twist, Device> motion_;
  Buffer<Twist, Device> drift_;
  Buffer<Twist, Device> mass_;
  Buffer<Twist, Device> nudge_;
  Buffer<Index, Device> moving_groups_;
  Buffer<float, Device> effect_pool_;
};

}  // namespace scree::kernels
