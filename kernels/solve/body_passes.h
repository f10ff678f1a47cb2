#pragma once

#include "kernels/solve/solver_view.h"

// The kernels over bodies. Each adds up the impulses that a contact pass left in a body's slots.
namespace scree::kernels {

// The change of velocity that a body's slots add up to, with the sums of their spare numbers.
template <class T, bool kTurns, Index kTile>
SCREE_INLINE WideTwist<T> sum_slots(const SolverView<kTile>& solver, Index first) {
  const WideTwist<T> impulse = solver.slots.template take<T>(first);
  const TiledRow<T, kTile> body = solver.template body<T>(first).fetching_ahead(2 * solver.body_fields);
  return {impulse.linear * body.get3(BodyFields::kInverseMass), impulse.first_spare,
          kTurns ? body.get6(BodyFields::kInverseInertia) * impulse.angular : widen<T>(Vec3(0)), impulse.second_spare};
}

// Runs Pass::move<T, whether any turns> on a lane's worth of bodies, if some of them move.
template <class Pass>
struct OverBodies {
  static constexpr bool kTakes16Lanes = true;
  static constexpr Index kMostRegisters = 64;

  Pass pass;

  template <class T>
  SCREE_INLINE void run(Index i) const {
    const Index kind = pass.solver.group_of(i);
    if (kind == kEvenGroup || kind == kWobblingGroup) pass.template move<T, true>(i);
    if (kind == kParticleGroup) pass.template move<T, false>(i);
  }
};

template <Index kTile>
struct UpdateVelocities {
  SolverView<kTile> solver;

  template <class T, bool kTurns>
  SCREE_INLINE void move(Index i) const {
    const TiledRow<T, kTile> body = solver.template body<T>(i).fetching_ahead(2 * solver.body_fields);
    WideTwist<T> motion = sum_slots<T, kTurns>(solver, i);
    motion.linear = body.get3(BodyFields::kFreeLinear) + motion.linear;
    if constexpr (kTurns) motion.angular = body.get3(BodyFields::kFreeAngular) + motion.angular;
    store_twists<T>(solver.motion, i, motion);
  }
};

// Ends a substep and, unless it is the last, begins the next with the same impulses as its warm start.
template <Index kTile>
struct Integrate {
  SolverView<kTile> solver;
  bool last;
  bool moves_particles;  // else an integrator does, and replaces whatever this leaves of them

  template <class T, bool kTurns>
  SCREE_INLINE void move(Index i) const {
    if (!kTurns && !moves_particles) return;
    const StepParams* params = solver.params.readable(0, 1);
    const T zero(0.0F);
    const TiledRow<T, kTile> body = solver.template body<T>(i).fetching_ahead(2 * solver.body_fields);
    const T h = min(body.get(BodyFields::kTimeLeft), T(params->substep));
    const T time_left = body.get(BodyFields::kTimeLeft) - h;
    body.set(BodyFields::kTimeLeft, time_left);
    const WideTwist<T> change = sum_slots<T, kTurns>(solver, i);
    const Wide3<T> linear = body.get3(BodyFields::kFreeLinear) + change.linear;

    Wide3<T> spin{zero, zero, zero};
    WideTwist<T> drift = load_twists<T>(solver.drift, i);
    drift = {drift.linear + linear * h, zero, kTurns ? drift.angular : spin, zero};
    if constexpr (kTurns) {
      spin = body.get3(BodyFields::kFreeAngular) + change.angular;
      drift.angular = drift.angular + spin * h;
      if (solver.group_of(i) == kEvenGroup) {
        body.set(BodyFields::kTurn, Rotor<T>::advanced_evenly(body.get4(BodyFields::kTurn), spin, h));
      } else {
        Rotor<T> rotor = solver.template rotor<T>(i);
        spin = rotor.advance(spin, h);
        body.set(BodyFields::kTurn, rotor.turn);
      }
    }
    store_twists(solver.drift, i, drift);
    if (last) return store_twists<T>(solver.motion, i, {linear, zero, spin, zero});

    const auto time_if_free = [&](Index axis) {
      return select(body.get(BodyFields::kInverseMass + axis) > zero, min(time_left, T(params->substep)), zero);
    };
    const Wide3<T> falling{time_if_free(0), time_if_free(1), time_if_free(2)};
    const Wide3<T> free_linear = (linear + widen<T>(params->gravity) * falling) * body.get(BodyFields::kKeptLinear);
    body.set(BodyFields::kFreeLinear, free_linear);
    if constexpr (kTurns) {
      spin = spin * body.get(BodyFields::kKeptAngular);
      body.set(BodyFields::kFreeAngular, spin);
    }
    store_twists<T>(solver.motion, i, {free_linear + change.linear, zero, spin + change.angular, zero});
  }
};

// Adds the slots' impulses to a velocity or a displacement, and replaces its spare numbers.
template <Index kTile>
struct ApplyImpulses {
  SolverView<kTile> solver;
  Span<Twist> target;

  template <class T, bool kTurns>
  SCREE_INLINE void move(Index i) const {
    const WideTwist<T> before = load_twists<T>(target, i);
    const WideTwist<T> change = sum_slots<T, kTurns>(solver, i);
    store_twists<T>(
        target, i,
        {before.linear + change.linear, change.first_spare, before.angular + change.angular, change.second_spare});
  }
};

}  // namespace scree::kernels
