#pragma once

#include "kernels/solve/body_passes.h"
#include "kernels/solve/force_field.h"
#include "kernels/solve/prepare_bodies.h"
#include "kernels/systems/dem/fields.h"

// The kernels over bodies under a penalty model. For contacts to gather, `drift` holds a body's displacement and then
// its turn as a quaternion, and `motion` its true velocity. The tiled records' free velocities are the present ones.
namespace scree::kernels {

template <Index kTile>
struct StartPenaltyBodies {
  WorldView world;
  SolverView<kTile> solver;

  SCREE_HD void operator()(Index body) const {
    const Index real = real_body(world, body);
    const Twist velocity = world.bodies.traits[real].has(kMovingBody) ? world.bodies.velocity[real] : Twist{};
    solver.motion.set(body, velocity);
    solver.drift.set(body, {});
    if (solver.group_of(body) == kStillGroup) return;
    solver.template body<float>(body).set(BodyFields::kFreeLinear, widen(velocity.linear.xyz()));
    solver.template body<float>(body).set(BodyFields::kFreeAngular, widen(velocity.angular.xyz()));
    solver.template body<float>(body).set(solver.body_fields - BodyFields::kCarried,
                                          widen(world.bodies.carry[real].linear.xyz()));
  }
};

template <Index kTile>
struct KickParticles {
  ForceField field;
  SolverView<kTile> solver;
  Beat beat;

  SCREE_HD void operator()(Index body) const {
    const BodyTraits traits = field.world.bodies.traits[body];
    if (!traits.is_awake_particle()) return;
    const auto phase_of = [&](Index i) { return Phase{solver.drift[i].linear.xyz(), solver.motion[i].linear.xyz()}; };
    const Vec3 change =
        field.acceleration(body, phase_of) * traits.free_axes() * (beat.kick * solver.params.readable(0, 1)->substep);
    const TiledRow<float, kTile> fields = solver.template body<float>(body);
    fields.set(BodyFields::kFreeLinear, fields.get3(BodyFields::kFreeLinear) + widen(change));
  }
};

template <Index kTile>
struct KickAndDrift {
  SolverView<kTile> solver;
  Beat beat;
  bool last;

  template <class T, bool kTurns>
  SCREE_INLINE void move(Index i) const {
    const StepParams* params = solver.params.readable(0, 1);
    const T zero(0.0F);
    const T h(beat.drift * params->substep);
    const TiledRow<T, kTile> body = solver.template body<T>(i);
    const auto kept = [&](Index field) { return beat.drift > 0 ? body.get(field) : T(1.0F); };
    const auto time_if_free = [&](T inverse_mass) {
      return select(inverse_mass > zero, T(beat.kick * params->substep), zero);
    };
    const WideTwist<T> impulse = solver.slots.template take<T>(i);
    const Wide3<T> inverse_mass = body.get3(BodyFields::kInverseMass);
    const Wide3<T> falling{time_if_free(inverse_mass.x), time_if_free(inverse_mass.y), time_if_free(inverse_mass.z)};
    // Kahan's sum, for a substep's gravity may be less than the velocity's last digit.
    const Index carried = solver.body_fields - BodyFields::kCarried;
    const Wide3<T> change = impulse.linear * inverse_mass + widen<T>(params->gravity) * falling + body.get3(carried);
    const Wide3<T> before = body.get3(BodyFields::kFreeLinear);
    const Wide3<T> sum = before + change;
    body.set(carried, change - (sum - before));
    const Wide3<T> linear = sum * kept(BodyFields::kKeptLinear);
    const Wide3<T> shift = load_twists<T>(solver.drift, i).linear + linear * h;
    body.set(BodyFields::kFreeLinear, linear);

    Wide3<T> spin{zero, zero, zero};
    WideQuat<T> turn{spin, T(1.0F)};
    if constexpr (kTurns) {
      Rotor<T> rotor = solver.template rotor<T>(i);
      spin = body.get3(BodyFields::kFreeAngular) +
             body.get6(BodyFields::kInverseInertia) * rotor.solver_torque(impulse.angular);
      spin = rotor.advance(spin * kept(BodyFields::kKeptAngular), h);
      body.set(BodyFields::kFreeAngular, spin);
      body.set(BodyFields::kTurn, rotor.turn);
      turn = rotor.turn_in_world();
      if (!last) spin = rotor.true_spin(spin);  // the commit takes the solver's spin
    }
    store_twists<T>(solver.drift, i, {shift, zero, turn.v, turn.w});
    store_twists<T>(solver.motion, i, {linear, zero, spin, zero});
  }
};

}  // namespace scree::kernels
