// Logic, shifts and bit fields.
#include <algorithm>
#include <bit>

#include "tests/cuda_offline/ptx/decoder.h"

namespace scree::ptx {
namespace {

using U32 = std::uint32_t;
using U64 = std::uint64_t;

template <class T>
constexpr U32 kBits = 8 * sizeof(T);

template <class T>
U64 bit(T value, U32 index) {
  return (static_cast<U64>(value) >> index) & 1U;
}

template <class T>
T shift_right(T a, U32 count) {
  if (count < kBits<T>) return static_cast<T>(a >> count);
  return static_cast<T>(std::is_signed_v<T> ? 0 - bit(a, kBits<T> - 1) : 0);
}

template <class T>
T reverse(T a) {
  U64 result = 0;
  for (U32 i = 0; i < kBits<T>; ++i) result |= bit(a, i) << (kBits<T> - 1 - i);
  return static_cast<T>(result);
}

// The highest bit that differs from the sign, or 0xFFFFFFFF.
template <class T>
U32 find_highest(T a) {
  const bool negative = std::is_signed_v<T> && bit(a, kBits<T> - 1) != 0;
  return static_cast<U32>(std::bit_width(static_cast<std::make_unsigned_t<T>>(negative ? ~a : a))) - 1;
}

template <class T>
T extract(T a, std::uint8_t start, std::uint8_t length) {
  const U64 sign = std::is_signed_v<T> && length > 0 ? bit(a, std::min<U32>(start + length, kBits<T>) - 1) : 0;
  U64 result = 0;
  for (U32 i = 0; i < kBits<T>; ++i) result |= (i < length && start + i < kBits<T> ? bit(a, start + i) : sign) << i;
  return static_cast<T>(result);
}

template <class T>
T insert(T field, T base, std::uint8_t start, std::uint8_t length) {
  auto result = static_cast<U64>(base);
  for (U32 i = 0; i < length && start + i < kBits<T>; ++i) {
    result = (result & ~(U64{1} << (start + i))) | (bit(field, i) << (start + i));
  }
  return static_cast<T>(result);
}

U64 join(U32 low, U32 high) { return U64{high} << 32U | low; }

U32 permute(U32 a, U32 b, U32 selectors) {
  U32 result = 0;
  for (U32 i = 0; i < 4; ++i) {
    const U32 selector = selectors >> (4 * i);
    U32 byte = static_cast<std::uint8_t>(join(a, b) >> (8 * (selector & 7U)));
    if ((selector & 8U) != 0) byte = (byte >> 7U) * 0xFFU;
    result |= byte << (8 * i);
  }
  return result;
}

void decode_funnel_shift(Decoder& d) {
  const bool wraps = d.take("wrap");
  if (!wraps && !d.take("clamp")) return;
  d.add_constant_operand(wraps ? 31 : ~U32{0});
  if (d.take("l")) {
    d.compute([](U32 a, U32 b, U32 n, U32 mask) { return U32(join(a, b) << std::min(n & mask, 32U) >> 32U); });
  } else if (d.take("r")) {
    d.compute([](U32 a, U32 b, U32 n, U32 mask) { return U32(join(a, b) >> std::min(n & mask, 32U)); });
  }
}

template <class T>
void decode_logic(Decoder& d) {
  if (d.is("and")) d.compute([](T a, T b) { return static_cast<T>(a & b); });
  if (d.is("or")) d.compute([](T a, T b) { return static_cast<T>(a | b); });
  if (d.is("xor")) d.compute([](T a, T b) { return static_cast<T>(a ^ b); });
}

template <class T>
void decode_fields(Decoder& d) {
  using Unsigned = std::make_unsigned_t<T>;
  if (d.is("popc")) d.compute([](Unsigned a) { return std::popcount(a); });
  if (d.is("clz")) d.compute([](Unsigned a) { return std::countl_zero(a); });
  if (d.is("brev")) d.compute([](T a) { return reverse(a); });
  if (d.is("bfe")) d.compute([](T a, std::uint8_t start, std::uint8_t n) { return extract(a, start, n); });
  if (d.is("bfi")) d.compute([](T a, T b, std::uint8_t start, std::uint8_t n) { return insert(a, b, start, n); });
  if (d.is("bfind") && d.take("shiftamt")) {
    d.compute([](T a) { return find_highest(a) == ~U32{0} ? ~U32{0} : kBits<T> - 1 - find_highest(a); });
  } else if (d.is("bfind")) {
    d.compute([](T a) { return find_highest(a); });
  }
}

template <class T>
void decode_shifts(Decoder& d) {
  if (d.is("shl")) d.compute([](U64 a, U32 count) { return static_cast<T>(count < kBits<T> ? a << count : 0); });
  if (d.is("shr")) d.compute([](T a, U32 count) { return shift_right(a, count); });
  if constexpr (std::is_same_v<T, U32>) {
    if (d.is("shf")) decode_funnel_shift(d);
    if (d.is("prmt")) d.compute([](U32 a, U32 b, U32 selectors) { return permute(a, b, selectors); });
  }
}

}  // namespace

void decode_bits(Decoder& decoder) {
  const Type type = decoder.take_type();
  if (type.kind == 'p') {
    decode_logic<bool>(decoder);
    if (decoder.is("not")) decoder.compute([](bool a) { return !a; });
  }
  with_integer(type, [&]<class T>(T) {
    decode_logic<T>(decoder);
    if (decoder.is("not")) decoder.compute([](T a) { return static_cast<T>(~a); });
    if (decoder.is("cnot")) decoder.compute([](T a) { return a == 0; });
    decode_shifts<T>(decoder);
    decode_fields<T>(decoder);
  });
}

}  // namespace scree::ptx
