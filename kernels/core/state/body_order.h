#pragma once

#include "kernels/core/base/span.h"

// A body's id is its identity, and its slot is where it lies for now. Its rank is its place among the rising ids, by
// which it is found and read out. Whatever a result depends on goes by its seat, never by its slot. Seats rise with the
// ids too, but for the bodies of a large scene that lists them in no order: those are seated by where they start.
namespace scree::kernels {

// The arrays are empty while each body's slot is its rank and its seat.
struct BodyOrder {
  Span<const Index> ranks;    // by slot
  Span<const Index> by_rank;  // slots
  Span<const Index> seats;    // by slot
  Span<const Index> runs;     // by slot: how often the seats have fallen before it

  [[nodiscard]] SCREE_INLINE bool is_by_id() const { return ranks.size() == 0; }
  [[nodiscard]] SCREE_INLINE Index rank_of(Index body) const { return is_by_id() ? body : ranks[body]; }
  [[nodiscard]] SCREE_INLINE Index at_rank(Index rank) const { return is_by_id() ? rank : by_rank[rank]; }
  [[nodiscard]] SCREE_INLINE Index seat_of(Index body) const { return is_by_id() ? body : seats[body]; }
  [[nodiscard]] SCREE_INLINE bool precedes(Index a, Index b) const { return seat_of(a) < seat_of(b); }
  // Within a run, slots and seats rise together.
  [[nodiscard]] SCREE_INLINE bool share_a_run(Index a, Index b) const { return is_by_id() || runs[a] == runs[b]; }
};

}  // namespace scree::kernels
