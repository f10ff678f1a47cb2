#pragma once

#include "kernels/core/math/lanes.h"

// Contacts act on a body as it stood at the start of the step, while the true body turns. The solver's spin and the
// true spin are related so that both bodies have the same energy; else a rod that is struck while it turns gains some.
namespace scree::kernels {

// A Cayley rotation turns by 2·atan(x), so the half step is stretched by the series of tan(x)/x.
template <class T>
SCREE_INLINE T cayley_half_step(T speed_squared, T h) {
  const T xx = min(speed_squared * h * h * T(0.25F), T(2.0F));
  return T(0.5F) * h * (T(1.0F) + xx * (T(1.0F / 3) + xx * (T(2.0F / 15) + xx * T(17.0F / 315))));
}

// The spin after half a step, along the principal axes. `rates` are the factors of Euler's equations.
template <class T>
SCREE_INLINE Wide3<T> euler_midpoint(const Wide3<T>& local, Wide3<T> rates, T speed_squared, T half) {
  // Past half a radian the iteration would not settle, and the wobble is slowed instead.
  const T square = speed_squared * largest(rates * rates);
  const bool may_not_settle = any_lane<T>(square * (half * half) > T(0.2F));
  rates = rates * (may_not_settle ? half / max(T(2.0F) * (half * sqrt(square)), T(1.0F)) : half);
  Wide3<T> middle = local;
  SCREE_UNROLL
  for (int round = 0; round < 3; ++round) {
    middle = local + rates * Wide3<T>{middle.y * middle.z, middle.z * middle.x, middle.x * middle.y};
  }
  return middle;
}

template <class T>
struct Rotor {
  WideQuat<T> frame;      // the principal axes at the start of the step
  Wide3<T> root_moments;  // the square roots of the principal moments, scaled so that the least is 1
  WideQuat<T> turn;       // since the start of the step, within `frame`

  // Torque-free rotation for a time h: the implicit midpoint rule on Euler's equations, with a Cayley rotation about
  // the midpoint velocity. Together they keep both energy and angular momentum. Takes and returns the solver's spin.
  SCREE_INLINE Wide3<T> advance(const Wide3<T>& spin, T h) {
    const Wide3<T> weighted = frame.inverse().rotate(spin) * root_moments;
    const Wide3<T> local = unweighted(turn.inverse().rotate(weighted));
    const T speed_squared = dot(local, local);
    const T half = cayley_half_step(speed_squared, h);
    const Wide3<T> middle = midpoint(local, speed_squared, half);
    turn = (turn * WideQuat<T>{middle * half, T(1.0F)}).normalized();
    const Wide3<T> end = (middle + (middle - local)) * root_moments;
    const T energy = dot(end, end);
    const T rescale = select(energy > T(kTiny), sqrt(dot(weighted, weighted) / max(energy, T(kTiny))), T(1.0F));
    return changed(spin, unweighted(turn.rotate(end * rescale) - weighted));
  }

  // What advance() makes of the turn if the moments are equal and the frame is the world's. The spin then stays.
  static SCREE_INLINE WideQuat<T> advanced_evenly(const WideQuat<T>& turn, const Wide3<T>& spin, T h) {
    const Wide3<T> local = turn.inverse().rotate(spin);
    return (turn * WideQuat<T>{local * cayley_half_step(dot(local, local), h), T(1.0F)}).normalized();
  }

  [[nodiscard]] SCREE_INLINE Wide3<T> true_spin(const Wide3<T>& spin) const {
    const Wide3<T> local = frame.inverse().rotate(spin);
    return changed(spin, turn.rotate(unweighted(turn.inverse().rotate(local * root_moments))) - local);
  }

  // The inverse of true_spin().
  [[nodiscard]] SCREE_INLINE Wide3<T> solver_spin(const Wide3<T>& spin) const {
    const Wide3<T> local = frame.inverse().rotate(spin);
    return changed(spin, unweighted(turn.rotate(turn.inverse().rotate(local) * root_moments)) - local);
  }

  // The torque that does the same work on the solver's spin as this one does on the true spin.
  [[nodiscard]] SCREE_INLINE Wide3<T> solver_torque(const Wide3<T>& torque) const {
    const Wide3<T> local = frame.inverse().rotate(torque);
    return changed(torque, turn.rotate(unweighted(turn.inverse().rotate(local))) * root_moments - local);
  }

  [[nodiscard]] SCREE_INLINE WideQuat<T> turn_in_world() const { return {frame.rotate(turn.v), turn.w}; }

 private:
  [[nodiscard]] SCREE_INLINE Wide3<T> unweighted(const Wide3<T>& v) const {
    return v * Wide3<T>{T(1.0F) / root_moments.x, T(1.0F) / root_moments.y, T(1.0F) / root_moments.z};
  }

  // With equal moments the change is only rounding, and is left out.
  [[nodiscard]] SCREE_INLINE Wide3<T> changed(const Wide3<T>& spin, const Wide3<T>& local_change) const {
    const T uneven = select(max(max(root_moments.x, root_moments.y), root_moments.z) > T(1.0F), T(1.0F), T(0.0F));
    return spin + frame.rotate(local_change) * uneven;
  }

  [[nodiscard]] SCREE_INLINE Wide3<T> midpoint(const Wide3<T>& local, T speed_squared, T half) const {
    const Wide3<T> moments = root_moments * root_moments;
    return euler_midpoint(local,
                          unweighted(unweighted({moments.y - moments.z, moments.z - moments.x, moments.x - moments.y})),
                          speed_squared, half);
  }
};

}  // namespace scree::kernels
