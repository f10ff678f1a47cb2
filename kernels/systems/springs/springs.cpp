#include <array>
#include <span>

#include "kernels/core/device/target.h"
#include "kernels/solve/system.h"
#include "kernels/systems/springs/explicit_schemes.h"
#include "kernels/systems/springs/implicit_euler.h"

// Moves particles under springs, drag and attractors, between the impulse solver's substeps.
namespace scree::kernels {
namespace {

class SpringsSystem final : public System<Target> {
 public:
  using System::System;

  void reserve() override {
    if (!acts_in_substeps()) return;
    reset_all(device_, layout_.bodies, now_, proposal_, pushed_);
    if (layout_.scheme == Scheme::kImplicitEuler)
      return linear_solver_.size_for(device_, layout_, world_.forces.links.size());
    const std::size_t trials = std::min(stages_of(layout_.scheme).size() - 1, trials_.size());
    for (std::size_t i = 0; i < trials; ++i) trials_[i].reset(device_, layout_.bodies);
  }

  void publish() override { step_.phases = now_.span(); }
  void list_body_data(BodyData<Target>& data) override { data.slots.push_back(world_.forces.body_of_node.span()); }

  [[nodiscard]] bool acts_in_substeps() const override { return layout_.integrates_particles(); }

  void begin_substep(Index done) override {
    if (acts_in_substeps()) device_.for_each(view_.body_count(), CatchUpParticles<kTile>{view_, particles(), done});
  }

  void apply_forces() override {
    if (!acts_in_substeps()) return;
    const ForceField field = ForceField::of(world_);
    if (layout_.scheme == Scheme::kImplicitEuler) return propose_implicit(field);
    const std::span<const SchemeStage> stages = stages_of(layout_.scheme);
    Span<Twist> trial = now_.span();
    for (std::size_t i = 0; i < stages.size(); ++i) {
      const Span<Twist> next = trials_[i % 2].span();
      device_.for_each(view_.body_count(),
                       RunStage<kTile>{field, particles(), {trial}, next, stages[i], i == 0, i + 1 == stages.size()});
      trial = next;
    }
  }

  void end_solve() override { begin_substep(layout_.substeps); }

 private:
  [[nodiscard]] ParticleView<kTile> particles() const {
    return {step_.solver, now_.span(), proposal_.span(), pushed_.span()};
  }

  void propose_implicit(const ForceField& field) const {
    const LinearSystem system = linear_solver_.system();
    if (layout_.nodes > 0) {
      device_.for_each(step_.count(kNodes, layout_.nodes),
                       LineariseSprings{field, {now_.span()}, pushed_.span(), system});
      linear_solver_.record(device_, layout_, view_.counters, field.forces);
    }
    device_.for_each(view_.body_count(), ProposeImplicit<kTile>{field, particles(), system.solution});
  }

  const Layout& layout_ = world_.layout;
  Buffer<Twist, Target> now_;
  Buffer<Twist, Target> proposal_;
  Buffer<Float4, Target> pushed_;
  std::array<Buffer<Twist, Target>, 2> trials_;
  ConjugateGradients<Target> linear_solver_;
};

}  // namespace

std::unique_ptr<System<Target>> make_springs(Step<Target>& step) { return std::make_unique<SpringsSystem>(step); }

}  // namespace scree::kernels
