#pragma once

#include "kernels/broad_phase/grid.h"

namespace scree::kernels {

// Finds each pair from one side only: from the smaller level, or within a level from the earlier row, or the lower id.
// A visitor returns false to end the search.
struct PairSearch {
  WorldView world;
  Grid grid;

  // visit(other entry, whether the pair is this body's to report) for every entry that the search looks at.
  template <class Visit>
  SCREE_INLINE bool candidates(const GridEntry& own, Visit visit) const {
    Index level = own.level();
    for (Index left = world.counters[kOccupiedLevels] >> level; left != 0; left >>= 1U, ++level) {
      if ((left & 1U) != 0 && !search_level(own, level, visit)) return false;
    }
    return true;
  }

  // visit(other body) for every pair that is this body's to report.
  template <class Visit>
  SCREE_INLINE void partners(const GridEntry& own, Visit visit) const {
    const bool going = candidates(own, [&](const GridEntry& other, bool ours) {
      return !(overlap(own.bounds(), other.bounds()) && ours && (own.is_dynamic() || other.is_dynamic())) ||
             visit(other.body);
    });
    if (!going || !own.is_dynamic()) return;
    for (Index i = 0; i < world.planes.size(); ++i) {
      if (reaches_plane(own, grid.planes[i]) && !visit(world.planes[i])) return;
    }
  }

 private:
  template <class Visit>
  SCREE_INLINE bool search_level(const GridEntry& own, Index level, Visit visit) const {
    const GridLevel scale = grid.levels[level];
    const Cell first = scale.cell_of(own.low - scale.cell);
    const Cell last = scale.cell_of(own.high);
    const bool same_level = level == own.level();
    const Cell home = same_level ? scale.cell_of(own.low) : first;
    const auto run = static_cast<Index>(last.x - first.x + 1);
    for (int z = home.z; z <= last.z; ++z) {
      for (int y = z == home.z ? home.y : first.y; y <= last.y; ++y) {
        const Index tag = row_tag(own.world(), level, y, z);
        const Index lowest_id = same_level && y == home.y && z == home.z ? own.body + 1 : 0;
        const bool going =
            search_slots(grid.slot_of(own.world(), level, {first.x, y, z}), run, [&](const GridEntry& other) {
              return visit(other, (other.tag & ~kDynamicBody) == tag && other.body >= lowest_id);
            });
        if (!going) return false;
      }
    }
    return true;
  }

  // A run of slots may wrap round the table's end.
  template <class Visit>
  SCREE_INLINE bool search_slots(Index slot, Index run, Visit visit) const {
    while (run > 0) {
      const Index piece = min(run, grid.slot_count() - slot);
      const Index end = grid.slot_start[slot + piece];
      for (Index i = grid.slot_start[slot]; i < end; ++i) {
        if (!visit(grid.sorted[i])) return false;
      }
      run -= piece;
      slot = 0;
    }
    return true;
  }

  [[nodiscard]] static SCREE_INLINE bool reaches_plane(const GridEntry& own, const GridPlane& plane) {
    if (plane.world != own.world()) return false;
    const Vec3 half = (own.high - own.low) * 0.5F;
    const Vec3 offset = (own.low - plane.origin) + half;
    const float swing = plane.tilt > 0 ? plane.tilt * (length(offset) + length(half)) : 0.0F;
    return dot(offset, plane.normal) - dot(half, abs(plane.normal)) <= plane.advance + swing;
  }
};

struct CountPairs {
  PairSearch search;
  Span<Index> counts;

  SCREE_HD void operator()(Index i) const {
    // A crowd has quadratically many pairs. A shared tally ends the search soon after the limit, and before a sum
    // wraps.
    constexpr Index kBatch = 32;
    const Counters counters = search.world.counters;
    const GridEntry own = search.grid.sorted[i];
    Index count = 0;
    search.partners(own, [&](Index /*other*/) {
      return ++count % kBatch != 0 || counters.atomic_add(kPairsSeen, kBatch) <= search.world.params[0].max_pairs;
    });
    counts.set(i, count);
  }
};

struct PlanPairs {
  WorldView world;
  Span<const Index> first_pair;
  Index capacity;

  SCREE_HD void operator()() const {
    const Index pairs = first_pair[world.counters[kGridEntries]];
    require(world.counters, kPairs, pairs, capacity);
    if (pairs > world.params[0].max_pairs) world.counters.set(kHalt, kTooManyPairs);
  }
};

struct FillPairs {
  PairSearch search;
  Span<const Index> first_pair;
  Span<std::uint64_t> pairs;

  SCREE_HD void operator()(Index i) const {
    Index next = first_pair[i];
    const Index end = first_pair[i + 1];
    if (next == end) return;
    const GridEntry own = search.grid.sorted[i];
    search.partners(own, [&](Index other) {
      pairs.set(next, search.world.keys.key(own.body, other));
      return ++next < end;
    });
  }
};

}  // namespace scree::kernels
