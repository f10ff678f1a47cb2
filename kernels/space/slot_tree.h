#pragma once

#include "kernels/core/shapes/bounds.h"

// A cubic cell can hold any number of bodies that make no pairs: rods, plates, static bodies, or those that masks keep
// apart. If some slot is that full, a bounding tree over the grid's sorted entries lets a search skip most of a run.
namespace scree::kernels {

inline constexpr Index kFullSlot = 64;  // entries

// A search reports a pair whose bodies have all three between them.
inline constexpr Index kYieldingTag = 1;
inline constexpr Index kRestlessTag = 2;
inline constexpr Index kMovedTag = 4;
inline constexpr Index kKindTags = kYieldingTag | kRestlessTag | kMovedTag;

// The union of some entries' bounds, groups, masks and kind tags.
struct alignas(16) SlotNode {
  Vec3 low{kHuge};
  Index group = 0;
  Vec3 high{-kHuge};
  Index mask = 0;
  Index kinds = 0;
  Index spare[3] = {};

  [[nodiscard]] SCREE_INLINE SlotNode with(const SlotNode& other) const {
    return {min(low, other.low), group | other.group, max(high, other.high), mask | other.mask, kinds | other.kinds};
  }
  [[nodiscard]] SCREE_INLINE bool may_pair_with(const SlotNode& other) const {
    return both(both((kinds | other.kinds) == kKindTags, overlap({low, high}, {other.low, other.high})),
                both((group & other.mask) != 0, (other.group & mask) != 0));
  }
};

// A node covers 2^bits entries, for each multiple of kFanBits. Nodes are numbered as in a heap, so they need no links.
struct SlotTree {
  static constexpr Index kFanBits = 3;
  static constexpr Index kFan = 1U << kFanBits;

  Span<SlotNode> nodes;
  Index entry_bits = 0;

  [[nodiscard]] SCREE_INLINE Index node_of(Index entry, Index bits) const {
    return ((1U << entry_bits) + entry) >> bits;
  }

  // The first entry from `at` on whose lowest node may pair with `own`; else `end`.
  [[nodiscard]] SCREE_INLINE Index skip(const SlotNode& own, Index at, Index end) const {
    for (Index bits = kFanBits; at < end; at = ((at >> bits) + 1) << bits) {
      while (bits + kFanBits <= entry_bits && (at & ((kFan << bits) - 1)) == 0) bits += kFanBits;
      for (; nodes.readable(node_of(at, bits), 1)->may_pair_with(own); bits -= kFanBits) {
        if (bits == kFanBits) return at;
      }
    }
    return end;
  }
};

}  // namespace scree::kernels
