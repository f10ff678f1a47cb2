#pragma once

#include "kernels/narrow_phase/separation.h"

namespace scree::kernels {

// A pair at the moment of the step that decides its contact.
struct Approach {
  Separation separation;
  float closed;  // m: how much of the gap along the normal has been closed by then

  [[nodiscard]] SCREE_INLINE float gap_now() const { return separation.distance + closed; }
};

// The solver treats a contact as an endless plane. For bodies that pass each other quickly, the plane between them now
// would stop them though they miss, or turn them the wrong way. So b is advanced along its relative travel, plane by
// plane, until the two touch or no plane is crossed within the step. separate(shift, hint) gives their separation.
template <class Separate>
SCREE_INLINE Approach approach(const Separation& now, Vec3 travel, float width, Separate separate) {
  constexpr int kMostRounds = 8;
  const float touching = 1e-3F * width;
  Separation at = now;
  float time = 0;
  for (int round = 0; round < kMostRounds && at.distance > touching; ++round) {
    const float closing = -dot(travel, at.normal);
    if (!(closing * (1 - time) > at.distance)) break;
    const float advance = (at.distance - 0.5F * touching) / closing;
    if (length(travel + at.normal * closing) * advance < touching) break;  // head on: the plane will not change
    time += advance;
    at = separate(travel * time, at.normal);
  }
  return {at, max(-dot(travel, at.normal), 0.0F) * time};
}

}  // namespace scree::kernels
