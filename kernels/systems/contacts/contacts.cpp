#include <algorithm>

#include "kernels/core/device/target.h"
#include "kernels/solve/passes.h"
#include "kernels/solve/system.h"
#include "kernels/systems/contacts/commit_contacts.h"
#include "kernels/systems/contacts/fast_bodies.h"
#include "kernels/systems/contacts/prepare.h"
#include "kernels/systems/contacts/sparse/sparse_solver.h"
#include "kernels/systems/contacts/warm_start.h"

// Warm-started, mass-split Jacobi impulses in substeps. The other systems act between its passes.
namespace scree::kernels {
namespace {

class ContactsSystem final : public System<Target> {
 public:
  using System::System;

  void reserve() override {
    if (step_.layout().has_penalty()) return;
    sparse_.ask_for(step_.scratch, step_.capacity, round_up(step_.capacity.rows(kTile), kTile));
    step_.scratch.ask(Lifetime{Stage::kSolve}, step_.layout().continuous ? step_.layout().bodies : 0, walls_);
  }

  void prepare() override {
    if (step_.layout().has_penalty()) return;
    const Passes passes(step_);
    if (view_.has_own_mixtures()) device_.for_each(passes.rows(), LookUpMixtures<kTile>{view_, step_.graph, solver_});
    together(device_, passes.over_rows(PrepareRows<kTile>{view_, step_.found, step_.graph, solver_}),
             Then{PlanClearing{view_.counters, solver_.correction.size() > 0 ? 1U : 0U}});
    if (solver_.has_effects())
      device_.for_each(passes.rows(), PrepareEffects<kTile>{view_, step_.found, step_.graph, solver_});
  }

  void solve() override {
    const Layout& layout = step_.layout();
    if (layout.has_penalty()) return;
    warm_start();
    step_.each(&System::begin_solve);
    const SparseWork<kTile> sparse = sparse_.work(solver_, step_.clusters, step_.mechanisms, step_.phases);
    sparse_.begin(sparse, step_.found, step_.graph);
    if (!takes_substeps_in_one_block()) {
      for (Index done = 0; done < layout.substeps; ++done) substep(sparse, done);
    }
    step_.each(&System::end_solve);
    sparse_.finish(sparse);
    if (layout.continuous) set_back_fast_bodies(device_, view_, solver_, step_.found, layout, walls_);
    clear_starting_overlap();
    sparse_.report(sparse);
    step_.each(&System::correct_positions);
  }

  void commit() override {
    if (step_.layout().has_penalty()) return;
    together(device_, Passes(step_).over_rows(CommitContacts<kTile>{view_, step_.found, solver_, step_.graph}));
  }

 private:
  void warm_start() const {
    const Passes passes(step_);
    together(device_, passes.prepare_bodies(), passes.over_rows(WarmStart<kTile>{solver_}));
    passes.over_bodies(UpdateVelocities<kTile>{solver_});
    step_.each(&System::lend_masses);
    together(device_, passes.over_rows(SplitMasses<kTile>{solver_}),
             Each{passes.bodies(), Clear<Twist>{solver_.drift}});
  }

  [[nodiscard]] bool takes_substeps_in_one_block() const {
    const Passes passes(step_);
    return !sparse_.any() && std::ranges::none_of(step_.systems, &System::acts_in_substeps) &&
           passes.loops_in_one_block(
               SubstepsInOneBlock<kTile>{solver_, passes.rows(), passes.bodies(), step_.layout().substeps});
  }

  void substep(const SparseWork<kTile>& sparse, Index done) const {
    const Passes passes(step_);
    const bool moves_particles = !step_.layout().integrates_particles();
    step_.each(&System::begin_substep, done);
    sparse_.carry_burdens(sparse, done);
    sparse_.track(sparse, step_.found, step_.graph.pair, done);
    step_.each(&System::offer_links, done);
    sparse_.solve_impacts(sparse, done);
    step_.each(&System::apply_forces);
    together(device_, passes.apply_loads(!moves_particles));

    step_.each(&System::solve_pass, done, kBeforePasses);
    together(device_, passes.over_rows(SolveContacts<kTile, true>{solver_, done == 0}));
    passes.over_bodies(UpdateVelocities<kTile>{solver_});
    step_.each(&System::solve_pass, done, kBetweenPasses);
    together(device_, passes.over_rows(SolveContacts<kTile, false>{solver_, done == 0}));
    passes.sum_chunks(solver_.slots);
    sparse_.solve_burdens(sparse, done);
    step_.each(&System::solve_pass, done, kAfterPasses);
    const bool last = done + 1 == step_.layout().substeps;
    device_.for_each_lane(passes.bodies(), OverBodies<Integrate<kTile>>{{solver_, last, moves_particles}});
  }

  void clear_starting_overlap() const {
    if (solver_.correction.size() == 0) return;
    const Passes some(step_, kInitialPenetrationRows, kInitialPenetrationBodies, kInitialPenetrationChunks);
    when(device_, some.rows().live, [&] {
      device_.for_each(some.bodies(), Clear<Twist>{solver_.correction});
      for (Index pass = 0; pass < kClearingPasses; ++pass) {
        together(device_, some.over_thread_partitions(RowByRow<ClearOverlap<kTile>>{{view_, solver_}}));
        some.over_bodies(ApplyImpulses<kTile>{solver_, solver_.correction});
      }
    });
  }

  const SolverView<kTile>& solver_ = step_.solver;
  SparseSolver<Target> sparse_{device_, world_};
  Span<Index> walls_;
};

}  // namespace

std::unique_ptr<System<Target>> make_contacts(Step<Target>& step) { return std::make_unique<ContactsSystem>(step); }

}  // namespace scree::kernels
