#pragma once

#include "kernels/collide/separation.h"
#include "kernels/space/reach.h"

namespace scree::kernels {

// A pair at the moment of the step that decides its contact.
struct Approach {
  Separation separation;
  float closed;  // m: how much of the gap along the normal has been closed by then
  Vec3 shift;    // of b against a by then
  bool meets;

  [[nodiscard]] SCREE_INLINE float gap_now() const { return separation.distance + closed; }
};

// The solver treats a contact as an endless plane. For bodies that pass each other quickly, the plane between them now
// would stop them though they miss, or turn them the wrong way. So b is advanced along its relative travel, plane by
// plane, until the two touch or no plane is crossed within the step. separate(shift, hint) gives their separation.
// kAllTheWay follows even a plane that is met head on: one from separating axes may lie beside its box, and a
// triangle's rim may turn out to be a seam.
template <bool kAllTheWay, class Separate>
SCREE_INLINE Approach approach_along(const Separation& now, Vec3 travel, float width, Separate separate) {
  constexpr int kMostRounds = 8;
  const float touching = 1e-3F * width;
  Separation at = now;
  float time = 0;
  for (int round = 0; round < kMostRounds && at.distance > touching; ++round) {
    const float closing = -dot(travel, at.normal);
    if (!(closing * (1 - time) > at.distance)) break;
    const float advance = (at.distance - 0.5F * touching) / closing;
    if (!kAllTheWay && length(travel + at.normal * closing) * advance < touching)
      break;  // head on: the plane will not change
    time += advance;
    at = separate(travel * time, at.normal);
  }
  const float closing = max(-dot(travel, at.normal), 0.0F);
  return {at, closing * time, travel * time, at.distance <= max(closing * (1 - time), touching)};
}

// Along the paths that the bodies start on or, if those do not meet, the ones that blows put them on.
template <bool kAllTheWay, class Separate>
SCREE_INLINE Approach approach(const Separation& now, const PairReach& reach, float width, Separate separate) {
  for (bool retry_travel = false;; retry_travel = true) {
    const Approach found = approach_along<kAllTheWay>(
        now, retry_travel ? reach.b.retry_travel - reach.a.retry_travel : reach.b.travel - reach.a.travel, width,
        separate);
    if (retry_travel || found.meets || !reach.has_retry_travel()) return found;
  }
}

}  // namespace scree::kernels
