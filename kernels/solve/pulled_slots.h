#pragma once

#include "kernels/solve/slots.h"

// A GPU's slots: a row writes its impulse once, beside those of the next rows, and a slot only names a side of a row.
// That is 48 bytes, where a record for each body would be 64, and a slot's part of it takes two loads.
namespace scree::kernels {

// Its lanes are single floats.
struct PulledSlots : SlotsByBody {
  static constexpr Index kLongBatch = 16;  // see sum_of_slots()

  Span<Float4> impulses;  // three for each row: the angular one on a, the linear one on b, and the angular one on b
  Span<const Index> side_of_slot;

  template <class T>
  SCREE_INLINE void start_sum(Index /*body*/) const {}

  [[nodiscard]] SCREE_INLINE Twist in_slot(Index slot) const {
    const Index side = side_of_slot[slot];
    const std::size_t middle = 3 * std::size_t{side / 2} + 1;
    const Float4 on_b = impulses[middle];
    return {pack(side % 2 == 0 ? -on_b.xyz() : on_b.xyz(), on_b.w), impulses[side % 2 == 0 ? middle - 1 : middle + 1]};
  }

  // The two must have opposite linear parts and equal spare numbers.
  template <class T>
  SCREE_INLINE void put(Span<const Sides> /*sides*/, Index row, const WideTwist<T>& on_a,
                        const WideTwist<T>& on_b) const {
    impulses.set(3 * std::size_t{row}, pack(narrow(on_a.angular), on_b.second_spare));
    impulses.set(3 * std::size_t{row} + 1, pack(narrow(on_b.linear), on_b.first_spare));
    impulses.set(3 * std::size_t{row} + 2, pack(narrow(on_b.angular), on_b.second_spare));
  }

  template <class T>
  [[nodiscard]] SCREE_INLINE WideTwist<T> take(Index body) const {
    return widen(peek<T>(body));
  }

  template <class T>
  [[nodiscard]] SCREE_INLINE Twist peek(Index body) const {
    const SlotRange own{first[body], contacts[body]};
    return own.count > kChunk ? sum_of_chunks<float>(own.first, own.count) : sum_of_slots<4>(*this, own);
  }
};

}  // namespace scree::kernels
