#pragma once

#include "kernels/core/device/scan_lane.h"
#include "kernels/space/moved_bodies.h"
#include "kernels/space/proxy.h"
#include "kernels/space/slot_tree.h"

// A spatial hash with a level for each doubling of size. A body is filed once, in the cell of its bounds' low corner,
// on a level whose cells are as large as the largest bounds there. Cells that are neighbours along x have neighbouring
// slots, so a search reads a few runs of the sorted entries.
namespace scree::kernels {

struct Cell {
  int x;
  int y;
  int z;
};

struct alignas(8) GridLevel {
  float cell;  // m
  float inverse_cell;

  // Beyond the clamp, rounding would spread one body's search over many cells.
  [[nodiscard]] SCREE_INLINE int coordinate(float x) const {
    constexpr float kFarthest = 4194304;
    const float scaled = clamp(x * inverse_cell, -kFarthest, kFarthest);
    const int truncated = static_cast<int>(scaled);
    return truncated - (static_cast<float>(truncated) > scaled ? 1 : 0);
  }
  [[nodiscard]] SCREE_INLINE Cell cell_of(Vec3 p) const { return {coordinate(p.x), coordinate(p.y), coordinate(p.z)}; }
};

// Tells apart the rows of cells that one search may find in the same slots. It leaves room for kKindTags.
SCREE_INLINE Index row_tag(Index world, Index level, int y, int z) {
  return (world << 14U) | (level << 9U) | ((static_cast<Index>(y) & 7U) << 6U) | ((static_cast<Index>(z) & 7U) << 3U);
}

// A body that has just been put somewhere may lie in a sleeper.
SCREE_INLINE Index kind_tags(BodyTraits traits, bool moved) {
  return (traits.has(kYielding) ? kYieldingTag : 0) | (traits.has(kRestless | kFreshBody) ? kRestlessTag : 0) |
         (moved ? kMovedTag : 0);
}

struct alignas(16) GridEntry {
  Vec3 low;
  Index body;  // kNoIndex if it is not filed: a plane, or a body that does not exist
  Vec3 high;
  Index tag;

  [[nodiscard]] SCREE_INLINE Aabb bounds() const { return {low, high}; }
  [[nodiscard]] SCREE_INLINE Index world() const { return tag >> 14U; }
  [[nodiscard]] SCREE_INLINE Index level() const { return (tag >> 9U) & (kGridLevels - 1); }
  [[nodiscard]] SCREE_INLINE bool has_moved() const { return (tag & kMovedTag) != 0; }
  [[nodiscard]] SCREE_INLINE bool pairs_with(Index other_tag) const {
    return ((tag | other_tag) & kKindTags) == kKindTags;
  }
};

SCREE_INLINE SlotNode node_of(const WorldView& world, const GridEntry& entry) {
  const Surface* surface = world.surfaces.readable(world.bodies.traits.readable(entry.body, 1)->surface, 1);
  return {entry.low, surface->group, entry.high, surface->mask, entry.tag & kKindTags};
}

struct alignas(8) GridPlace {
  Index slot;
  Index rank;  // within the slot; it varies from run to run, and nothing depends on it
};

// Planes stay outside the hash: every body is tested against each of its world.
struct alignas(16) GridPlane {
  Vec3 origin;
  float advance;  // m, along its normal in the step
  Vec3 normal;
  float tilt;   // rad, in the step
  Index world;  // kNoIndex if it is gone
  Index tag;
  Index spare[2] = {};  // nvcc stores a record that has padding a byte at a time
};

struct Grid {
  Span<GridPlane> planes;
  // By body.
  Span<CollisionProxy> proxies;
  Span<LastMove> moves;      // empty in a world that keeps no manifolds
  Span<float> displacement;  // see next_displacement
  Span<Index> kinds;         // its kind tags
  Span<GridEntry> by_body;
  Span<Float4> ball_of_body;
  Span<GridPlace> places;
  // By level, by slot, and in the order of the slots.
  Span<GridLevel> levels;
  Span<Index> slot_size;
  Span<Index> slot_start;
  Span<GridEntry> sorted;
  Span<float> balls[4];  // x, y, z and the radius of each sorted entry, apart so that lanes can read through them
  SlotTree tree;
  Index hash_bits = 0;

  [[nodiscard]] SCREE_INLINE Index slot_count() const { return 1U << hash_bits; }

  // The multipliers are those of a low-discrepancy sequence, which spreads a block of rows evenly.
  [[nodiscard]] SCREE_INLINE Index slot_of(Index world, Index level, Cell cell) const {
    const Index row = static_cast<Index>(cell.y) * 0xC13FA9A9U + static_cast<Index>(cell.z) * 0x91E10DA5U +
                      (world * kGridLevels + level) * 0x9E3779B9U;
    return ((row >> (32 - hash_bits)) + static_cast<Index>(cell.x)) & (slot_count() - 1);
  }

  // The lowest id in the fullest slot, to name when there are too many pairs.
  [[nodiscard]] SCREE_INLINE Index crowded_body(const Bodies& bodies) const {
    Index fullest = 0;
    for (Index slot = 1; slot < slot_count(); ++slot) fullest = slot_size[slot] > slot_size[fullest] ? slot : fullest;
    Index body = kNoIndex;
    for (Index i = slot_start[fullest]; i < slot_start[fullest + 1]; ++i) body = min(bodies.id[sorted[i].body], body);
    return body;
  }
};

}  // namespace scree::kernels
