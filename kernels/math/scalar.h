#pragma once

#include <cmath>

#include "kernels/device/portable.h"

// Scalar operations with the same bits on every device. Lanes overload the same names.
namespace scree::kernels {

inline constexpr float kHuge = 1e30F;
inline constexpr float kTiny = 1e-30F;

// Compilers turn a plain comparison into min.f32 or max.f32 on the device, which order -0 and +0 and drop NaNs as x86
// does not. The assembly keeps x86's meaning: the second argument, unless the comparison holds.
SCREE_INLINE float min(float a, float b) {
#ifdef __CUDA_ARCH__
  float result;
  asm("{ .reg .pred p; setp.lt.f32 p, %1, %2; selp.f32 %0, %1, %2, p; }" : "=f"(result) : "f"(a), "f"(b));
  return result;
#else
  return a < b ? a : b;
#endif
}

SCREE_INLINE float max(float a, float b) {
#ifdef __CUDA_ARCH__
  float result;
  asm("{ .reg .pred p; setp.gt.f32 p, %1, %2; selp.f32 %0, %1, %2, p; }" : "=f"(result) : "f"(a), "f"(b));
  return result;
#else
  return a > b ? a : b;
#endif
}

SCREE_INLINE Index min(Index a, Index b) { return a < b ? a : b; }
SCREE_INLINE Index max(Index a, Index b) { return a > b ? a : b; }

SCREE_INLINE float abs(float a) { return ::fabsf(a); }
SCREE_INLINE float sqrt(float a) { return ::sqrtf(a); }
SCREE_INLINE float select(bool condition, float a, float b) { return condition ? a : b; }

// For bools and the lanes' masks alike.
template <class Mask>
SCREE_INLINE Mask both(Mask a, Mask b) {
  return static_cast<Mask>(a & b);
}
template <class Mask>
SCREE_INLINE Mask either(Mask a, Mask b) {
  return static_cast<Mask>(a | b);
}

// A NaN gives `low`.
SCREE_INLINE float clamp(float a, float low, float high) { return min(max(a, low), high); }

// 1 or -1; both zeros give 1.
template <class T>
SCREE_INLINE T sign(T a) {
  return select(a < T(0.0F), T(-1.0F), T(1.0F));
}

SCREE_INLINE bool is_finite(float a) { return (bit_cast<Index>(a) & 0x7F800000U) != 0x7F800000U; }

// Ends a decay before it reaches the denormals, which are slow on many processors.
template <class T, class Bound>
SCREE_INLINE T flushed(T a, Bound smallest) {
  return select(abs(a) < T(smallest), T(0.0F), a);
}

}  // namespace scree::kernels
