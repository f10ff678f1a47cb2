#pragma once

#include "kernels/core/math/angle.h"
#include "kernels/core/math/vector.h"

// Sines, decays and rotation vectors, to about 2e-7 and with the same bits everywhere.
namespace scree::kernels {

// sin(2π·turns)
SCREE_INLINE float sine_of_turns(float turns) {
  const float bounded = clamp(turns, -1e9F, 1e9F);
  const float within = bounded - static_cast<float>(static_cast<std::int32_t>(bounded + 0.5F * sign(bounded)));
  const float x = 2 * kPi * (abs(within) > 0.25F ? 0.5F * sign(within) - within : within);
  const float xx = x * x;
  const float tail = 1 - xx * (1.0F / 72) * (1 - xx * (1.0F / 110) * (1 - xx * (1.0F / 156)));
  return x * (1 - xx * (1.0F / 6) * (1 - xx * (1.0F / 20) * (1 - xx * (1.0F / 42) * tail)));
}

// exp(-x) for x from 0 on. It is exactly 0 once it no longer matters, so that what decays comes to rest.
SCREE_INLINE float decay(float x) {
  constexpr float kLn2 = 0.69314718F;
  if (x > 24) return 0;
  const auto halvings =
      static_cast<Index>(x * (1 / kLn2) + 0.5F);  // NOLINT(bugprone-incorrect-roundings): x is not negative
  const float r = static_cast<float>(halvings) * kLn2 - x;
  const float tail = 1 + r * (1.0F / 5) * (1 + r * (1.0F / 6) * (1 + r * (1.0F / 7)));
  return (1 + r * (1 + r * 0.5F * (1 + r * (1.0F / 3) * (1 + r * 0.25F * tail)))) *
         bit_cast<float>((127 - halvings) << 23U);
}

// By a rotation vector in world space. A zero one changes no bit.
SCREE_INLINE Quat turned_by(Vec3 rotation, Quat orientation) {
  const float angle = length(rotation);
  if (!(angle > kTiny)) return orientation;
  const float half_turns = angle * (0.25F / kPi);
  const Vec3 v = rotation * (sine_of_turns(half_turns) / angle);
  const Quat after = Quat(sine_of_turns(0.25F - half_turns), v.x, v.y, v.z) * orientation;
  return after * (1 / sqrt(dot(after, after)));
}

// The rotation vector of the short way from one orientation to another.
SCREE_INLINE Vec3 rotation_between(Quat from, Quat to) {
  // Taking the difference first keeps a small turn exact, and an equal pair's at zero.
  const Quat near = dot(from, to) < 0 ? -to : to;
  const Quat change = (near - from) * conjugate(from);
  const Vec3 axis(change.x, change.y, change.z);
  const float sine = length(axis);
  return sine > kTiny ? axis * (2 * angle_of(1 + change.w, sine) / sine) : Vec3(0);
}

}  // namespace scree::kernels
