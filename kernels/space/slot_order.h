#pragma once

#include "kernels/core/math/random.h"
#include "kernels/space/grid.h"

// The kernels that sort the entries within full slots, and build the slot tree over them. A key has no room for all
// that it is sorted by, so there are two sorts: by likeness and place, and then by slot.
namespace scree::kernels {

struct SlotOrder {
  WorldView world;
  Grid grid;
  Span<std::uint64_t> keys;
  Span<std::uint64_t> by_place;  // each ends in a body
  Span<std::uint64_t> by_slot;   // each ends in a position in by_place
};

// Bodies of like bounds, kinds and filters come together. Among those, a Morton code that counts in their own extents
// puts neighbours together, so that rods are parted across their length and plates along their normal.
struct KeyByPlace {
  static constexpr Index kLikenessBits = 16;
  static constexpr Index kPlaceBits = 22;
  static constexpr Index kAxisBits = 16;

  SlotOrder order;

  SCREE_HD void operator()(Index body) const {
    const Grid& grid = order.grid;
    const GridEntry entry = grid.by_body[body];
    const bool matters = entry.body != kNoIndex && grid.slot_size[grid.places[body].slot] > kFullSlot;
    order.keys.set(body, (matters ? key_of(entry) << order.world.keys.id_bits : 0) | body);
  }

 private:
  [[nodiscard]] SCREE_INLINE std::uint64_t key_of(const GridEntry& entry) const {
    const GridLevel level = order.grid.levels[entry.level()];
    const SlotNode node = node_of(order.world, entry);
    // At most 32 filters are told apart, so that bodies with one each still lie by place.
    std::uint64_t likeness = mix_bits(std::uint64_t{node.group} << 32U | node.mask) >> 59U << 32U | entry.tag;
    Index bits[3];
    Index place[3];
    SCREE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const float share = clamp((entry.high[axis] - entry.low[axis]) * level.inverse_cell, 0x1p-15F, 0.5F);
      bits[axis] = ((126 - (bit_cast<Index>(share) >> 23U)) & ~1U) + 2;
      const int cell = level.coordinate(entry.low[axis]);
      const float within = clamp(entry.low[axis] * level.inverse_cell - static_cast<float>(cell), 0.0F, 1.0F);
      place[axis] = static_cast<Index>(static_cast<int>(within * static_cast<float>((1 << bits[axis]) - 1)));
      likeness = mix_bits(likeness + kGoldenGamma) + (std::uint64_t{bits[axis]} << 32U | static_cast<Index>(cell));
    }
    std::uint64_t code = 0;
    for (Index bit = kAxisBits; bit-- > 0;) {
      SCREE_UNROLL
      for (int axis = 0; axis < 3; ++axis) code = bit < bits[axis] ? code << 1U | (place[axis] >> bit & 1U) : code;
    }
    code >>= max(bits[0] + bits[1] + bits[2], Index{kPlaceBits}) - kPlaceBits;
    return mix_bits(likeness) >> (64 - kLikenessBits) << kPlaceBits | code;
  }
};

// Bodies that are not filed come last.
struct KeyBySlot {
  SlotOrder order;

  SCREE_HD void operator()(Index i) const {
    const Grid& grid = order.grid;
    const Index body = order.world.keys.high(order.by_place[i]);
    const Index slot = grid.by_body.readable(body, 1)->body != kNoIndex ? grid.places[body].slot : grid.slot_count();
    order.keys.set(i, std::uint64_t{slot} << order.world.keys.id_bits | i);
  }
};

// The nodes that cover 2^bits entries each. The lowest also give their bodies the ranks that the sorts have found.
struct FillSlotNodes {
  SlotOrder order;
  Index bits;

  SCREE_HD void operator()(Index i) const {
    const SlotTree& tree = order.grid.tree;
    if (i >= 1U << (tree.entry_bits - bits)) return;
    const Index own = tree.node_of(i << bits, bits);
    SlotNode node;
    for (Index k = 0; k < SlotTree::kFan; ++k) {
      node = node.with(bits > SlotTree::kFanBits ? tree.nodes[own * SlotTree::kFan + k] : rank((i << bits) + k));
    }
    tree.nodes.set(own, node);
  }

 private:
  [[nodiscard]] SCREE_INLINE SlotNode rank(Index entry) const {
    const Grid& grid = order.grid;
    if (entry >= grid.slot_start[grid.slot_count()]) return {};
    const PairKeys keys = order.world.keys;
    const Index slot = keys.low(order.by_slot[entry]);
    const Index body = keys.high(order.by_place[keys.high(order.by_slot[entry])]);
    grid.places.set(body, {slot, entry - grid.slot_start[slot]});
    return node_of(order.world, grid.by_body[body]);
  }
};

// The tree has no room, and no launches, until some slot has been full.
struct RequireSlotTree {
  Counters counters;
  Index capacity;

  SCREE_HD void operator()() const { require(counters, kSlotTreeBodies, counters[kSlotTreeBodies], capacity); }
};

}  // namespace scree::kernels
