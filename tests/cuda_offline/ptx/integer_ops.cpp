// Integer arithmetic, which wraps.
#include <algorithm>
#include <limits>

#include "tests/cuda_offline/ptx/decoder.h"

namespace scree::ptx {
namespace {

template <class T>
using Exact = std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>;

template <class T>
T high_half(T a, T b) {
  return static_cast<T>(Exact<T>{a} * b >> (8 * sizeof(T)));
}

// A sum or a product of these is right in every narrower type, signed or not.
using Word = std::uint64_t;

template <class T>
void decode_product(Decoder& d) {
  if (d.is("mul")) d.add_constant_operand(0);
  if (d.take("lo")) {
    d.compute([](Word a, Word b, Word c) { return static_cast<T>(a * b + c); });
  } else if (d.take("hi")) {
    d.compute([](T a, T b, Word c) { return static_cast<T>(static_cast<Word>(high_half(a, b)) + c); });
  } else if (sizeof(T) < sizeof(Word) && d.take("wide")) {
    d.compute([](T a, T b, Word c) { return static_cast<Word>(a) * static_cast<Word>(b) + c; });
  }
}

template <class T>
Exact<T> divisor(T value) {
  if (value == 0) throw Fault(Fault::Kind::kOther, "an integer is divided by zero");
  return value;
}

template <class T>
void decode_integer_arithmetic(Decoder& d) {
  if (d.is("add")) d.compute([](Word a, Word b) { return static_cast<T>(a + b); });
  if (d.is("sub")) d.compute([](Word a, Word b) { return static_cast<T>(a - b); });
  if (d.is("mul") || d.is("mad")) decode_product<T>(d);
  if (d.is("div")) d.compute([](T a, T b) { return static_cast<T>(a / divisor(b)); });
  if (d.is("rem")) d.compute([](T a, T b) { return static_cast<T>(a % divisor(b)); });
  if (d.is("min")) d.compute([](T a, T b) { return std::min(a, b); });
  if (d.is("max")) d.compute([](T a, T b) { return std::max(a, b); });
  if constexpr (std::is_signed_v<T>) {
    if (d.is("neg")) d.compute([](T a) { return static_cast<T>(-Exact<T>{a}); });
    if (d.is("abs")) d.compute([](T a) { return static_cast<T>(a < 0 ? -Exact<T>{a} : a); });
  }
}

}  // namespace

void decode_integer(Decoder& decoder) {
  with_integer(decoder.take_type(), [&]<class T>(T) { decode_integer_arithmetic<T>(decoder); });
}

}  // namespace scree::ptx
