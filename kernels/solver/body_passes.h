#pragma once

#include "kernels/solver/solver_view.h"

// The kernels over bodies. Each adds up the impulses that a contact pass left in a body's slots.
namespace scree::kernels {

// Leaves the sum of a chunk in its first slot.
struct SumChunks {
  Span<const SlotRange> chunks;
  Span<Twist> slots;

  SCREE_HD void operator()(Index i) const {
    const SlotRange chunk = chunks[i];
    Twist sum{};
    for (Index k = 0; k < chunk.count; ++k) sum = sum + slots[chunk.first + k];
    slots.set(chunk.first, sum);
  }
};

template <class T>
SCREE_INLINE WideTwist<T> load_twists(Span<const Twist> by_body, Index first) {
  return Lanes<T>::gather([&](Index lane) { return Lanes<T>::load_record(by_body, first + lane); });
}

template <class T>
SCREE_INLINE void store_twists(Span<Twist> by_body, Index first, const WideTwist<T>& twist) {
  Lanes<T>::scatter(twist, [&](Index lane, const typename Lanes<T>::Record& record) {
    Lanes<T>::store_record(by_body, first + lane, record);
  });
}

// The change of velocity that a body's slots add up to, with the sums of their spare numbers.
template <class T, Index kTile>
SCREE_INLINE WideTwist<T> sum_slots(const SolverView<kTile>& solver, Index first) {
  const WideTwist<T> impulse = Lanes<T>::gather([&](Index lane) {
    const SlotRange range = solver.slot_ranges[first + lane];
    const Index stride = range.count > kChunk ? kChunk : 1;
    typename Lanes<T>::Record sum{};
    for (Index k = 0; k < range.count; k += stride) sum = sum + Lanes<T>::load_record(solver.slots, range.first + k);
    return sum;
  });
  const TiledRow<T, kTile> body = solver.template body<T>(first);
  return {impulse.linear * body.get3(BodyFields::kInverseMass), impulse.first_spare,
          body.get6(BodyFields::kInverseInertia) * impulse.angular, impulse.second_spare};
}

template <Index kTile>
struct UpdateVelocities {
  SolverView<kTile> solver;

  template <class T>
  SCREE_INLINE void run(Index i) const {
    if (!solver.group_moves(i)) return;
    const TiledRow<T, kTile> body = solver.template body<T>(i);
    const WideTwist<T> change = sum_slots<T>(solver, i);
    store_twists<T>(solver.motion, i,
                    {body.get3(BodyFields::kFreeLinear) + change.linear, change.first_spare,
                     body.get3(BodyFields::kFreeAngular) + change.angular, change.second_spare});
  }
};

// Ends a substep and, unless it is the last, begins the next with the same impulses as its warm start.
template <Index kTile>
struct Integrate {
  SolverView<kTile> solver;
  bool last;

  template <class T>
  SCREE_INLINE void run(Index i) const {
    if (!solver.group_moves(i)) return;
    const StepParams* params = solver.params.readable(0, 1);
    const T zero(0.0F);
    const TiledRow<T, kTile> body = solver.template body<T>(i);
    const T h = min(body.get(BodyFields::kTimeLeft), T(params->substep));
    const T time_left = body.get(BodyFields::kTimeLeft) - h;
    body.set(BodyFields::kTimeLeft, time_left);
    const WideTwist<T> change = sum_slots<T>(solver, i);
    const Wide3<T> linear = body.get3(BodyFields::kFreeLinear) + change.linear;
    const Wide3<T> angular = body.get3(BodyFields::kFreeAngular) + change.angular;

    const WideTwist<T> drift{body.get3(BodyFields::kDriftLinear) + linear * h, zero,
                             body.get3(BodyFields::kDriftAngular) + angular * h, zero};
    body.set(BodyFields::kDriftLinear, drift.linear);
    body.set(BodyFields::kDriftAngular, drift.angular);
    store_twists(solver.drift, i, drift);
    Rotor<T> rotor = solver.template rotor<T>(i);
    const Wide3<T> spin = rotor.advance(angular, h);
    body.set(BodyFields::kTurn, rotor.turn);
    if (last) return store_twists<T>(solver.motion, i, {linear, zero, spin, zero});

    const auto time_if_free = [&](Index axis) {
      return select(body.get(BodyFields::kInverseMass + axis) > zero, min(time_left, T(params->substep)), zero);
    };
    const Wide3<T> falling{time_if_free(0), time_if_free(1), time_if_free(2)};
    const Wide3<T> free_linear = (linear + widen<T>(params->gravity) * falling) * body.get(BodyFields::kKeptLinear);
    const Wide3<T> free_angular = spin * body.get(BodyFields::kKeptAngular);
    body.set(BodyFields::kFreeLinear, free_linear);
    body.set(BodyFields::kFreeAngular, free_angular);
    store_twists<T>(solver.motion, i, {free_linear + change.linear, zero, free_angular + change.angular, zero});
  }
};

// Adds the slots' impulses to a velocity or a displacement, and replaces its spare numbers.
template <Index kTile>
struct ApplyImpulses {
  SolverView<kTile> solver;
  Span<Twist> target;

  template <class T>
  SCREE_INLINE void run(Index i) const {
    if (!solver.group_moves(i)) return;
    const WideTwist<T> before = load_twists<T>(target, i);
    const WideTwist<T> change = sum_slots<T>(solver, i);
    store_twists<T>(
        target, i,
        {before.linear + change.linear, change.first_spare, before.angular + change.angular, change.second_spare});
  }
};

}  // namespace scree::kernels
