#pragma once

#include "kernels/systems/dem/ball_and_wall.h"
#include "kernels/systems/dem/contact_law.h"
#include "kernels/systems/dem/grains.h"

namespace scree::kernels {

// The hot kernel of the penalty models: each contact's force, from where its bodies are now.
template <Index kTile, bool kHertz>
struct PenaltyForces {
  static constexpr bool kTakes16Lanes = true;
  static constexpr bool kHasBins = true;

  WorldView world;
  Grains<kTile> grains;

  template <class T>
  SCREE_INLINE void run(Index row) const {
    const Beat beat = grains.beats.now(grains.counters);
    const float h = world.params.readable(0, 1)->substep;
    if (grains.bin_of(row) != kSphereBin) return at_walls<T>(row, beat, h);
    SpherePair<T> pair;
    meet(row, pair);
    exert(row, pair, reaction(row, pair, beat, h));
  }

  // For a device that takes rows in runs. See OverRows.
  template <class Visit>
  void each_bin(Index first, Index last, Visit visit) const {
    const Beat beat = grains.beats.now(grains.counters);
    const float h = world.params.readable(0, 1)->substep;
    const Index border = max(min(grains.first_wall_row(), last), first);
    if (first < border) visit(OverSpheres{*this, beat, h, first, border}, first, border);
    if (border < last) visit(OverWalls{*this, beat, h}, border, last);
  }

 private:
  template <class T>
  struct SpherePair {
    PenaltyTouch<T> touch;
    Wide3<T> offset;
    T lever_a;
    T lever_b;
  };

  // One long chain of roots and quotients would leave a core idle, so each third of it is done for a block of rows.
  struct OverSpheres {
    PenaltyForces pass;
    Beat beat;
    float h;
    Index first;
    Index last;

    template <class T>
    SCREE_INLINE void run(Index row) const {
      constexpr Index kBlock = 16;
      constexpr Index kWidth = Lanes<T>::kWidth;
      if ((row - first) % (kBlock * kWidth) != 0) return;
      const Index count = min((last - row + kWidth - 1) / kWidth, kBlock);
      SpherePair<T> pairs[kBlock];
      Reaction<T> on_b[kBlock];
      for (Index k = 0; k < count; ++k) pass.meet(row + k * kWidth, pairs[k]);
      for (Index k = 0; k < count; ++k) on_b[k] = pass.reaction(row + k * kWidth, pairs[k], beat, h);
      for (Index k = 0; k < count; ++k) pass.exert(row + k * kWidth, pairs[k], on_b[k]);
    }
  };

  struct OverWalls {
    PenaltyForces pass;
    Beat beat;
    float h;

    template <class T>
    SCREE_INLINE void run(Index row) const {
      pass.template at_walls<T>(row, beat, h);
    }
  };

  template <class T>
  SCREE_INLINE void meet(Index row, SpherePair<T>& pair) const {
    const WideTwist<T> at_a = grains.template gather<T>(grains.places, row, &Sides::a);
    const WideTwist<T> at_b = grains.template gather<T>(grains.places, row, &Sides::b);
    const Wide3<T> offset = offset_of_places(world, at_a, at_b);
    const T distance = length_of(offset);
    const T reach = at_a.first_spare + at_b.first_spare;
    Wide3<T> normal = offset * (T(1.0F) / max(distance, T(1e-15F)));
    normal.x = select(distance > T(1e-15F), normal.x, T(1.0F));  // spheres at one point part along x
    // The two levers meet at one point, which keeps the angular momentum.
    const T shrunk = distance / reach;
    const T lever_a = at_a.first_spare * shrunk;
    const T lever_b = at_b.first_spare * shrunk;
    const WideTwist<T> a = grains.template gather<T>(world.bodies.velocity, row, &Sides::a);
    const WideTwist<T> b = grains.template gather<T>(world.bodies.velocity, row, &Sides::b);
    Wide3<T> velocity = (b.linear - a.linear) - cross(a.angular * lever_a + b.angular * lever_b, normal);
    if (world.is_periodic()) velocity = velocity + world.periodic().flow(offset);

    // One by one, as gcc would copy the whole with a slow string move.
    pair.touch.normal = normal;
    pair.touch.overlap = reach - distance;
    pair.touch.width = T(2.0F) * min(at_a.first_spare, at_b.first_spare);
    pair.touch.velocity = velocity;
    pair.touch.spin = b.angular - a.angular;
    pair.offset = offset;
    pair.lever_a = lever_a;
    pair.lever_b = lever_b;
  }

  template <class T>
  [[nodiscard]] SCREE_INLINE Reaction<T> reaction(Index row, const SpherePair<T>& pair, const Beat& beat,
                                                  float h) const {
    return react<kHertz>(grains.template fields<T>(row, kSphereBin), pair.touch, beat, h, grains.any_effects);
  }

  template <class T>
  SCREE_INLINE void exert(Index row, const SpherePair<T>& pair, const Reaction<T>& on_b) const {
    const Wide3<T> turning = cross(on_b.force, pair.touch.normal);
    const T zero(0.0F);
    grains.slots.template put<T>(grains.sides, row, {-on_b.force, zero, turning * pair.lever_a - on_b.moment, zero},
                                 {on_b.force, zero, turning * pair.lever_b + on_b.moment, zero});
    put_virial(row, kSphereBin, on_b, pair.offset);
  }

  template <class T>
  SCREE_INLINE void at_walls(Index row, const Beat& beat, float h) const {
    const T zero(0.0F);
    const TiledRow<T, kTile> wall = grains.template wall<T>(row);
    const Wide3<T> arm_a = wall.get3(WallFields::kArmA);
    const Wide3<T> arm_b = wall.get3(WallFields::kArmB);
    const WideTwist<T> a = grains.template gather<T>(world.bodies.velocity, row, &Sides::a);
    const WideTwist<T> b = grains.template gather<T>(world.bodies.velocity, row, &Sides::b);
    const PenaltyTouch<T> touch{
        wall.get3(WallFields::kNormal),
        select(wall.get(WallFields::kCover) > zero, T(-kFarApart), wall.get(WallFields::kOverlap)),
        wall.get(WallFields::kWidth),
        (b.linear - a.linear) + (cross(b.angular, arm_b) - cross(a.angular, arm_a)) + wall.get3(WallFields::kSlip),
        b.angular - a.angular};
    const Reaction<T> on_b =
        react<kHertz>(grains.template fields<T>(row, kWallBin), touch, beat, h, grains.any_effects);
    wall.set(WallFields::kEngaged, select(max(touch.overlap, on_b.binding) > zero, T(1.0F), zero));
    grains.slots.template put<T>(grains.sides, row,
                                 {-on_b.force, on_b.resistance, -(cross(arm_a, on_b.force) + on_b.moment), zero},
                                 {on_b.force, on_b.resistance, cross(arm_b, on_b.force) + on_b.moment, zero});
    put_virial(row, kWallBin, on_b, arm_a - arm_b);
  }

  template <class T>
  SCREE_INLINE void put_virial(Index row, Index bin, const Reaction<T>& on_b, const Wide3<T>& offset) const {
    if (grains.virials.pool.size() == 0) return;
    const Index end = grains.counters[kBinEndRow + bin];
    const auto is_real = Lanes<T>::numbers() < T(static_cast<float>(end - min(row, end)));
    grains.virials.put(grains.first_virial + row, on_b.force, select(is_real, offset, widen<T>(Vec3(0))),
                       on_b.resistance);
  }
};

// Over bodies. Sums in chunks would depend on how many rows that do not touch are listed, so the first chunk gets all.
template <Index kTile>
struct SumManySlots {
  Grains<kTile> grains;
  Span<const SlotRange> chunks;

  SCREE_HD void operator()(Index body) const {
    const Index count = grains.slots.contacts[body];
    if (count <= kChunk) return;
    const Index chunk = grains.slots.first[body];
    const Twist sum = sum_of_slots<SolverView<kTile>::Slots::kLongBatch>(grains.slots, {chunks[chunk].first, count});
    for (Index k = 0; k * kChunk < count; ++k) grains.slots.chunk_sums.set(chunk + k, k == 0 ? sum : Twist{});
  }
};

}  // namespace scree::kernels
