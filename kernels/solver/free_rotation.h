#pragma once

#include "kernels/math/wide.h"

namespace scree::kernels {

template <class T>
struct Spin {
  WideQuat<T> turn;   // since the start of the step, in world space
  Wide3<T> velocity;  // rad/s, in world space
};

// Torque-free rotation for a time h: the implicit midpoint rule on Euler's equations, with a Cayley rotation about the
// midpoint velocity. Together they keep both the energy and the angular momentum. `frame` holds the principal axes at
// the start of the step. Equal moments leave the velocity exactly as it was.
template <class T>
SCREE_INLINE Spin<T> rotate_freely(const Spin<T>& spin, const WideQuat<T>& frame, const Wide3<T>& moments, T h) {
  const T one(1.0F);
  const T speed_squared = dot(spin.velocity, spin.velocity);
  // A Cayley rotation turns by 2·atan(x), so the half step is stretched by the series of tan(x)/x.
  const T x_squared = min(speed_squared * h * h * T(0.25F), T(2.0F));
  const T half =
      T(0.5F) * h * (one + x_squared * (T(1.0F / 3) + x_squared * (T(2.0F / 15) + x_squared * T(17.0F / 315))));

  const WideQuat<T> before = spin.turn * frame;
  const Wide3<T> local = before.inverse().rotate(spin.velocity);
  Wide3<T> rates{(moments.y - moments.z) / moments.x, (moments.z - moments.x) / moments.y,
                 (moments.x - moments.y) / moments.z};
  // Past half a radian the iteration would not settle, and the wobble is slowed instead.
  const Wide3<T> squares = rates * rates;
  const T wobble = half * sqrt(speed_squared * max(max(squares.x, squares.y), squares.z));
  rates = rates * (half / max(T(2.0F) * wobble, one));
  Wide3<T> middle = local;
  SCREE_UNROLL
  for (int round = 0; round < 3; ++round) {
    middle = local + rates * Wide3<T>{middle.y * middle.z, middle.z * middle.x, middle.x * middle.y};
  }
  const Wide3<T> end = middle + (middle - local);
  const T energy = dot(moments * end, end);
  const T rescale = select(energy > T(kTiny), sqrt(dot(moments * local, local) / max(energy, T(kTiny))), one);
  const Wide3<T> half_change = (end * rescale - local) * T(0.5F);

  const Wide3<T> axis = spin.velocity + before.rotate(half_change);
  const WideQuat<T> turn = (WideQuat<T>{axis * half, one} * spin.turn).normalized();
  return {turn, axis + (turn * frame).rotate(half_change)};
}

}  // namespace scree::kernels
