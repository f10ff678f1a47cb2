#pragma once

#include "kernels/core/state/world.h"

namespace scree::kernels {

// What the kernels that find a step's events work on. A candidate is a contact of the cache, or after those a pair of a
// sensor and a body. The candidates that hold become sightings, which are put in the order of their keys.
struct SenseWork {
  WorldView world;
  Senses senses;
  Span<std::uint64_t> unsorted_pairs;  // a sensor's place, then a body's rank
  Span<std::uint64_t> pairs;
  Span<std::uint64_t> unsorted_touches;  // two ranks
  Span<std::uint64_t> touches;
  Span<Index> marks;  // by candidate, and later by overlap pair
  Span<Index> marked_before;
  Span<OverlapPair> sightings;
  Span<OverlapPair> next_overlap_pairs;

  [[nodiscard]] SCREE_INLINE Index tally(Tally which) const { return senses.tallies[which]; }

  // If it does not fit, the host grows the buffers and has the events found again.
  SCREE_INLINE void require(Tally which, Index needed, std::size_t capacity) const {
    senses.tallies.set(which, needed);
    if (needed > capacity) world.counters.set(kStatus, kEventsNeedRoom);
  }

  // Where a candidate's sighting goes, or kNoIndex.
  [[nodiscard]] SCREE_INLINE Index place_of(Index candidate) const {
    return marked_before[candidate + 1] > marked_before[candidate] ? marked_before[candidate] : Index{kNoIndex};
  }
};

struct Lookup {
  Index place;  // at which the key is, or would be
  bool found;
};

SCREE_INLINE Lookup look_up(Span<const OverlapPair> list, Index count, const OverlapPairKey& key) {
  const Index place = partition_point(0, count, [&](Index i) { return list.readable(i, 1)->key < key; });
  return {place, place < count && !(key < list.readable(place, 1)->key)};
}

}  // namespace scree::kernels
