#pragma once

#include "kernels/core/base/portable.h"

// docs/architecture.md says how these work together.
namespace scree::kernels {

inline constexpr float kMomentum = 0.7F;       // of each pass's change of impulse; 0.8 jitters
inline constexpr float kStiffness = 3;         // of a contact, in units of its split mass over the substep squared
inline constexpr float kRecovery = 0.2F;       // the share of an overlap that is pushed out in a step
inline constexpr float kFastestRecovery = 3;   // m/s
inline constexpr float kSplitByCount = 0.75F;  // of a body's mass; the rest is split by load
inline constexpr float kSameNormal = 0.8F;     // the least cosine at which a contact keeps its impulses

inline constexpr float kClearingSpeed = 2;                // widths a second, for overlap that a body starts with
inline constexpr float kLeastInitialPenetration = 1e-4F;  // widths
inline constexpr Index kClearingPasses = 4;
inline constexpr Index kLocalSweeps = 8;  // over one manifold's points, in the passes that run once

inline constexpr float kSlowest = 1e-15F;  // m/s and rad/s; less is 0

}  // namespace scree::kernels
