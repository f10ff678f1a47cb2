#pragma once

#include "kernels/solve/slots.h"

// A GPU's slots: a row writes its impulse once, beside those of the next rows, and a slot only names a side of a row.
// That is 36 bytes, where a record for each body would be 64. Smaller records would not help: a body's slots are
// written far apart in time, so the parts of a sector would go to memory one by one.
namespace scree::kernels {

struct alignas(8) SpareNumbers {
  float first;
  float second;
};

// Its lanes are single floats.
struct PulledSlots : SlotsByBody {
  Span<Vec3> linear;          // by row, on b
  Span<Vec3> angular;         // two for each row
  Span<SpareNumbers> spares;  // by row; empty for the passes in which they are 0
  Span<const Index> side_of_slot;

  [[nodiscard]] PulledSlots without_spares() const {
    PulledSlots slots = *this;
    slots.spares = {};
    return slots;
  }

  template <class T>
  SCREE_INLINE void start_sum(Index /*body*/) const {}

  [[nodiscard]] SCREE_INLINE Twist in_slot(Index slot) const {
    const Index side = side_of_slot[slot];
    const Vec3 on_b = linear[side / 2];
    const SpareNumbers spare = spares.size() > 0 ? spares[side / 2] : SpareNumbers{0, 0};
    return {pack(side % 2 == 0 ? -on_b : on_b, spare.first), pack(angular[side], spare.second)};
  }

  // The two must have opposite linear parts and equal spare numbers.
  template <class T>
  SCREE_INLINE void put(Span<const Sides> /*sides*/, Index row, const WideTwist<T>& on_a,
                        const WideTwist<T>& on_b) const {
    linear.set(row, narrow(on_b.linear));
    angular.set(2 * std::size_t{row}, narrow(on_a.angular));
    angular.set(2 * std::size_t{row} + 1, narrow(on_b.angular));
    if (spares.size() > 0) spares.set(row, SpareNumbers{on_b.first_spare, on_b.second_spare});
  }

  template <class T>
  [[nodiscard]] SCREE_INLINE WideTwist<T> take(Index body) const {
    return widen(peek<T>(body));
  }

  template <class T>
  [[nodiscard]] SCREE_INLINE Twist peek(Index body) const {
    return total<float>(body, [&](Index slot) { return in_slot(slot); });
  }
};

}  // namespace scree::kernels
