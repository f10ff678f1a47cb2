// Correctly rounded arithmetic, comparisons and conversions. No .approx or .ftz form is known: only a GPU can say
// what the first gives, and neither belongs in the kernels.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "tests/cuda_offline/ptx/decoder.h"

namespace scree::ptx {
namespace {

// Single-precision instructions return this NaN whatever went in, where x86 keeps a sign and a payload.
float canonical(float value) { return std::isnan(value) ? std::bit_cast<float>(0x7FFFFFFFU) : value; }
double canonical(double value) { return value; }

// A NaN loses to a number, and -0 is less than +0.
template <class T>
T extreme(T a, T b, bool least) {
  if (std::isnan(a) || std::isnan(b)) return canonical(std::isnan(a) ? b : a);
  return (a == b ? std::signbit(a) : a < b) == least ? a : b;
}

template <class T>
void decode_rounded(Decoder& d) {
  if (d.is("div")) d.compute([](T a, T b) { return canonical(a / b); });
  if (d.is("rcp")) d.compute([](T a) { return canonical(1 / a); });
  if (d.is("sqrt")) d.compute([](T a) { return canonical(std::sqrt(a)); });
  if (d.is("fma") || d.is("mad")) d.compute([](T a, T b, T c) { return canonical(std::fma(a, b, c)); });
}

template <class T>
void decode_float_arithmetic(Decoder& d) {
  // Without .rn, ptxas may fuse the first three. They run unfused here, and the lint refuses them.
  if (d.take("rn")) decode_rounded<T>(d);
  if (d.is("add")) d.compute([](T a, T b) { return canonical(a + b); });
  if (d.is("sub")) d.compute([](T a, T b) { return canonical(a - b); });
  if (d.is("mul")) d.compute([](T a, T b) { return canonical(a * b); });
  if (d.is("neg")) d.compute([](T a) { return canonical(-a); });
  if (d.is("abs")) d.compute([](T a) { return canonical(std::abs(a)); });
  if (d.is("min")) d.compute([](T a, T b) { return extreme(a, b, true); });
  if (d.is("max")) d.compute([](T a, T b) { return extreme(a, b, false); });
  if (d.is("copysign")) d.compute([](T sign, T size) { return std::copysign(size, sign); });
}

template <class T>
void decode_class_test(Decoder& d) {
  if (d.take("finite")) d.compute([](T a) { return std::isfinite(a); });
  if (d.take("infinite")) d.compute([](T a) { return std::isinf(a); });
  if (d.take("number")) d.compute([](T a) { return !std::isnan(a); });
  if (d.take("notanumber")) d.compute([](T a) { return std::isnan(a); });
}

enum Outcome : std::uint8_t { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };

std::uint8_t take_comparison(Decoder& d) {
  // A name's index is the set of outcomes that satisfy it.
  constexpr std::array kNames{"",    "lt",  "eq",  "le",  "gt",  "ne",  "ge", "num",
                              "nan", "ltu", "equ", "leu", "gtu", "neu", "geu"};
  for (std::size_t outcomes = 1; outcomes < kNames.size(); ++outcomes) {
    if (d.take(kNames.at(outcomes))) return static_cast<std::uint8_t>(outcomes);
  }
  if (d.take("lo")) return kLess;
  if (d.take("ls")) return kLess | kEqual;
  if (d.take("hi")) return kGreater;
  return d.take("hs") ? kGreater | kEqual : 0;
}

// The fourth slot holds what "true" is in the result's type.
template <class T>
void compare(const Op& op, Machine& machine) {
  const T a = machine.get<T>(op.slots[1]);
  const T b = machine.get<T>(op.slots[2]);
  Outcome outcome = kUnordered;
  if (a < b) outcome = kLess;
  if (a == b) outcome = kEqual;
  if (a > b) outcome = kGreater;
  machine.set(op.slots[0], (op.mode & outcome) != 0 ? machine.get<std::uint64_t>(op.slots[3]) : 0);
}

enum class Rounding : std::uint8_t { kNearest, kTowardZero, kDown, kUp, kNone };

Rounding take_integer_rounding(Decoder& d) {
  if (d.take("rni")) return Rounding::kNearest;
  if (d.take("rzi")) return Rounding::kTowardZero;
  if (d.take("rmi")) return Rounding::kDown;
  return d.take("rpi") ? Rounding::kUp : Rounding::kNone;
}

template <class T>
T whole(T value, Rounding rounding) {
  if (rounding == Rounding::kNearest) return std::nearbyint(value);
  if (rounding == Rounding::kTowardZero) return std::trunc(value);
  return rounding == Rounding::kDown ? std::floor(value) : std::ceil(value);
}

template <class To, class From>
To saturate(From value) {
  using Limits = std::numeric_limits<To>;
  if (std::isnan(value))
    return sizeof(From) == 8 || sizeof(To) == 8 ? static_cast<To>(1ULL << (8 * sizeof(To) - 1)) : 0;
  if (value <= static_cast<From>(Limits::min())) return Limits::min();
  return value >= static_cast<From>(Limits::max()) ? Limits::max() : static_cast<To>(value);
}

template <class To, class From>
void decode_from_float(Decoder& d) {
  if (const Rounding rounding = take_integer_rounding(d); rounding != Rounding::kNone) {
    d.add_constant_operand(static_cast<std::uint64_t>(rounding));
    if constexpr (std::is_integral_v<To>) {
      d.compute([](From a, Rounding how) { return saturate<To>(whole(a, how)); });
    } else if constexpr (std::is_same_v<To, From>) {
      d.compute([](From a, Rounding how) { return canonical(whole(a, how)); });
    }
  } else if constexpr (std::is_floating_point_v<To>) {
    d.take("rn");
    if (d.take("sat")) {
      d.compute([](From a) { return a > 0 ? std::min(static_cast<To>(a), To{1}) : To{0}; });
    } else {
      d.compute([](From a) { return canonical(static_cast<To>(a)); });
    }
  }
}

}  // namespace

void decode_float(Decoder& decoder) {
  with_float(decoder.take_type(), [&]<class T>(T) {
    if (decoder.is("testp")) {
      decode_class_test<T>(decoder);
    } else {
      decode_float_arithmetic<T>(decoder);
    }
  });
}

void decode_comparison(Decoder& decoder) {
  const Type type = decoder.take_type();
  const bool gives_float = decoder.is("set") && decoder.take_type().kind == 'f';
  decoder.add_constant_operand(gives_float ? std::bit_cast<std::uint32_t>(1.0F) : ~std::uint64_t{0});
  decoder.op().mode = take_comparison(decoder);
  if (decoder.op().mode != 0) with_any(type, [&]<class T>(T) { decoder.bind(compare<T>, 4); });
}

void decode_conversion(Decoder& decoder) {
  const Type from = decoder.take_type();
  const Type to = decoder.take_type();
  with_any(from, [&]<class From>(From) {
    with_any(to, [&]<class To>(To) {
      if constexpr (std::is_floating_point_v<From>) {
        decode_from_float<To, From>(decoder);
      } else if (std::is_integral_v<To> || decoder.take("rn")) {
        decoder.compute([](From a) { return static_cast<To>(a); });
      }
    });
  });
}

}  // namespace scree::ptx
