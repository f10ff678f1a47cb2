#pragma once

#include "kernels/core/base/span.h"
#include "kernels/core/state/bodies.h"

// Puts the bodies in the order of a tree's leaves, by halving them again and again across their widest spread.
//
// The bodies are sorted once along each axis. A round splits every run of 2^bits places at its middle, and keeps each
// half sorted in all three lists. Only ranks matter, so unlike a Morton code this loses no resolution to a far stray.
namespace scree::kernels {

// Bits that sort as the floats do.
struct KeyAlongAxis {
  Span<const Float4> position;
  Span<Index> keys;
  Index axis;

  SCREE_HD void operator()(Index body) const {
    const auto bits = bit_cast<Index>(coordinate(position[body], axis));
    keys.set(body, (bits >> 31U) != 0 ? ~bits : bits | 0x80000000U);
  }

  static SCREE_INLINE float coordinate(Float4 point, Index axis) {
    if (axis == 0) return point.x;
    return axis == 1 ? point.y : point.z;
  }
};

// With a stable sort between them, these two group a list by world. The rounds then keep each world together.
struct KeyByWorld {
  Span<const BodyTraits> traits;
  Span<const Index> list;
  Span<Index> keys;

  SCREE_HD void operator()(Index place) const { keys.set(place, traits.readable(list[place], 1)->world); }
};

struct Reorder {
  Span<const Index> list;
  Span<const Index> order;
  Span<Index> reordered;

  SCREE_HD void operator()(Index place) const { reordered.set(place, list[order[place]]); }
};

// The three lists lie end to end.
struct Round {
  Span<const Index> lists;
  Index bodies;
  Index bits;

  [[nodiscard]] SCREE_INLINE Index half() const { return 1U << (bits - 1); }
  [[nodiscard]] SCREE_INLINE Index run_start(Index place) const { return place >> bits << bits; }
};

// For each run. The outer eighths are left out of the spread, so that a few strays do not choose every axis.
struct ChooseAxes {
  Round round;
  Span<const Float4> position;
  Span<Index> axes;

  SCREE_HD void operator()(Index run) const {
    const Index first = run << round.bits;
    const Index count = min(2 * round.half(), round.bodies - first);
    float widest = -1;
    Index chosen = 0;
    for (Index axis = 0; axis < 3; ++axis) {
      const auto at = [&](Index rank) {
        return KeyAlongAxis::coordinate(position[round.lists[axis * round.bodies + first + rank]], axis);
      };
      const float spread = at(count - 1 - count / 8) - at(count / 8);
      if (spread > widest) chosen = axis;
      widest = max(spread, widest);
    }
    axes.set(run, chosen);
  }
};

// For each place.
struct ChooseSides {
  Round round;
  Span<const Index> axes;
  Span<Index> is_upper;  // by body

  SCREE_HD void operator()(Index place) const {
    const Index body = round.lists[axes[place >> round.bits] * round.bodies + place];
    is_upper.set(body, (place & round.half()) != 0 ? 1 : 0);
  }
};

// For each entry of the lists.
struct MarkUpper {
  Span<const Index> lists;
  Span<const Index> is_upper;
  Span<Index> marks;

  SCREE_HD void operator()(Index entry) const { marks.set(entry, is_upper[lists[entry]]); }
};

// For each place.
struct SplitRuns {
  Round round;
  Span<const Index> upper_before;  // the scan of the marks
  Span<Index> split;

  SCREE_HD void operator()(Index place) const {
    SCREE_UNROLL
    for (Index axis = 0; axis < 3; ++axis) {
      const Index entry = axis * round.bodies + place;
      const Index start = axis * round.bodies + round.run_start(place);
      const Index before = upper_before[entry];
      const Index rank = before - upper_before[start];
      const Index upper = upper_before[entry + 1] - before;
      // Arithmetic, since a branch here would be a toss of a coin.
      split.set(upper * (start + round.half() + rank) + (1 - upper) * (entry - rank), round.lists[entry]);
    }
  }
};

}  // namespace scree::kernels
