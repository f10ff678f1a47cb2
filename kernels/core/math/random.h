#pragma once

#include "kernels/core/base/portable.h"

// SplitMix64. Scenes depend on every bit of it, so nothing here may ever change.
namespace scree::kernels {

inline constexpr std::uint64_t kGoldenGamma = 0x9E3779B97F4A7C15;

SCREE_INLINE std::uint64_t mix_bits(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31U);
}

}  // namespace scree::kernels
