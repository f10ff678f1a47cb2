#pragma once

#include "kernels/particles/explicit_schemes.h"
#include "kernels/particles/implicit_euler.h"

namespace scree::kernels {

// The launches that move particles under their smooth forces, between the impulse solver's substeps.
template <class Device>
class ParticleIntegrator {
 public:
  static constexpr Index kTile = Device::kTile;

  void size_for(Device& device, const WorldBuffers<Device>& world) {
    const Layout& layout = world.layout;
    reset_all(device, layout.bodies, now_, proposal_, pushed_);
    if (layout.scheme == Scheme::kImplicitEuler)
      return linear_solver_.size_for(device, layout, world.forces.links.size());
    const std::size_t trials = std::min(stages_of(layout.scheme).size() - 1, trials_.size());
    for (std::size_t i = 0; i < trials; ++i) trials_[i].reset(device, layout.bodies);
  }

  // `done` is the number of substeps so far.
  void catch_up(Device& device, const ForceField& field, const SolverView<kTile>& solver, Index done) const {
    device.for_each(field.world.body_count(), CatchUpParticles<kTile>{field.world, view(solver), done});
  }

  // By body, as catch_up() leaves them.
  [[nodiscard]] Span<Twist> phases() const { return now_.span(); }

  // After catch_up().
  void propose(Device& device, const Layout& layout, const ForceField& field, const SolverView<kTile>& solver) const {
    if (layout.scheme == Scheme::kImplicitEuler) return propose_implicit(device, layout, field, view(solver));
    const std::span<const SchemeStage> stages = stages_of(layout.scheme);
    Span<Twist> trial = now_.span();
    for (std::size_t i = 0; i < stages.size(); ++i) {
      const Span<Twist> next = trials_[i % 2].span();
      device.for_each(field.world.body_count(),
                      RunStage<kTile>{field, view(solver), {trial}, next, stages[i], i == 0, i + 1 == stages.size()});
      trial = next;
    }
  }

 private:
  [[nodiscard]] ParticleView<kTile> view(const SolverView<kTile>& solver) const {
    return {solver, now_.span(), proposal_.span(), pushed_.span()};
  }

  void propose_implicit(Device& device, const Layout& layout, const ForceField& field,
                        const ParticleView<kTile>& particles) const {
    const Counters counters = field.world.counters;
    const LinearSystem system = linear_solver_.system();
    if (layout.knots > 0) {
      device.for_each(count_of(counters, kKnots, layout.knots),
                      LineariseSprings{field, {particles.now}, particles.pushed, system});
      linear_solver_.record(device, layout, counters, field.forces);
    }
    device.for_each(field.world.body_count(), ProposeImplicit<kTile>{field, particles, system.solution});
  }

  Buffer<Twist, Device> now_;
  Buffer<Twist, Device> proposal_;
  Buffer<Float4, Device> pushed_;
  std::array<Buffer<Twist, Device>, 2> trials_;
  ConjugateGradients<Device> linear_solver_;
};

}  // namespace scree::kernels
