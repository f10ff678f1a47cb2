#pragma once

#include "kernels/core/device/cpu/simd.h"
#include "kernels/core/math/doubles.h"

namespace scree::kernels {

// As many as fill the widest register.
struct SimdDoubles {
  using Doubles = double __attribute__((vector_size(4 * kWidestSimd)));
  using Mask = decltype(Doubles{} < Doubles{});

  Doubles v;

  SimdDoubles() = default;
  SCREE_INLINE explicit SimdDoubles(Doubles values) : v(values) {}
  SCREE_INLINE explicit SimdDoubles(double value) : v(value - Doubles{}) {}  // subtraction keeps a -0

  friend SCREE_INLINE SimdDoubles operator+(SimdDoubles a, SimdDoubles b) { return SimdDoubles(a.v + b.v); }
  friend SCREE_INLINE SimdDoubles operator-(SimdDoubles a, SimdDoubles b) { return SimdDoubles(a.v - b.v); }
  friend SCREE_INLINE SimdDoubles operator*(SimdDoubles a, SimdDoubles b) { return SimdDoubles(a.v * b.v); }
  friend SCREE_INLINE SimdDoubles operator/(SimdDoubles a, SimdDoubles b) { return SimdDoubles(a.v / b.v); }
  friend SCREE_INLINE SimdDoubles operator-(SimdDoubles a) { return SimdDoubles(-a.v); }
  friend SCREE_INLINE Mask operator<(SimdDoubles a, SimdDoubles b) { return a.v < b.v; }
  friend SCREE_INLINE Mask operator>(SimdDoubles a, SimdDoubles b) { return a.v > b.v; }
  friend SCREE_INLINE Mask operator==(SimdDoubles a, SimdDoubles b) { return a.v == b.v; }
  friend SCREE_INLINE SimdDoubles select(Mask mask, SimdDoubles a, SimdDoubles b) {
    return SimdDoubles(mask ? a.v : b.v);
  }
  friend SCREE_INLINE SimdDoubles min(SimdDoubles a, SimdDoubles b) { return select(a < b, a, b); }
  friend SCREE_INLINE SimdDoubles max(SimdDoubles a, SimdDoubles b) { return select(a > b, a, b); }
  friend SCREE_INLINE SimdDoubles abs(SimdDoubles a) {
    return SimdDoubles(__builtin_bit_cast(Doubles, __builtin_bit_cast(Mask, a.v) & 0x7FFFFFFFFFFFFFFF));
  }
  friend SCREE_INLINE SimdDoubles sqrt(SimdDoubles a) {
#ifdef __AVX2__
    return SimdDoubles(_mm256_sqrt_pd(a.v));
#else
    return SimdDoubles(Doubles{::sqrt(a.v[0]), ::sqrt(a.v[1])});
#endif
  }
};

template <>
struct Lanes<SimdDoubles> {
  static constexpr Index kWidth = kWidestSimd / 2;

  static SCREE_INLINE Index bits(SimdDoubles::Mask mask) {
#ifdef __AVX2__
    return static_cast<Index>(_mm256_movemask_pd(__builtin_bit_cast(SimdDoubles::Doubles, mask)));
#else
    return static_cast<Index>((mask[0] & 1) | (mask[1] & 2));
#endif
  }

  template <class ValueOf>
  static SCREE_INLINE SimdDoubles collect(ValueOf value_of) {
    return collect(value_of, std::make_integer_sequence<Index, kWidth>());
  }
  template <class ValueOf, Index... kLane>
  static SCREE_INLINE SimdDoubles collect(ValueOf value_of, std::integer_sequence<Index, kLane...> /*lanes*/) {
    return SimdDoubles(SimdDoubles::Doubles{value_of(kLane)...});
  }
};

}  // namespace scree::kernels
