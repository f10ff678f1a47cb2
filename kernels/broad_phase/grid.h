#pragma once

#include "kernels/broad_phase/reach.h"
#include "kernels/state/world.h"

// A spatial hash with a level for each doubling of size. A body is filed once, in the cell of its bounds' low corner,
// on a level whose cells are as large as the largest bounds there. Cells that are neighbours along x have neighbouring
// slots, so a search reads a few runs of the sorted entries.
namespace scree::kernels {

inline constexpr Index kGridLevels = 32;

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

inline constexpr Index kYieldingTag = 1;
inline constexpr Index kRestlessTag = 2;
inline constexpr Index kKindTags = kYieldingTag | kRestlessTag;

// Tells apart the rows of cells that one search may find in the same slots. It leaves room for kKindTags.
SCREE_INLINE Index row_tag(Index world, Index level, int y, int z) {
  return (world << 13U) | (level << 8U) | ((static_cast<Index>(y) & 7U) << 5U) | ((static_cast<Index>(z) & 7U) << 2U);
}

SCREE_INLINE Index kind_tags(BodyTraits traits) {
  return (traits.has(kYielding) ? kYieldingTag : 0) | (traits.has(kRestless) ? kRestlessTag : 0);
}

struct alignas(16) GridEntry {
  Vec3 low;
  Index body;  // kNoIndex if it is not filed: a plane, or a body that does not exist
  Vec3 high;
  Index tag;

  [[nodiscard]] SCREE_INLINE Aabb bounds() const { return {low, high}; }
  [[nodiscard]] SCREE_INLINE Index world() const { return tag >> 13U; }
  [[nodiscard]] SCREE_INLINE Index level() const { return (tag >> 8U) & (kGridLevels - 1); }
  [[nodiscard]] SCREE_INLINE bool is_restless() const { return (tag & kRestlessTag) != 0; }
  [[nodiscard]] SCREE_INLINE bool pairs_with(Index other_tag) const {
    return ((tag | other_tag) & kKindTags) == kKindTags;
  }
};

struct alignas(8) GridPlace {
  Index slot;
  Index rank;  // within the slot; it varies from run to run, and nothing depends on it
};

// Planes stay outside the hash: every body is tested against each.
struct alignas(16) GridPlane {
  Vec3 origin;
  float advance;  // m, along its normal in the step
  Vec3 normal;
  float tilt;  // rad, in the step
  Index world;
  Index tag;
  Index spare[2] = {};  // nvcc stores a record that has padding a byte at a time
};

struct Grid {
  Span<GridPlane> planes;
  Span<GridEntry> by_body;
  Span<Index> level_extent;  // the bits of a positive float, which order as it does
  Span<GridLevel> levels;
  Span<GridPlace> places;
  Span<Index> slot_size;
  Span<Index> slot_start;
  Span<Index> stirred;  // by slot, while any body sleeps: whether a restless one overlaps a cell of it
  Span<GridEntry> sorted;
  Index hash_bits;

  [[nodiscard]] SCREE_INLINE Index slot_count() const { return 1U << hash_bits; }

  // The multipliers are those of a low-discrepancy sequence, which spreads a block of rows evenly.
  [[nodiscard]] SCREE_INLINE Index slot_of(Index world, Index level, Cell cell) const {
    const Index row = static_cast<Index>(cell.y) * 0xC13FA9A9U + static_cast<Index>(cell.z) * 0x91E10DA5U +
                      (world * kGridLevels + level) * 0x9E3779B9U;
    return ((row >> (32 - hash_bits)) + static_cast<Index>(cell.x)) & (slot_count() - 1);
  }

  // Whether test(slot) holds for any cell of a level that an entry overlaps.
  template <class Test>
  [[nodiscard]] SCREE_INLINE bool any_slot_under(const GridEntry& entry, Index level, Test test) const {
    const Cell first = levels[level].cell_of(entry.low);
    const Cell last = levels[level].cell_of(entry.high);
    for (int z = first.z; z <= last.z; ++z) {
      for (int y = first.y; y <= last.y; ++y) {
        for (int x = first.x; x <= last.x; ++x) {
          if (test(slot_of(entry.world(), level, {x, y, z}))) return true;
        }
      }
    }
    return false;
  }
};

struct ClearGrid {
  Counters counters;
  Grid grid;

  SCREE_HD void operator()(Index slot) const {
    grid.slot_size.set(slot, 0);
    if (counters[kSleepers] > 0) grid.stirred.set(slot, 0);
    for (Index level = slot; level < kGridLevels; level += grid.slot_count()) grid.level_extent.set(level, 0);
  }
};

// Bounds that hold a body for the whole step, so that fast pairs are found before they touch.
struct SweepBounds {
  WorldView world;
  Grid grid;

  SCREE_HD void operator()(Index i) const {
    const BodyTraits traits = world.bodies.traits[i];
    const Shape shape = world.shape_of(i);
    world.held_back.set(i, 0);
    if (shape.kind == ShapeKind::kPlane || !(traits.exists() || traits.has(kOnTrial)))
      return grid.by_body.set(i, {Vec3(0), kNoIndex, Vec3(0), 0});

    const StepParams params = world.params[0];
    const Collider collider =
        place(world.shapes, shape, world.bodies.orientation[i].quat(), world.bodies.position[i].xyz());
    const Aabb bounds = swept_bounds(collider, reach_of(world, i, shape));
    const float extent = max(largest(bounds.high - bounds.low), 0.5F * params.finest_cell);
    const Index level = min((bit_cast<Index>(extent / params.finest_cell) >> 23U) - 126, kGridLevels - 1);
    grid.level_extent.atomic_max(level, bit_cast<Index>(extent));
    grid.by_body.set(i, {bounds.low, i, bounds.high, row_tag(traits.world, level, 0, 0) | kind_tags(traits)});
  }
};

struct SweepPlanes {
  WorldView world;
  Grid grid;

  SCREE_HD void operator()(Index i) const {
    const Index body = world.planes[i];
    const BodyTraits traits = world.bodies.traits[body];
    const Twist velocity = world.bodies.velocity[body];
    const Vec3 normal = world.bodies.orientation[body].quat() * world.shapes.table[traits.shape].size;
    const float dt = world.params[0].dt;
    grid.planes.set(i, {world.bodies.position[body].xyz(), max(dot(velocity.linear.xyz(), normal) * dt, 0.0F), normal,
                        plane_tilt(velocity, normal, dt), traits.world, kind_tags(traits)});
  }
};

struct SizeLevels {
  Counters counters;
  Grid grid;

  SCREE_HD void operator()() const {
    Index occupied = 0;
    for (Index level = 0; level < kGridLevels; ++level) {
      if (grid.level_extent[level] == 0) continue;
      const float cell = bit_cast<float>(grid.level_extent[level]) * 1.00001F;  // the extent was rounded
      grid.levels.set(level, {cell, 1 / cell});
      occupied |= 1U << level;
    }
    counters.set(kOccupiedLevels, occupied);
  }
};

// With a scan between them, this and SortIntoSlots are a counting sort by slot.
struct CountSlots {
  Counters counters;
  Grid grid;

  SCREE_HD void operator()(Index i) const {
    const GridEntry entry = grid.by_body[i];
    if (entry.body == kNoIndex) return;
    const Index slot = grid.slot_of(entry.world(), entry.level(), grid.levels[entry.level()].cell_of(entry.low));
    grid.places.set(i, {slot, grid.slot_size.atomic_add(slot, 1)});
    if (counters[kSleepers] == 0 || !entry.is_restless()) return;
    static_cast<void>(grid.any_slot_under(entry, entry.level(), [&](Index under) {
      grid.stirred.atomic_max(under, 1);
      return false;
    }));
  }
};

struct SortIntoSlots {
  Counters counters;
  Grid grid;

  SCREE_HD void operator()(Index i) const {
    if (i == 0) counters.set(kGridEntries, grid.slot_start[grid.slot_count()]);
    GridEntry entry = grid.by_body[i];
    if (entry.body == kNoIndex) return;
    const Cell cell = grid.levels[entry.level()].cell_of(entry.low);
    entry.tag |= row_tag(0, 0, cell.y, cell.z);
    const GridPlace place = grid.places[i];
    grid.sorted.set(grid.slot_start[place.slot] + place.rank, entry);
  }
};

}  // namespace scree::kernels
