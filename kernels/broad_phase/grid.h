#pragma once

#include "kernels/broad_phase/probe.h"
#include "kernels/broad_phase/stirring.h"
#include "kernels/device/scan_lane.h"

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

// A search reports a pair whose bodies have all three between them.
inline constexpr Index kYieldingTag = 1;
inline constexpr Index kRestlessTag = 2;
inline constexpr Index kStirredTag = 4;
inline constexpr Index kKindTags = kYieldingTag | kRestlessTag | kStirredTag;

// Tells apart the rows of cells that one search may find in the same slots. It leaves room for kKindTags.
SCREE_INLINE Index row_tag(Index world, Index level, int y, int z) {
  return (world << 14U) | (level << 9U) | ((static_cast<Index>(y) & 7U) << 6U) | ((static_cast<Index>(z) & 7U) << 3U);
}

SCREE_INLINE Index kind_tags(BodyTraits traits, bool stirred) {
  return (traits.has(kYielding) ? kYieldingTag : 0) | (traits.has(kRestless) ? kRestlessTag : 0) |
         (stirred ? kStirredTag : 0);
}

struct alignas(16) GridEntry {
  Vec3 low;
  Index body;  // kNoIndex if it is not filed: a plane, or a body that does not exist
  Vec3 high;
  Index tag;

  [[nodiscard]] SCREE_INLINE Aabb bounds() const { return {low, high}; }
  [[nodiscard]] SCREE_INLINE Index world() const { return tag >> 14U; }
  [[nodiscard]] SCREE_INLINE Index level() const { return (tag >> 9U) & (kGridLevels - 1); }
  [[nodiscard]] SCREE_INLINE bool is_stirred() const { return (tag & kStirredTag) != 0; }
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
  // By body.
  Span<Probe> probes;
  Span<LastMove> moves;  // empty in a world that keeps no manifolds
  Span<float> odometer;  // see next_odometer
  Span<Index> kinds;     // its kind tags
  Span<GridEntry> by_body;
  Span<Float4> ball_of_body;
  Span<GridPlace> places;
  // By level, by slot, and in the order of the slots.
  Span<Index> level_extent;  // the bits of a positive float, which order as it does
  Span<Index> level_stirred;
  Span<GridLevel> levels;
  Span<Index> slot_size;
  Span<Index> slot_start;
  Span<GridEntry> sorted;
  Span<float> balls[4];  // x, y, z and the radius of each sorted entry, apart so that lanes can read through them
  Index hash_bits = 0;

  [[nodiscard]] SCREE_INLINE Index slot_count() const { return 1U << hash_bits; }

  // The multipliers are those of a low-discrepancy sequence, which spreads a block of rows evenly.
  [[nodiscard]] SCREE_INLINE Index slot_of(Index world, Index level, Cell cell) const {
    const Index row = static_cast<Index>(cell.y) * 0xC13FA9A9U + static_cast<Index>(cell.z) * 0x91E10DA5U +
                      (world * kGridLevels + level) * 0x9E3779B9U;
    return ((row >> (32 - hash_bits)) + static_cast<Index>(cell.x)) & (slot_count() - 1);
  }

  // The first body in the fullest slot, to name when there are too many pairs.
  [[nodiscard]] SCREE_INLINE Index crowded_body() const {
    Index fullest = 0;
    for (Index slot = 1; slot < slot_count(); ++slot) fullest = slot_size[slot] > slot_size[fullest] ? slot : fullest;
    Index body = kNoIndex;
    for (Index i = slot_start[fullest]; i < slot_start[fullest + 1]; ++i) body = min(sorted[i].body, body);
    return body;
  }
};

struct ClearLevels {
  Grid grid;

  SCREE_HD void operator()() const {
    for (Index level = 0; level < kGridLevels; ++level) {
      grid.level_extent.set(level, 0);
      grid.level_stirred.set(level, 0);
    }
  }
};

struct ClearSlots {
  Span<Index> slot_size;

  SCREE_HD void operator()(Index slot) const { slot_size.set(slot, 0); }
};

// One body in this many is counted if it is stirred. Only the method of the search depends on the count.
inline constexpr Index kStirredSample = 61;

// Bounds that hold a body for the whole step, so that fast pairs are found before they touch.
struct SweepBounds {
  WorldView world;
  Grid grid;

  SCREE_HD void operator()(Index i) const {
    const BodyTraits traits = world.bodies.traits[i];
    const Shape shape = world.shape_of(i);
    world.held_back.set(i, 0);
    if (!(traits.exists() || traits.has(kOnTrial))) {
      grid.odometer.set(i, 0);
      grid.kinds.set(i, Index{kStirredTag});
      return leave_out(i);
    }
    const Reach reach = reach_of(world, i, shape);
    const LastMove move = last_move(world.bodies, i, shape);
    const float odometer = next_odometer(world, i, shape, reach, move);
    const bool stirred = odometer < 0;
    const Index kinds = kind_tags(traits, stirred);
    grid.probes.set(i, make_probe(world, i, shape, reach));
    if (grid.moves.size() > 0) grid.moves.set(i, move);
    grid.odometer.set(i, odometer);
    grid.kinds.set(i, kinds);
    if (stirred) world.counters.atomic_max(kAnyStirred, 1);
    if (stirred && i % kStirredSample == 0) world.counters.atomic_add(kStirredBodies, kStirredSample);
    if (shape.kind == ShapeKind::kPlane) return leave_out(i);

    const StepParams& params = *world.params.readable(0, 1);
    const Vec3 centre = world.bodies.position[i].xyz();
    const Aabb tight =
        shape.kind == ShapeKind::kSphere
            ? Aabb{Vec3(-shape.rounding), Vec3(shape.rounding)}
            : bounds_about_centre(place(world.shapes, shape, world.bodies.orientation[i].quat(), centre));
    const Aabb bounds = swept_bounds(centre, shape.bounding_radius, tight, reach);
    grid.ball_of_body.set(i, swept_ball(centre, shape.bounding_radius, reach));
    const float extent = max(largest(bounds.high - bounds.low), 0.5F * params.finest_cell);
    const Index level = min((bit_cast<Index>(extent / params.finest_cell) >> 23U) - 126, kGridLevels - 1);
    grid.level_extent.atomic_max(level, bit_cast<Index>(extent));
    if (stirred) grid.level_stirred.atomic_max(level, 1);
    grid.by_body.set(i, {bounds.low, i, bounds.high, row_tag(traits.world, level, 0, 0) | kinds});
  }

 private:
  SCREE_INLINE void leave_out(Index i) const { grid.by_body.set(i, {Vec3(0), kNoIndex, Vec3(0), 0}); }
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
                        plane_tilt(velocity, normal, dt), traits.world, grid.kinds[body]});
  }
};

// If no body is stirred, the grid stays empty.
struct SizeLevels {
  Counters counters;
  Grid grid;

  SCREE_HD void operator()() const {
    if (counters[kAnyStirred] == 0) return;
    Index occupied = 0;
    Index stirred = 0;
    for (Index level = 0; level < kGridLevels; ++level) {
      if (grid.level_extent[level] == 0) continue;
      const float cell = bit_cast<float>(grid.level_extent[level]) * 1.00001F;  // the extent was rounded
      grid.levels.set(level, {cell, 1 / cell});
      occupied |= 1U << level;
      stirred |= grid.level_stirred[level] << level;
    }
    counters.set(kOccupiedLevels, occupied);
    counters.set(kStirredLevels, stirred);
    counters.set(kGridBodies, counters[kBodies]);
    counters.set(kGridSlots, grid.slot_count());
  }
};

// With a scan between them, this and SortIntoSlots are a counting sort by slot.
struct CountSlots {
  Grid grid;

  SCREE_HD void operator()(Index i) const {
    const GridEntry entry = grid.by_body[i];
    if (entry.body == kNoIndex) return;
    const Index slot = grid.slot_of(entry.world(), entry.level(), grid.levels[entry.level()].cell_of(entry.low));
    grid.places.set(i, {slot, grid.slot_size.atomic_add(slot, 1)});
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
    const Index at = grid.slot_start[place.slot] + place.rank;
    const Float4 ball = grid.ball_of_body[i];
    grid.sorted.set(at, entry);
    grid.balls[0].set(at, ball.x);
    grid.balls[1].set(at, ball.y);
    grid.balls[2].set(at, ball.z);
    grid.balls[3].set(at, ball.w);
  }
};

}  // namespace scree::kernels
