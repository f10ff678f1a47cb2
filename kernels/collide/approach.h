#pragma once

#include "kernels/collide/separation.h"
#include "kernels/space/reach.h"

namespace scree::kernels {

// A pair at the moment of the step that decides its contact.
template <class T>
struct ApproachOf {
  SeparationOf<T> separation;
  T closed;           // m: how much of the gap along the normal has been closed by then
  VectorOf<T> shift;  // of b against a by then
  MaskOf<T> meets;

  [[nodiscard]] SCREE_INLINE T gap_now() const { return separation.distance + closed; }
};
using Approach = ApproachOf<float>;

// The solver treats a contact as an endless plane. For bodies that pass each other quickly, the plane between them now
// would stop them though they miss, or turn them the wrong way. So b is advanced along its relative travel, plane by
// plane, until the two touch or no plane is crossed within the step. separate(shift, hint) gives their separation.
// kAllTheWay follows even a plane that is met head on: one from separating axes may lie beside its box, and a
// triangle's rim may turn out to be a seam.
template <bool kAllTheWay, class T, class Separate>
SCREE_INLINE ApproachOf<T> approach_along(const SeparationOf<T>& now, const VectorOf<T>& travel,
                                          const std::type_identity_t<T>& width, Separate separate,
                                          MaskOf<T> lanes = all_lanes<T>()) {
  constexpr int kMostRounds = 8;
  const T one(1.0F);
  const T touching = T(1e-3F) * width;
  SeparationOf<T> at = now;
  T time(0.0F);
  for (int round = 0; round < kMostRounds; ++round) {
    const T closing = -dot(travel, at.normal);
    lanes = both(lanes, both(at.distance > touching, closing * (one - time) > at.distance));
    if (!any_lane<T>(lanes)) break;
    const T advance = (at.distance - T(0.5F) * touching) / closing;
    if constexpr (!kAllTheWay) {  // head on, the plane will not change
      lanes = both(lanes, !(sqrt(length_squared(travel + at.normal * closing)) * advance < touching));
      if (!any_lane<T>(lanes)) break;
    }
    time = select(lanes, time + advance, time);
    at = select(lanes, separate(travel * time, at.normal), at);
  }
  const T closing = max(-dot(travel, at.normal), T(0.0F));
  return {at, closing * time, travel * time, max(closing * (one - time), touching) >= at.distance};
}

// Along the paths that the bodies start on or, if those do not meet, the ones that blows put them on.
template <bool kAllTheWay, class T, class Separate>
SCREE_INLINE ApproachOf<T> approach(const SeparationOf<T>& now, const PairReachOf<T>& reach, T width, Separate separate,
                                    MaskOf<T> lanes = all_lanes<T>()) {
  ApproachOf<T> found{};
  for (bool retries = false;; retries = true) {
    const ApproachOf<T> own = approach_along<kAllTheWay>(
        now, retries ? reach.b.retry_travel - reach.a.retry_travel : reach.b.travel - reach.a.travel, width, separate,
        lanes);
    found = {select(lanes, own.separation, found.separation), select(lanes, own.closed, found.closed),
             select(lanes, own.shift, found.shift), either(found.meets, both(lanes, own.meets))};
    lanes = both(lanes, !own.meets);
    if (retries || !any_lane<T>(both(lanes, reach.has_retry_travel()))) return found;
    lanes = both(lanes, reach.has_retry_travel());
  }
}

}  // namespace scree::kernels
