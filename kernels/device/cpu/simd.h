#pragma once

#ifdef __SSE2__
#include <immintrin.h>
#endif

#include "kernels/device/lanes.h"

// The CPU's lane types, on the compiler's vector extension.
namespace scree::kernels {

#ifdef __AVX2__
inline constexpr Index kWidestSimd = 8;
#else
inline constexpr Index kWidestSimd = 4;
#endif

template <Index kWidth>
struct Register;
template <>
struct Register<4> {
  using Type = float __attribute__((vector_size(16)));
};
template <>
struct Register<8> {
  using Type = float __attribute__((vector_size(32)));
};

template <Index kWidth>
struct Simd {
  using Floats = typename Register<kWidth>::Type;
  using Mask = decltype(Floats{} < Floats{});

  Floats v;

  Simd() = default;
  SCREE_INLINE explicit Simd(Floats values) : v(values) {}
  SCREE_INLINE explicit Simd(float value) : v(value - Floats{}) {}  // subtraction keeps a -0

  friend SCREE_INLINE Simd operator+(Simd a, Simd b) { return Simd(a.v + b.v); }
  friend SCREE_INLINE Simd operator-(Simd a, Simd b) { return Simd(a.v - b.v); }
  friend SCREE_INLINE Simd operator*(Simd a, Simd b) { return Simd(a.v * b.v); }
  friend SCREE_INLINE Simd operator/(Simd a, Simd b) { return Simd(a.v / b.v); }
  friend SCREE_INLINE Simd operator-(Simd a) { return Simd(-a.v); }
  friend SCREE_INLINE Mask operator<(Simd a, Simd b) { return a.v < b.v; }
  friend SCREE_INLINE Mask operator>(Simd a, Simd b) { return a.v > b.v; }
  friend SCREE_INLINE Simd select(Mask mask, Simd a, Simd b) { return Simd(mask ? a.v : b.v); }
  friend SCREE_INLINE Simd min(Simd a, Simd b) { return Simd(a.v < b.v ? a.v : b.v); }
  friend SCREE_INLINE Simd max(Simd a, Simd b) { return Simd(a.v > b.v ? a.v : b.v); }

  friend SCREE_INLINE Simd sqrt(Simd a) {
#ifdef __AVX2__
    if constexpr (kWidth == 8) return Simd(_mm256_sqrt_ps(a.v));
#endif
#ifdef __SSE2__
    if constexpr (kWidth == 4) return Simd(_mm_sqrt_ps(a.v));
#endif
    for (Index lane = 0; lane < kWidth; ++lane) a.v[lane] = ::sqrtf(a.v[lane]);
    return a;
  }
};

SCREE_INLINE void transpose(Register<4>::Type* rows) {
#ifdef __SSE2__
  _MM_TRANSPOSE4_PS(rows[0], rows[1], rows[2], rows[3]);
#else
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j < i; ++j) {
      const float held = rows[i][j];
      rows[i][j] = rows[j][i];
      rows[j][i] = held;
    }
  }
#endif
}

#ifdef __AVX2__
SCREE_INLINE void transpose(Register<8>::Type* rows) {
  Register<8>::Type quads[8];
  SCREE_UNROLL
  for (int i = 0; i < 8; i += 4) {
    const __m256 low01 = _mm256_unpacklo_ps(rows[i], rows[i + 1]);
    const __m256 high01 = _mm256_unpackhi_ps(rows[i], rows[i + 1]);
    const __m256 low23 = _mm256_unpacklo_ps(rows[i + 2], rows[i + 3]);
    const __m256 high23 = _mm256_unpackhi_ps(rows[i + 2], rows[i + 3]);
    quads[i] = _mm256_shuffle_ps(low01, low23, 0x44);
    quads[i + 1] = _mm256_shuffle_ps(low01, low23, 0xEE);
    quads[i + 2] = _mm256_shuffle_ps(high01, high23, 0x44);
    quads[i + 3] = _mm256_shuffle_ps(high01, high23, 0xEE);
  }
  SCREE_UNROLL
  for (int i = 0; i < 4; ++i) {
    rows[i] = _mm256_permute2f128_ps(quads[i], quads[i + 4], 0x20);
    rows[i + 4] = _mm256_permute2f128_ps(quads[i], quads[i + 4], 0x31);
  }
}
#endif

template <Index kLanes>
struct Lanes<Simd<kLanes>> {
  static constexpr Index kWidth = kLanes;
  static constexpr Index kParts = 8 / kWidth;  // registers in a Twist
  using T = Simd<kWidth>;
  using Floats = typename T::Floats;

  struct Record {
    Floats parts[kParts];

    friend SCREE_INLINE Record operator+(Record a, const Record& b) {
      for (Index part = 0; part < kParts; ++part) a.parts[part] += b.parts[part];
      return a;
    }
  };

  static SCREE_INLINE T load(Span<const float> from, std::size_t first) {
    return T(*reinterpret_cast<const Floats*>(from.readable(first, kWidth)));
  }
  static SCREE_INLINE void store(Span<float> to, std::size_t first, T value) {
    *reinterpret_cast<Floats*>(to.writable(first, kWidth)) = value.v;
  }

  static SCREE_INLINE Record load_record(Span<const Twist> from, Index i) {
    const auto* parts = reinterpret_cast<const Floats*>(from.readable(i, 1));
    Record record;
    for (Index part = 0; part < kParts; ++part) record.parts[part] = parts[part];
    return record;
  }
  static SCREE_INLINE void store_record(Span<Twist> to, Index i, const Record& record) {
    auto* parts = reinterpret_cast<Floats*>(to.writable(i, 1));
    for (Index part = 0; part < kParts; ++part) parts[part] = record.parts[part];
  }

  template <class RecordOf>
  static SCREE_INLINE WideTwist<T> gather(RecordOf record_of) {
    Floats r[8];
    SCREE_UNROLL
    for (Index lane = 0; lane < kWidth; ++lane) {
      const Record record = record_of(lane);
      for (Index part = 0; part < kParts; ++part) r[part * kWidth + lane] = record.parts[part];
    }
    for (Index part = 0; part < kParts; ++part) transpose(&r[part * kWidth]);
    return {{T(r[0]), T(r[1]), T(r[2])}, T(r[3]), {T(r[4]), T(r[5]), T(r[6])}, T(r[7])};
  }

  template <class Put>
  static SCREE_INLINE void scatter(const WideTwist<T>& t, Put put) {
    Floats r[8] = {t.linear.x.v,  t.linear.y.v,  t.linear.z.v,  t.first_spare.v,
                   t.angular.x.v, t.angular.y.v, t.angular.z.v, t.second_spare.v};
    for (Index part = 0; part < kParts; ++part) transpose(&r[part * kWidth]);
    SCREE_UNROLL
    for (Index lane = 0; lane < kWidth; ++lane) {
      Record record;
      for (Index part = 0; part < kParts; ++part) record.parts[part] = r[part * kWidth + lane];
      put(lane, record);
    }
  }
};

}  // namespace scree::kernels
