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
    const auto offer = [&](Index other) { return !may_meet(own.body, other) || visit(other); };
    const bool going =
        is_left_alone(own) || candidates(own, [&](const GridEntry& other, bool ours) {
          return !(overlap(own.bounds(), other.bounds()) && ours && own.pairs_with(other.tag)) || offer(other.body);
        });
    if (!going || (own.tag & kYieldingTag) == 0) return;
    for (Index i = 0; i < world.planes.size(); ++i) {
      const GridPlane plane = grid.planes[i];
      if (own.pairs_with(plane.tag) && reaches_plane(own, plane) && !offer(world.planes[i])) return;
    }
  }

 private:
  [[nodiscard]] SCREE_INLINE bool may_meet(Index a, Index b) const {
    if (world.params.readable(0, 1)->filtered == 0) return true;
    const Surface* one = world.surfaces.readable(world.bodies.traits[a].surface, 1);
    const Surface* other = world.surfaces.readable(world.bodies.traits[b].surface, 1);
    return (one->group & other->mask) != 0 && (other->group & one->mask) != 0;
  }

  // Spares a sleeping pile its search.
  [[nodiscard]] SCREE_INLINE bool is_left_alone(const GridEntry& own) const {
    if (own.is_restless() || world.counters[kSleepers] == 0) return false;
    Index level = own.level();
    for (Index left = world.counters[kOccupiedLevels] >> level; left != 0; left >>= 1U, ++level) {
      if ((left & 1U) != 0 && grid.any_slot_under(own, level, [&](Index slot) { return grid.stirred[slot] != 0; }))
        return false;
    }
    return true;
  }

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
              return visit(other, (other.tag & ~kKindTags) == tag && other.body >= lowest_id);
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

// Counts one more pair, and says whether to go on. A crowd has quadratically many, so a shared tally ends every search
// soon after the limit, and before a sum wraps.
SCREE_INLINE bool tally(const WorldView& world, Counter shared, Index& count) {
  constexpr Index kBatch = 32;
  return ++count % kBatch != 0 || world.counters.atomic_add(shared, kBatch) <= world.params[0].max_pairs;
}

SCREE_INLINE void require_pairs(const WorldView& world, Index pairs, Index capacity) {
  require(world.counters, kPairs, pairs, capacity);
  if (pairs > world.params[0].max_pairs) world.counters.set(kHalt, kTooManyPairs);
}

struct CountPairs {
  PairSearch search;
  Span<Index> counts;

  SCREE_HD void operator()(Index i) const {
    Index count = 0;
    search.partners(search.grid.sorted[i], [&](Index /*other*/) { return tally(search.world, kPairsSeen, count); });
    counts.set(i, count);
  }
};

struct PlanPairs {
  WorldView world;
  Span<const Index> first_pair;
  Index capacity;

  SCREE_HD void operator()() const { require_pairs(world, first_pair[world.counters[kGridEntries]], capacity); }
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
