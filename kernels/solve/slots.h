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

  template <class T>
  [[nodiscard]] SCREE_INLINE RecordOf<T> sum_of_chunks(Index start, Index slots) const {
    RecordOf<T> sum{};
    for (Index k = 0; k * kChunk < slots; ++k) sum = sum + load_record<T>(chunk_sums, start + k);
    return sum;
  }
};

// In order. The loads of a batch are under way at once, which a GPU needs and a CPU sees to by itself.
template <Index kBatch, class Slots>
SCREE_INLINE Twist sum_of_slots(const Slots& slots, SlotRange range) {
  Twist sum{};
  for (Index done = 0; done < range.count; done += kBatch) {
    Twist batch[kBatch];
    SCREE_UNROLL
    for (Index k = 0; k < kBatch; ++k) batch[k] = slots.in_slot(range.first + min(done + k, range.count - 1));
    SCREE_UNROLL
    for (Index k = 0; k < kBatch; ++k) sum = sum + (done + k < range.count ? batch[k] : Twist{});
  }
  return sum;
}

template <class Slots>
struct SumChunks {
  Span<const SlotRange> chunks;
  Slots slots;

  SCREE_HD void operator()(Index i) const {
    slots.chunk_sums.set(i, sum_of_slots<Slots::kLongBatch>(slots, chunks[i]));
  }
};

}  // namespace scree::kernels
