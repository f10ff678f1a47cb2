#include "kernels/core/device/target.h"
#include "kernels/solve/passes.h"
#include "kernels/solve/system.h"
#include "kernels/systems/dem/beats.h"
#include "kernels/systems/dem/contact_records.h"
#include "kernels/systems/dem/margin.h"

// Contacts as forces, under the linear and Hertz models.
namespace scree::kernels {
namespace {

class DemSystem final : public System<Target> {
 public:
  using System::System;

  void begin() override {
    if (!layout_.has_penalty()) return;
    device_.for_each(view_.body_count(), FindTopSpeed{view_});
    device_.for_each(view_.world_count(), SetMargin{view_});
  }

  void prepare() override {
    if (!layout_.has_penalty()) return;
    device_.for_each(Passes(step_).rows(),
                     PreparePenaltyRows<kTile>{view_, world_.forces.elasticity.span(), step_.found, step_.graph,
                                               step_.solver, is_hertz()});
  }

  void solve() override {
    if (!layout_.has_penalty()) return;
    const Passes passes(step_);
    together(device_, passes.prepare_bodies());
    device_.for_each(passes.bodies(), StartPenaltyBodies<kTile>{view_, step_.solver});
    is_hertz() ? integrate<true>(passes) : integrate<false>(passes);
  }

  void commit() override {
    if (!layout_.has_penalty()) return;
    device_.for_each(Passes(step_).rows(), CommitPenaltyContacts<kTile>{view_, step_.found, step_.graph, step_.solver});
  }

 private:
  [[nodiscard]] bool is_hertz() const { return layout_.contact_law == ContactLaw::kHertz; }

  template <bool kHertz>
  void integrate(const Passes<Target>& passes) const {
    const Beats beats{layout_.substeps, layout_.scheme == Scheme::kVelocityVerlet};
    const SolverView<kTile>& solver = step_.solver;
    if (!layout_.any_particle_forces &&
        passes.loops_in_one_block(BeatsInOneBlock<kTile, kHertz>{solver, passes.rows(), passes.bodies(), beats}))
      return;
    const ForceField field = ForceField::of(world_);
    const Count particles = step_.count(kBodies, layout_.any_particle_forces ? layout_.bodies : 0);
    for (Index i = 0; i < beats.count(); ++i) {
      const auto forces = passes.over_thread_partitions(PenaltyForces<kTile, kHertz>{solver, beats[i]});
      const auto loads = passes.apply_loads(beats[i].kick, true, layout_.any_particle_forces);
      if (particles.most == 0 && loads.count.most == 0) {
        together(device_, forces);
      } else {
        together(device_, forces, Each{particles, KickParticles<kTile>{field, solver, beats[i]}}, loads);
      }
      passes.over_bodies(KickAndDrift<kTile>{solver, beats[i], i + 1 == beats.count()});
    }
  }

  const Layout& layout_ = world_.layout;
};

}  // namespace

std::unique_ptr<System<Target>> make_dem(Step<Target>& step) { return std::make_unique<DemSystem>(step); }

}  // namespace scree::kernels
