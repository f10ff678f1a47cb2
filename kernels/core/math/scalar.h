#pragma once

#include <cmath>

#include "kernels/core/base/portable.h"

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

SCREE_INLINE double min(double a, double b) {
#ifdef __CUDA_ARCH__
  double result;
  asm("{ .reg .pred p; setp.lt.f64 p, %1, %2; selp.f64 %0, %1, %2, p; }" : "=d"(result) : "d"(a), "d"(b));
  return result;
#else
  return a < b ? a : b;
#endif
}

SCREE_INLINE double max(double a, double b) {
#ifdef __CUDA_ARCH__
  double result;
  asm("{ .reg .pred p; setp.gt.f64 p, %1, %2; selp.f64 %0, %1, %2, p; }" : "=d"(result) : "d"(a), "d"(b));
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
SCREE_INLINE double abs(double a) { return ::fabs(a); }
SCREE_INLINE double sqrt(double a) { return ::sqrt(a); }
SCREE_INLINE double select(bool condition, double a, double b) { return condition ? a : b; }

// a / b, for a positive b. A GPU's exact division takes a slow path if a is 0, as it is for every idle contact point.
template <class T>
SCREE_INLINE T quotient(T a, T b) {
#ifdef __CUDA_ARCH__
  T result;  // in assembly, since the compiler would take the detour out again
  asm("{ .reg .pred p; .reg .f32 q; setp.eq.f32 p, %1, 0f00000000; selp.f32 q, 0f3F800000, %1, p;"
      " div.rn.f32 q, q, %2; selp.f32 %0, %1, q, p; }"
      : "=f"(result)
      : "f"(a), "f"(b));
  return result;
#else
  return a / b;
#endif
}

// The root of a square that is at least that of `least`, a power of two. A GPU's is slow below 1e-30.
template <class T>
SCREE_INLINE T root_of_at_least(T square, [[maybe_unused]] float least) {
#ifdef __CUDA_ARCH__
  const bool is_least = square == least * least;
  const T root = sqrt(select(is_least, 1.0F, square));
  return select(is_least, least, root);
#else
  return sqrt(square);
#endif
}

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
