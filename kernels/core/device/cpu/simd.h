#pragma once

#ifdef __SSE2__
#include <immintrin.h>
#endif

#include <array>
#include <utility>

#include "kernels/core/math/lanes.h"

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
  using Anywhere = float __attribute__((vector_size(16), aligned(4), may_alias));
};
template <>
struct Register<8> {
  using Type = float __attribute__((vector_size(32)));
  using Anywhere = float __attribute__((vector_size(32), aligned(4), may_alias));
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
  friend SCREE_INLINE Mask operator==(Simd a, Simd b) { return a.v == b.v; }
  friend SCREE_INLINE Mask operator>=(Simd a, Simd b) { return a.v >= b.v; }
  friend SCREE_INLINE Simd abs(Simd a) {
    return Simd(__builtin_bit_cast(Floats, __builtin_bit_cast(Mask, a.v) & 0x7FFFFFFF));
  }
  friend SCREE_INLINE Simd select(Mask mask, Simd a, Simd b) { return Simd(mask ? a.v : b.v); }

  // Given a constant, g++ would compare and blend.
  friend SCREE_INLINE Simd min(Simd a, Simd b) {
#ifdef __AVX2__
    if constexpr (kWidth == 8) return Simd(_mm256_min_ps(a.v, b.v));
#endif
    return select(a < b, a, b);
  }
  friend SCREE_INLINE Simd max(Simd a, Simd b) {
#ifdef __AVX2__
    if constexpr (kWidth == 8) return Simd(_mm256_max_ps(a.v, b.v));
#endif
    return select(a > b, a, b);
  }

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

// Of four rows, within each run of four lanes.
SCREE_INLINE void transpose_quads(Register<4>::Type* rows) { transpose(rows); }

#ifdef __AVX2__
SCREE_INLINE void transpose_quads(Register<8>::Type* rows) {
  const __m256 low01 = _mm256_unpacklo_ps(rows[0], rows[1]);
  const __m256 high01 = _mm256_unpackhi_ps(rows[0], rows[1]);
  const __m256 low23 = _mm256_unpacklo_ps(rows[2], rows[3]);
  const __m256 high23 = _mm256_unpackhi_ps(rows[2], rows[3]);
  rows[0] = _mm256_shuffle_ps(low01, low23, 0x44);
  rows[1] = _mm256_shuffle_ps(low01, low23, 0xEE);
  rows[2] = _mm256_shuffle_ps(high01, high23, 0x44);
  rows[3] = _mm256_shuffle_ps(high01, high23, 0xEE);
}

SCREE_INLINE void transpose(Register<8>::Type* rows) {
  transpose_quads(rows);
  transpose_quads(rows + 4);
  SCREE_UNROLL
  for (int i = 0; i < 4; ++i) {
    const __m256 low = rows[i];
    rows[i] = _mm256_permute2f128_ps(low, rows[i + 4], 0x20);
    rows[i + 4] = _mm256_permute2f128_ps(low, rows[i + 4], 0x31);
  }
}
#endif

template <Index kLanes>
struct Lanes<Simd<kLanes>> {
  static constexpr Index kWidth = kLanes;
  static constexpr Index kParts = 8 / kWidth;  // registers in a Twist
  using T = Simd<kWidth>;
  using Floats = typename T::Floats;
  using Mask = typename T::Mask;
  using Anywhere = typename Register<kWidth>::Anywhere;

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
  template <class Element>
  static SCREE_INLINE void prefetch(Span<Element> from, std::size_t first) {
    __builtin_prefetch(from.data() + first);
  }
  static SCREE_INLINE void store(Span<float> to, std::size_t first, T value) {
    *reinterpret_cast<Floats*>(to.writable(first, kWidth)) = value.v;
  }

  static SCREE_INLINE T load_unaligned(Span<const float> from, std::size_t first) {
    return T(Floats(*reinterpret_cast<const Anywhere*>(from.readable(first, kWidth))));
  }

  template <class ValueOf>
  static SCREE_INLINE T collect(ValueOf value_of) {
    return collect(value_of, std::make_integer_sequence<Index, kWidth>());
  }
  template <class ValueOf, Index... kLane>
  static SCREE_INLINE T collect(ValueOf value_of, std::integer_sequence<Index, kLane...> /*lanes*/) {
    return T(Floats{value_of(kLane)...});
  }
  static SCREE_INLINE float lane(T values, Index lane) { return values.v[lane]; }
  static SCREE_INLINE void spill(T values, float* to) { memcpy(to, &values.v, sizeof values.v); }

  static SCREE_INLINE Index bits(Mask mask) {
#ifdef __AVX2__
    if constexpr (kWidth == 8) return static_cast<Index>(_mm256_movemask_ps(__builtin_bit_cast(Floats, mask)));
#endif
#ifdef __SSE2__
    if constexpr (kWidth == 4) return static_cast<Index>(_mm_movemask_ps(__builtin_bit_cast(Floats, mask)));
#endif
    Index bits = 0;
    for (Index lane = 0; lane < kWidth; ++lane) bits |= static_cast<Index>(mask[lane] & 1) << lane;
    return bits;
  }
  static SCREE_INLINE bool all_are(const Index* values, Index wanted) {
    const Floats loaded = *reinterpret_cast<const Anywhere*>(values);
    return bits(__builtin_bit_cast(Mask, loaded) == static_cast<int>(wanted)) == (1U << kWidth) - 1;
  }
  // The largest of the lanes, in every lane.
  static SCREE_INLINE T across_max(T a) {
    if constexpr (kWidth == 8) {
      a = max(a, T(__builtin_shufflevector(a.v, a.v, 4, 5, 6, 7, 0, 1, 2, 3)));
      a = max(a, T(__builtin_shufflevector(a.v, a.v, 2, 3, 0, 1, 6, 7, 4, 5)));
      return max(a, T(__builtin_shufflevector(a.v, a.v, 1, 0, 3, 2, 5, 4, 7, 6)));
    } else {
      a = max(a, T(__builtin_shufflevector(a.v, a.v, 2, 3, 0, 1)));
      return max(a, T(__builtin_shufflevector(a.v, a.v, 1, 0, 3, 2)));
    }
  }
  static SCREE_INLINE T numbers() {
    return collect([](Index lane) { return static_cast<float>(lane); });
  }
  static SCREE_INLINE Index lowest(Index bits) { return static_cast<Index>(__builtin_ctz(bits)); }
  static SCREE_INLINE Mask equals(T words, Index wanted) {
    return __builtin_bit_cast(Mask, words.v) == static_cast<int>(wanted);
  }
  static SCREE_INLINE Mask has(T flags, Index any_of) {
    return (__builtin_bit_cast(Mask, flags.v) & static_cast<int>(any_of)) != 0;
  }

  template <class Element>
  static SCREE_INLINE Record load_part(const Element* from, Index part) {
    Record record;
    for (Index k = 0; k < kParts; ++k) record.parts[k] = reinterpret_cast<const Anywhere*>(from)[part * kParts + k];
    return record;
  }
  template <class Element>
  static SCREE_INLINE void store_part(Element* to, Index part, const Record& record) {
    for (Index k = 0; k < kParts; ++k) {
      // A store that may alias anything makes the compiler load every index and count again.
      if constexpr (std::is_same_v<Element, Twist>) {
        reinterpret_cast<Floats*>(to)[k] = record.parts[k];
      } else {
        reinterpret_cast<Anywhere*>(to)[part * kParts + k] = record.parts[k];
      }
    }
  }
  template <class First, class Second>
  static SCREE_INLINE Record join(const First* first, const Second* second) {
    static_assert(sizeof(First) == sizeof(Float4) && sizeof(Second) == sizeof(Float4));
    const Register<4>::Type low = *reinterpret_cast<const Register<4>::Anywhere*>(first);
    const Register<4>::Type high = *reinterpret_cast<const Register<4>::Anywhere*>(second);
    if constexpr (kWidth == 4) return {{low, high}};
#ifdef __AVX2__
    if constexpr (kWidth == 8) return {{ _mm256_set_m128(high, low) }};
#endif
  }

  template <class Source>
  static SCREE_INLINE WideTwist<T> gather(Source record_of) {
    Floats r[8];
    SCREE_UNROLL
    for (Index lane = 0; lane < kWidth; ++lane) {
      const Record record = record_of(lane);
      for (Index part = 0; part < kParts; ++part) r[part * kWidth + lane] = record.parts[part];
    }
    for (Index part = 0; part < kParts; ++part) transpose(&r[part * kWidth]);
    return {{T(r[0]), T(r[1]), T(r[2])}, T(r[3]), {T(r[4]), T(r[5]), T(r[6])}, T(r[7])};
  }

  template <class ElementOf>
  static SCREE_INLINE WideQuat<T> gather4(ElementOf element_of) {
    Floats r[4];
    SCREE_UNROLL
    for (Index lane = 0; lane < 4; ++lane) r[lane] = join(element_of(lane), element_of(lane + kWidth - 4)).parts[0];
    transpose_quads(r);
    return {{T(r[0]), T(r[1]), T(r[2])}, T(r[3])};
  }

  // value_of(lane) gives each lane's Vec3.
  template <class Wide, class ValueOf>
  static SCREE_INLINE Wide3<Wide> gather3(ValueOf value_of) {
    Register<4>::Type quads[Lanes<Wide>::kWidth];
    for (Index lane = 0; lane < Lanes<Wide>::kWidth; ++lane) {
      const Vec3 value = value_of(lane);
      quads[lane] = Register<4>::Type{value.x, value.y, value.z, 0};
    }
    return Lanes<Wide>::gather4([&](Index lane) { return quads + lane; }).v;
  }

  // Writes `first` plus the number of each lane that has its bit, and then anything, up to a lane's worth. Returns how
  // many count.
  static SCREE_INLINE Index list_lanes(Index bits, Index first, Index* to) {
    static constexpr auto kLists = [] {
      std::array<std::array<Index, kWidth>, 1U << kWidth> lists{};
      for (Index own = 0; own < lists.size(); ++own) {
        for (Index lane = 0, count = 0; lane < kWidth; ++lane) {
          if ((own >> lane & 1U) != 0) lists[own][count++] = lane;
        }
      }
      return lists;
    }();
    Mask lanes;
    memcpy(&lanes, kLists[bits].data(), sizeof lanes);
    lanes += static_cast<int>(first);
    memcpy(to, &lanes, sizeof lanes);
    return static_cast<Index>(__builtin_popcount(bits));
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
