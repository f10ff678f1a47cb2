#pragma once

#include <span>

#include "kernels/systems/springs/splitting.h"

// The four explicit integrators, as tables of stages. A stage takes the acceleration a and the velocity v at one trial
// phase, adds them to the substep's sums, and makes the next trial.
namespace scree::kernels {

struct SchemeStage {
  float kick;   // the velocity changes by h·kick·a,
  float coast;  // and the position by h·coast·v
  float fall;   // + h²·fall·a
  float ahead;  // the next trial is this many substeps on from the start, at this v and a,
  float sag;    // and a further h²·sag·a
};

inline std::span<const SchemeStage> stages_of(Scheme scheme) {
  static constexpr SchemeStage kSemiImplicit[] = {{1, 1, 1, 0, 0}};
  static constexpr SchemeStage kExplicit[] = {{1, 1, 0, 0, 0}};
  static constexpr SchemeStage kVerlet[] = {{0.5F, 1, 0.5F, 1, 0.5F}, {0.5F, 0, 0, 0, 0}};
  static constexpr SchemeStage kRungeKutta[] = {{1.0F / 6, 1.0F / 6, 0, 0.5F, 0},
                                                {1.0F / 3, 1.0F / 3, 0, 0.5F, 0},
                                                {1.0F / 3, 1.0F / 3, 0, 1, 0},
                                                {1.0F / 6, 1.0F / 6, 0, 0, 0}};
  if (scheme == Scheme::kExplicitEuler) return kExplicit;
  if (scheme == Scheme::kVelocityVerlet) return kVerlet;
  if (scheme == Scheme::kRk4) return kRungeKutta;
  return kSemiImplicit;
}

template <Index kTile>
struct RunStage {
  ForceField field;
  ParticleView<kTile> particles;
  Phases trial;
  Span<Twist> next_trial;
  SchemeStage stage;
  bool first;
  bool last;

  SCREE_HD void operator()(Index body) const {
    const BodyTraits traits = field.world.bodies.traits[body];
    if (!traits.is_awake_particle()) return;
    const StepParams* params = field.world.params.readable(0, 1);
    const float h = params->substep;
    const Vec3 change = (field.acceleration(body, trial) + params->gravity) * traits.free_axes() * h;
    const Vec3 velocity = trial(body).velocity;
    const Phase start = Phase::from(particles.now[body]);
    Phase sum = first ? Phase{Vec3(0), Vec3(0)} : Phase::from(particles.proposal[body]);
    sum.shift += (velocity * stage.coast + change * stage.fall) * h;
    sum.velocity += change * stage.kick;
    if (last) return particles.propose(body, {sum.shift, start.velocity + sum.velocity});
    particles.proposal.set(body, sum.record());
    const Phase next{start.shift + (velocity * stage.ahead + change * stage.sag) * h,
                     start.velocity + change * stage.ahead};
    next_trial.set(body, next.record());
  }
};

}  // namespace scree::kernels
