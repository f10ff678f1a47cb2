#pragma once

#include "kernels/core/math/scalar.h"

namespace scree::kernels {

inline constexpr float kPi = 3.14159265F;

// atan2(y, x), to about 3e-7 and with the same bits everywhere. Two halvings bring the tangent within a short series.
template <class T>
SCREE_INLINE T angle_of(T x, T y) {
  const T one(1.0F);
  const T larger = max(abs(x), abs(y));
  T t = min(abs(x), abs(y)) / larger;
  t = t / (one + sqrt(one + t * t));
  t = t / (one + sqrt(one + t * t));
  const T tt = t * t;
  const T octant =
      T(4.0F) * t * (one - tt * (T(1.0F / 3) - tt * (T(1.0F / 5) - tt * (T(1.0F / 7) - tt * T(1.0F / 9)))));
  const T quadrant = select(abs(y) > abs(x), T(0.5F * kPi) - octant, octant);
  return select(larger > T(kTiny), sign(y) * select(x < T(0.0F), T(kPi) - quadrant, quadrant), T(0.0F));
}

}  // namespace scree::kernels
