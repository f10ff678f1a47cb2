#pragma once

#include "kernels/core/device/cpu/simd.h"

// Sixteen lanes, on AVX-512. The build does not assume it: only functions that are marked here may use it, and a kernel
// is inlined whole into one of them. So no other code can come to need it.
#ifndef __AVX2__
#define SCREE_512
#else
#define SCREE_512 __attribute__((target("avx512f,avx512dq,avx512vl,avx512bw")))

namespace scree::kernels {

struct Mask16 {
  __mmask16 bits;

  friend SCREE_512 Mask16 operator&(Mask16 a, Mask16 b) { return {_kand_mask16(a.bits, b.bits)}; }
  friend SCREE_512 Mask16 operator|(Mask16 a, Mask16 b) { return {_kor_mask16(a.bits, b.bits)}; }
  friend SCREE_512 Mask16 operator!(Mask16 a) { return {_knot_mask16(a.bits)}; }
};

template <>
struct Simd<16> {
  using Floats = float __attribute__((vector_size(64)));
  using Mask = Mask16;

  Floats v;

  Simd() = default;
  // With a constructor of its own it is passed in memory, so a call that was not inlined still finds it. With that
  // alone, g++ 12 would build `a = {a.y, a.x}` in place.
  // NOLINTBEGIN(modernize-use-equals-default)
  SCREE_INLINE Simd(const Simd& other) : v(other.v) {}
  SCREE_INLINE Simd& operator=(const Simd& other) {
    v = other.v;
    return *this;
  }
  // NOLINTEND(modernize-use-equals-default)
  SCREE_512 explicit Simd(Floats values) : v(values) {}
  SCREE_512 explicit Simd(float value) : v(value - Floats{}) {}  // subtraction keeps a -0

  friend SCREE_512 Simd operator+(Simd a, Simd b) { return Simd(a.v + b.v); }
  friend SCREE_512 Simd operator-(Simd a, Simd b) { return Simd(a.v - b.v); }
  friend SCREE_512 Simd operator*(Simd a, Simd b) { return Simd(a.v * b.v); }
  friend SCREE_512 Simd operator/(Simd a, Simd b) { return Simd(a.v / b.v); }
  friend SCREE_512 Simd operator-(Simd a) { return Simd(-a.v); }
  friend SCREE_512 Mask operator<(Simd a, Simd b) { return {_mm512_cmp_ps_mask(a.v, b.v, _CMP_LT_OQ)}; }
  friend SCREE_512 Mask operator>(Simd a, Simd b) { return {_mm512_cmp_ps_mask(a.v, b.v, _CMP_GT_OQ)}; }
  friend SCREE_512 Mask operator==(Simd a, Simd b) { return {_mm512_cmp_ps_mask(a.v, b.v, _CMP_EQ_OQ)}; }
  friend SCREE_512 Mask operator>=(Simd a, Simd b) { return {_mm512_cmp_ps_mask(a.v, b.v, _CMP_GE_OQ)}; }
  friend SCREE_512 Simd abs(Simd a) { return Simd(_mm512_abs_ps(a.v)); }
  friend SCREE_512 Simd select(Mask mask, Simd a, Simd b) { return Simd(_mm512_mask_blend_ps(mask.bits, b.v, a.v)); }
  // The unmasked forms read an unset variable in g++ 12's header, of which it then warns.
  friend SCREE_512 Simd min(Simd a, Simd b) { return Simd(_mm512_maskz_min_ps(kAll, a.v, b.v)); }
  friend SCREE_512 Simd max(Simd a, Simd b) { return Simd(_mm512_maskz_max_ps(kAll, a.v, b.v)); }
  friend SCREE_512 Simd sqrt(Simd a) { return Simd(_mm512_maskz_sqrt_ps(kAll, a.v)); }

  static constexpr __mmask16 kAll = 0xFFFF;
};

// Records are those of eight lanes. A register holds lane i's beside lane i + 8's.
template <>
struct Lanes<Simd<16> > : Lanes<Simd<8> > {
  static constexpr Index kWidth = 16;
  using T = Simd<16>;
  using Floats = T::Floats;

  static SCREE_512 T load(Span<const float> from, std::size_t first) {
    return T(*reinterpret_cast<const Floats*>(from.readable(first, kWidth)));
  }
  static SCREE_512 void store(Span<float> to, std::size_t first, const T& value) {
    *reinterpret_cast<Floats*>(to.writable(first, kWidth)) = value.v;
  }

  template <class ValueOf>
  static SCREE_512 T collect(ValueOf value_of) {
    return T(joined(Lanes<Simd<8> >::collect(value_of).v,
                    Lanes<Simd<8> >::collect([&](Index lane) { return value_of(lane + 8); }).v));
  }
  static SCREE_512 float lane(const T& values, Index lane) { return values.v[lane]; }
  static SCREE_512 void spill(const T& values, float* to) { memcpy(to, &values.v, sizeof values.v); }

  static SCREE_512 Index bits(Mask16 mask) { return mask.bits; }
  static SCREE_512 bool all_are(const Index* values, Index wanted) {
    return _mm512_cmpneq_epi32_mask(_mm512_loadu_si512(values), _mm512_set1_epi32(static_cast<int>(wanted))) == 0;
  }
  static SCREE_512 T across_max(const T& a) {
    const Simd<8> low(__builtin_shufflevector(a.v, a.v, 0, 1, 2, 3, 4, 5, 6, 7));
    const Simd<8> most = Lanes<Simd<8> >::across_max(max(low, Simd<8>(_mm512_extractf32x8_ps(a.v, 1))));
    return T(joined(most.v, most.v));
  }
  static SCREE_512 T numbers() { return T(Floats{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}); }
  static SCREE_512 Mask16 equals(const T& words, Index wanted) {
    return {_mm512_cmpeq_epi32_mask(_mm512_castps_si512(words.v), _mm512_set1_epi32(static_cast<int>(wanted)))};
  }
  static SCREE_512 Mask16 has(const T& flags, Index any_of) {
    return {_mm512_test_epi32_mask(_mm512_castps_si512(flags.v), _mm512_set1_epi32(static_cast<int>(any_of)))};
  }

  template <class Source>
  static SCREE_512 WideTwist<T> gather(Source record_of) {
    Floats r[8];
    SCREE_UNROLL
    for (Index lane = 0; lane < 8; ++lane) r[lane] = joined(record_of(lane).parts[0], record_of(lane + 8).parts[0]);
    transpose(r);
    return {{T(r[0]), T(r[1]), T(r[2])}, T(r[3]), {T(r[4]), T(r[5]), T(r[6])}, T(r[7])};
  }

  template <class ElementOf>
  static SCREE_512 WideQuat<T> gather4(ElementOf element_of) {
    Floats r[4];
    SCREE_UNROLL
    for (Index lane = 0; lane < 4; ++lane) {
      r[lane] = joined(join(element_of(lane), element_of(lane + 4)).parts[0],
                       join(element_of(lane + 8), element_of(lane + 12)).parts[0]);
    }
    transpose_quads(r);
    return {{T(r[0]), T(r[1]), T(r[2])}, T(r[3])};
  }

  template <class Put>
  static SCREE_512 void scatter(const WideTwist<T>& t, Put put) {
    Floats r[8] = {t.linear.x.v,  t.linear.y.v,  t.linear.z.v,  t.first_spare.v,
                   t.angular.x.v, t.angular.y.v, t.angular.z.v, t.second_spare.v};
    transpose(r);
    SCREE_UNROLL
    for (Index lane = 0; lane < 8; ++lane)
      put(lane, Record{{__builtin_shufflevector(r[lane], r[lane], 0, 1, 2, 3, 4, 5, 6, 7)}});
    SCREE_UNROLL
    for (Index lane = 0; lane < 8; ++lane) put(lane + 8, Record{{_mm512_extractf32x8_ps(r[lane], 1)}});
  }

 private:
  static SCREE_512 Floats joined(__m256 low, __m256 high) {
    return _mm512_insertf32x8(_mm512_castps256_ps512(low), high, 1);
  }

  static SCREE_512 void transpose_quads(Floats* rows) {
    const Floats low01 = _mm512_maskz_unpacklo_ps(T::kAll, rows[0], rows[1]);
    const Floats high01 = _mm512_maskz_unpackhi_ps(T::kAll, rows[0], rows[1]);
    const Floats low23 = _mm512_maskz_unpacklo_ps(T::kAll, rows[2], rows[3]);
    const Floats high23 = _mm512_maskz_unpackhi_ps(T::kAll, rows[2], rows[3]);
    rows[0] = _mm512_maskz_shuffle_ps(T::kAll, low01, low23, 0x44);
    rows[1] = _mm512_maskz_shuffle_ps(T::kAll, low01, low23, 0xEE);
    rows[2] = _mm512_maskz_shuffle_ps(T::kAll, high01, high23, 0x44);
    rows[3] = _mm512_maskz_shuffle_ps(T::kAll, high01, high23, 0xEE);
  }

  // Of each half.
  static SCREE_512 void transpose(Floats* rows) {
    transpose_quads(rows);
    transpose_quads(rows + 4);
    SCREE_UNROLL
    for (int i = 0; i < 4; ++i) {
      const Floats low = rows[i];
      rows[i] = __builtin_shufflevector(low, rows[i + 4], 0, 1, 2, 3, 16, 17, 18, 19, 8, 9, 10, 11, 24, 25, 26, 27);
      rows[i + 4] =
          __builtin_shufflevector(low, rows[i + 4], 4, 5, 6, 7, 20, 21, 22, 23, 12, 13, 14, 15, 28, 29, 30, 31);
    }
  }
};

}  // namespace scree::kernels
#endif
