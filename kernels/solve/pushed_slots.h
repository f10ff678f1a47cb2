#pragma once

#include "kernels/solve/contact_graph.h"

// A CPU's slots: a row writes its impulse into a slot on each of its bodies. If one thread partition takes all of a
// body's rows, it adds them straight to that body's sum, in the same order.
namespace scree::kernels {

struct PushedSlots : SlotsByBody {
  static constexpr Index kLongBatch = 1;

  Span<Twist> impulses;       // by slot
  Span<Twist> sums;           // by body; empty without thread partitions
  Span<const Index> of_side;  // two for each row

  // The spare numbers come with the rest, at no cost.
  template <class T>
  SCREE_INLINE void start_sum(Index body) const {
    if (sums.size() > 0) store_record<T>(sums, body, {});
  }

  [[nodiscard]] SCREE_INLINE Twist in_slot(Index slot) const { return impulses[slot]; }

  // For a lane's worth of rows.
  template <class T>
  SCREE_INLINE void put(Span<const Sides> sides, Index row, const WideTwist<T>& on_a, const WideTwist<T>& on_b) const {
    constexpr Index kWidth = Lanes<T>::kWidth;
    const Index* slots = of_side.readable(2 * std::size_t{row}, 2 * std::size_t{kWidth});
    const Sides* bodies = sides.readable(row, kWidth);
    RecordOf<T> records_a[kWidth];
    Lanes<T>::scatter(on_a, [&](Index lane, const RecordOf<T>& record) { records_a[lane] = record; });
    if (Lanes<T>::all_are(slots, kToSum) && Lanes<T>::all_are(slots + kWidth, kToSum)) {
      return Lanes<T>::scatter(on_b, [&](Index lane, const RecordOf<T>& record) {
        add_to_sum<T>(bodies[lane].a, records_a[lane]);
        add_to_sum<T>(bodies[lane].b, record);
      });
    }
    Lanes<T>::scatter(on_b, [&](Index lane, const RecordOf<T>& record) {
      put_one<T>(slots[2 * std::size_t{lane}], bodies[lane].a, records_a[lane]);
      put_one<T>(slots[2 * std::size_t{lane} + 1], bodies[lane].b, record);
    });
  }

  // For a lane's worth of bodies. Their sums start again from zero.
  template <class T>
  [[nodiscard]] SCREE_INLINE WideTwist<T> take(Index first_body) const {
    const Index* firsts = first.readable(first_body, Lanes<T>::kWidth);
    if (sums.size() > 0 && Lanes<T>::all_are(firsts, kNoIndex))
      return Lanes<T>::gather([&](Index lane) { return take_sum<T>(first_body + lane); });
    return Lanes<T>::gather([&](Index lane) {
      const Index body = first_body + lane;
      if (firsts[lane] == kNoIndex) return sums.size() > 0 ? take_sum<T>(body) : RecordOf<T>{};
      return total<T>(body);
    });
  }

  // One body's sum, which stays.
  template <class T>
  [[nodiscard]] SCREE_INLINE RecordOf<T> peek(Index body) const {
    if (first[body] == kNoIndex) return sums.size() > 0 ? load_record<T>(sums, body) : RecordOf<T>{};
    return total<T>(body);
  }

 private:
  // Of a body that has slots.
  template <class T>
  [[nodiscard]] SCREE_INLINE RecordOf<T> total(Index body) const {
    const Index start = first[body];
    const Index count = contacts[body];
    if (count > kChunk) return sum_of_chunks<T>(start, count);
    RecordOf<T> sum{};
    for (Index k = 0; k < count; ++k) sum = sum + load_record<T>(impulses, start + k);
    return sum;
  }

  template <class T>
  SCREE_INLINE void add_to_sum(Index body, const RecordOf<T>& record) const {
    store_record<T>(sums, body, load_record<T>(sums, body) + record);
  }

  template <class T>
  [[nodiscard]] SCREE_INLINE RecordOf<T> take_sum(Index body) const {
    const RecordOf<T> sum = load_record<T>(sums, body);
    store_record<T>(sums, body, {});
    return sum;
  }

  template <class T>
  SCREE_INLINE void put_one(Index slot, Index body, const RecordOf<T>& record) const {
    if (slot == kToSum) {
      add_to_sum<T>(body, record);
    } else if (slot != kNoIndex) {
      store_record<T>(impulses, slot, record);
    }
  }
};

}  // namespace scree::kernels
