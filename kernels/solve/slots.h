#pragma once

#include "kernels/core/math/lanes.h"
#include "kernels/core/state/bodies.h"

// How impulses get from rows to bodies with no float atomics. A body has a slot for each of its rows, and adds them up
// in the order of their summing keys, which gives the same bits on every device. Its slots are numbered together.
namespace scree::kernels {

// A body with more slots than this sums them in chunks of this size, and then the chunks.
inline constexpr Index kChunk = 64;

struct alignas(8) SlotRange {
  Index first;
  Index count;
};

// What PushedSlots and PulledSlots share.
struct SlotsByBody {
  Span<const Index> first;     // its first slot, or its first chunk if it has chunks; kNoIndex if it has neither
  Span<const Index> contacts;  // 0 unless it is dynamic
  Span<Twist> chunk_sums;

  // Of a body that has slots. in_slot(slot) gives the impulse in each.
  template <class T, class InSlot>
  [[nodiscard]] SCREE_INLINE RecordOf<T> total(Index body, InSlot in_slot) const {
    const Index start = first[body];
    const Index count = contacts[body];
    RecordOf<T> sum{};
    if (count > kChunk) {
      for (Index k = 0; k * kChunk < count; ++k) sum = sum + load_record<T>(chunk_sums, start + k);
    } else {
      for (Index k = 0; k < count; ++k) sum = sum + in_slot(start + k);
    }
    return sum;
  }
};

template <class Slots>
struct SumChunks {
  Span<const SlotRange> chunks;
  Slots slots;

  SCREE_HD void operator()(Index i) const {
    const SlotRange chunk = chunks[i];
    Twist sum{};
    for (Index k = 0; k < chunk.count; ++k) sum = sum + slots.in_slot(chunk.first + k);
    slots.chunk_sums.set(i, sum);
  }
};

}  // namespace scree::kernels
