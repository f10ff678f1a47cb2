#pragma once

#include "kernels/device/lanes.h"
#include "kernels/state/bodies.h"

// How impulses get from rows to bodies with no float atomics. A body adds them up in the order of its rows, which gives
// the same bits on every device. In general each goes into a slot of its own, and a body's slots lie together. If one
// strand takes all of a body's rows, it adds them straight to that body's sum, in the same order.
namespace scree::kernels {

// A body with more slots than this sums them in chunks of this size, and then the chunks.
inline constexpr Index kChunk = 64;
// In place of a slot. kNoIndex is for a body that takes no impulses.
inline constexpr Index kToSum = kNoIndex - 1;

struct alignas(8) SlotRange {
  Index first;
  Index count;
};

struct Slots {
  Span<Twist> impulses;       // Before a split, the spare numbers are a contact's load and whether it counts.
  Span<Twist> sums;           // by body; empty without strands
  Span<const Index> of_side;  // two for each row
  // By body.
  Span<const Index> first;     // kNoIndex if it has no slots
  Span<const Index> contacts;  // 0 unless it is dynamic

  // For a lane's worth of rows.
  template <class T>
  SCREE_INLINE void put(Span<const Sides> sides, Index row, const WideTwist<T>& on_a, const WideTwist<T>& on_b) const {
    constexpr Index kWidth = Lanes<T>::kWidth;
    const Index* slots = of_side.readable(2 * std::size_t{row}, 2 * std::size_t{kWidth});
    const Sides* bodies = sides.readable(row, kWidth);
    RecordOf<T> records_a[kWidth];
    Lanes<T>::scatter(on_a, [&](Index lane, const RecordOf<T>& record) { records_a[lane] = record; });
    if (kMayHaveSums && Lanes<T>::all_are(slots, kToSum) && Lanes<T>::all_are(slots + kWidth, kToSum)) {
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
    if (kMayHaveSums && sums.size() > 0 && Lanes<T>::all_are(firsts, kNoIndex))
      return Lanes<T>::gather([&](Index lane) { return take_sum<T>(first_body + lane); });
    return Lanes<T>::gather([&](Index lane) {
      const Index body = first_body + lane;
      if (firsts[lane] == kNoIndex) return kMayHaveSums && sums.size() > 0 ? take_sum<T>(body) : RecordOf<T>{};
      const Index count = contacts[body];
      const Index stride = count > kChunk ? kChunk : 1;
      RecordOf<T> sum{};
      for (Index k = 0; k < count; k += stride) sum = sum + load_record<T>(impulses, firsts[lane] + k);
      return sum;
    });
  }

 private:
#ifdef __CUDA_ARCH__
  static constexpr bool kMayHaveSums = false;
#else
  static constexpr bool kMayHaveSums = true;
#endif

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
    if (kMayHaveSums && slot == kToSum) {
      add_to_sum<T>(body, record);
    } else if (slot != kNoIndex) {
      store_record<T>(impulses, slot, record);
    }
  }
};

// Leaves the sum of a chunk in its first slot.
struct SumChunks {
  Span<const SlotRange> chunks;
  Span<Twist> slots;

  SCREE_HD void operator()(Index i) const {
    const SlotRange chunk = chunks[i];
    Twist sum{};
    for (Index k = 0; k < chunk.count; ++k) sum = sum + slots[chunk.first + k];
    slots.set(chunk.first, sum);
  }
};

}  // namespace scree::kernels
