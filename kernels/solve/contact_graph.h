#pragma once

#include "kernels/core/state/body_order.h"
#include "kernels/solve/slots.h"
#include "kernels/solve/thread_partitions.h"

// Who touches whom: a row for each pair that has points, and a place for its impulse on each of its bodies.
namespace scree::kernels {

// In place of a slot, for a side whose impulse needs none. kNoIndex is for a body that takes no impulses.
inline constexpr Index kToSum = kNoIndex - 1;

// Sorts one body's rows into the order in which it sums them: by bin, by the other body's seat, then by part.
SCREE_INLINE std::uint64_t summing_key(Counters counters, const BodyOrder& order, Index row, Index other) {
  return std::uint64_t{bin_of_row(counters, row) << 29U | order.seat_of(other)} << 32U | row;
}

struct ContactGraph {
  Span<Index> contact_of_pair;  // its position among those that have points, and so in the next cache
  // By row.
  Span<Index> pair;
  Span<Sides> sides;
  Span<Index> slot_of_side;  // two for each
  Span<Index> side_of_slot;  // by slot
  bool is_pushed = false;    // whether the passes go by slot_of_side or by side_of_slot; the other is then scratch
  // By body, padded to whole tiles.
  Span<Index> contacts;
  Span<Index> first_slot;  // see SlotsByBody::first
  Span<SlotRange> chunks;  // each body's lie together, but the bodies are in no fixed order
  ThreadPartitions thread_partitions;
};

}  // namespace scree::kernels
