#pragma once

#include "kernels/solve/body_passes.h"
#include "kernels/solve/force_field.h"

// How an integrator shares a substep with the impulse solver. It proposes a displacement and a velocity for each
// particle, as if nothing were in the way. One that a contact then pushes moves at its final velocity instead.
namespace scree::kernels {

template <Index kTile>
struct ParticleView {
  SolverView<kTile> solver;
  // By body.
  Span<Twist> now;       // the Phase at the start of the substep
  Span<Twist> proposal;  // the displacement in this substep, and the velocity at its end
  Span<Float4> pushed;   // the change of velocity that contacts made in the last substep

  SCREE_INLINE void propose(Index body, const Phase& free) const {
    const TiledRow<float, kTile> fields = solver.template body<float>(body);
    const float kept = fields.get(BodyFields::kKeptLinear);
    const Phase damped{free.shift * kept, free.velocity * kept};
    proposal.set(body, damped.record());
    fields.set(BodyFields::kFreeLinear, widen(damped.velocity));
    solver.motion.set(body, {pack(damped.velocity + pushed[body].xyz()), {}});
  }
};

// Brings the particles to the end of the substeps done so far.
template <Index kTile>
struct CatchUpParticles {
  WorldView world;
  ParticleView<kTile> particles;
  Index done;

  SCREE_HD void operator()(Index body) const {
    if (!world.bodies.traits[body].is_awake_particle()) return;
    const Vec3 pushed = narrow(sum_slots<float, false>(particles.solver, body).linear);
    const Phase now = done == 0 ? Phase{Vec3(0), world.bodies.velocity[body].linear.xyz()} : advanced(body, pushed);
    particles.pushed.set(body, pack(pushed));
    particles.now.set(body, now.record());
    particles.solver.drift.set(body, {pack(now.shift), {}});
    particles.solver.motion.set(body, {pack(now.velocity), {}});
  }

 private:
  [[nodiscard]] SCREE_INLINE Phase advanced(Index body, Vec3 pushed) const {
    const StepParams* params = world.params.readable(0, 1);
    const Phase before = Phase::from(particles.now[body]);
    const Phase free = Phase::from(particles.proposal[body]);
    const Vec3 velocity = free.velocity + pushed;
    const Vec3 shift = pushed == Vec3(0) ? free.shift : velocity * params->substep;
    if (world.held_back[body] == 0) return {before.shift + shift, velocity};
    const float allowed = (1 - bit_cast<float>(world.held_back[body])) * params->dt * params->substep_rate;
    const float share = clamp(allowed - static_cast<float>(done - 1), 0, 1);
    return {before.shift + shift * share, velocity - (free.velocity - before.velocity) * (1 - share)};
  }
};

}  // namespace scree::kernels
