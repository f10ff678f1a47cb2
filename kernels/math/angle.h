#pragma once

#include "kernels/math/scalar.h"

namespace scree::kernels {

inline constexpr float kPi = 3.14159265F;

// atan2(y, x), to about 3e-7 and with the same bits everywhere. Two halvings bring the tangent within a short series.
SCREE_INLINE float angle_of(float x, float y) {
  const float larger = max(abs(x), abs(y));
  if (!(larger > kTiny)) return 0;
  float t = min(abs(x), abs(y)) / larger;
  t = t / (1 + sqrt(1 + t * t));
  t = t / (1 + sqrt(1 + t * t));
  const float tt = t * t;
  const float octant = 4 * t * (1 - tt * (1.0F / 3 - tt * (1.0F / 5 - tt * (1.0F / 7 - tt * (1.0F / 9)))));
  const float quadrant = abs(y) > abs(x) ? 0.5F * kPi - octant : octant;
  return sign(y) * (x < 0 ? kPi - quadrant : quadrant);
}

}  // namespace scree::kernels
