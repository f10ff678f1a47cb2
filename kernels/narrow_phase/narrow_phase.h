#pragma once

#include "kernels/narrow_phase/kept.h"
#include "kernels/narrow_phase/patches.h"
#include "kernels/narrow_phase/pieces.h"
#include "kernels/narrow_phase/turning.h"

namespace scree::kernels {

// It also finds each pair's earlier contact, and settles two spheres on the spot.
struct ClassifyPairs {
  WorldView world;
  Span<const std::uint64_t> pairs;
  Collisions found;
  Span<const LastMove> moves;
  Span<Index> classes;

  SCREE_HD void operator()(Index pair) const {
    const Sides sides = sides_of(world, found.probes, pairs[pair]);
    found.sides.set(pair, sides);
    classes.set(pair, static_cast<Index>(classify(pair, sides)));
  }

 private:
  [[nodiscard]] SCREE_INLINE PairClass classify(Index pair, Sides sides) const {
    const Probe& a = *found.probes.readable(sides.a, 1);
    const Probe& b = *found.probes.readable(sides.b, 1);
    if (a.kind == ShapeKind::kSphere && b.kind == ShapeKind::kSphere) {
      const bool touches = collide_spheres(a, b, {reach_of(world, sides.a, a), reach_of(world, sides.b, b)},
                                           *found.touch.writable(pair, 1));
      found.point_count.set(pair, touches ? 1 : 0);
      found.manifold_index.set(pair, Index{kNoIndex});
      if (touches) found.forerunner.set(pair, world.find_old_contact({sides.a, sides.b, 0}));
      return PairClass::kSettled;
    }
    if (found.wear.size() > 0) found.wear.set(pair, 0);
    const Pieces pieces = found.pieces_of(pair);
    const bool on_mesh = b.kind == ShapeKind::kMesh;
    if (on_mesh && !pieces.is_kept_patch()) return PairClass::kTriangle;
    const Index old = world.find_old_contact(contact_key(sides, pieces, on_mesh));
    found.forerunner.set(pair, on_mesh ? old + (pieces.b - kKeptPatch) : old);
    const float wear = moves.size() > 0 ? wear_if_kept(world, found.probes, moves, sides, old) : -1;
    if (wear < 0) return class_of(kind_of(sides.a, a, pieces.a), kind_of(sides.b, b, pieces.b));
    found.wear.set(pair, wear);
    return PairClass::kKept;
  }

  [[nodiscard]] SCREE_INLINE ShapeKind kind_of(Index body, const Probe& probe, Index piece) const {
    if (probe.kind != ShapeKind::kCompound) return probe.kind;
    return world.shapes.table[world.shapes.parts[world.shape_of(body).first_element + piece].shape].kind;
  }
};

struct PlanClasses {
  Counters counters;
  Span<const Index> sorted_classes;
  Index manifold_capacity;
  Index tile;

  SCREE_HD void operator()() const {
    Index start = 0;
    for (Index kind = 0; kind < kPairClasses; ++kind) {
      const Index end = partition_point(start, counters[kPairs], [&](Index i) { return sorted_classes[i] <= kind; });
      counters.set(kClassStart + kind, start);
      counters.set(kClassSize + kind, end - start);
      start = end;
    }
    counters.set(kKeptLanes, round_up(counters[kClassSize + static_cast<Index>(PairClass::kKept)], tile));
    require(counters, kManifolds, start, manifold_capacity);
  }
};

template <PairClass kClass>
struct Collide {
  PairWork work;

  SCREE_HD void operator()(Index i) const {
    const WorldView& world = work.world;
    const Index place = work.place_of(kClass, i);
    const Index pair = work.by_class[place];
    const Sides sides = work.found.sides[pair];
    const Pieces pieces = work.found.pieces_of(pair);
    PlacedPair placed = place_pair<kClass == PairClass::kTriangle>(world, sides, pieces);
    Vec3 hint(0);
    if constexpr (kClass == PairClass::kConvex) {
      const Index old = work.found.forerunner[pair];
      if (old != kNoIndex) hint = world.old_contact(old)->normal;
    }
    Separation now{};
    if (!separate<kClass>(placed.a, placed.b, hint, placed.reach.at_most(), now)) {
      return work.deep.set(world.counters.atomic_add(kDeepPairs, 1), place);
    }
    if (now.distance <= placed.reach.along(now.normal) && turns_far(world, sides, pieces, placed)) {
      if (now.distance > placed.reach.skin())
        return work.turning.set(world.counters.atomic_add(kTurningPairs, 1), place);
      limit_turn_in_contact(world, sides.a, placed.a, pieces.a, now.normal);
      limit_turn_in_contact(world, sides.b, placed.b, pieces.b, now.normal);
    }
    work.found.put(pair, place, manifold_from<kClass>(placed, now));
  }
};

// EPA has a kernel of its own, so that its stack and its long loops do not slow the common case.
struct CollideDeep {
  PairWork work;

  SCREE_HD void operator()(Index i) const {
    const Index place = work.deep[i];
    const Index pair = work.by_class[place];
    PlacedPair placed = place_pair<true>(work.world, work.found.sides[pair], work.found.pieces_of(pair));
    const DeepSeparation deep = separate_deep(placed.a, placed.b);
    if (deep.fell_back) work.world.counters.atomic_add(kEpaFallbacks, 1);
    const bool triangle = placed.b.shape.kind == ShapeKind::kTriangle;
    work.found.put(
        pair, place,
        triangle ? points_of<PairClass::kTriangle>(placed, deep.separation, placed.reach.along(deep.separation.normal))
                 : manifold_from<PairClass::kConvex>(placed, deep.separation));
  }
};

// Bins the pairs by their shapes, and runs a kernel on each bin.
template <class Device>
class NarrowPhase {
 public:
  void ask_for(Scratch<Device>& scratch, const Layout& layout, const Capacity& capacity) {
    constexpr Lifetime kCollide{Period::kCollide};
    constexpr Lifetime kUntilLinked{Period::kCollide, Period::kLink};
    constexpr Lifetime kUntilCommitted{Period::kCollide, Period::kSolve};
    any_parts_ = layout.any_parts;
    if (any_parts_) piece_pairs_.ask_for(scratch, capacity.pairs);
    scratch.ask(kCollide, capacity.pairs, classes_, sorted_classes_, by_class_);
    scratch.ask(kCollide, capacity.manifolds, deep_, turning_);
    scratch.ask(kUntilLinked, capacity.pairs, found_.point_count, found_.forerunner, found_.manifold_index);
    scratch.ask(kUntilLinked, capacity.manifolds, found_.manifolds);
    scratch.ask(kUntilLinked, layout.any_spheres ? capacity.pairs : 0, found_.touch);
    scratch.ask(kUntilCommitted, capacity.pairs, found_.sides);
    scratch.ask(kUntilCommitted, layout.keeps_manifolds() ? capacity.pairs : 0, found_.wear);
  }

  void record(Device& device, const WorldView& world, Probes probes, Span<const LastMove> moves,
              Span<const std::uint64_t> pairs) const {
    if (any_parts_) pairs = piece_pairs_.record(device, {world, probes, moves}, pairs);
    const Count count = count_of(world.counters, kPairs, pairs.size());
    const PairWork work{world, collisions(probes), by_class_, deep_, turning_};
    device.for_each(count, ClassifyPairs{world, pairs, work.found, moves, classes_});
    device.sort_indices(classes_, sorted_classes_, by_class_, count, 3);
    device.once(
        PlanClasses{world.counters, sorted_classes_, static_cast<Index>(found_.manifolds.size()), Device::kTile});

    if (moves.size() > 0)
      device.for_each_lane(count_of(world.counters, kKeptLanes, round_up(count.most, Device::kTile)),
                           MoveKeptManifolds{work, moves});
    collide<PairClass::kPlane>(device, work);
    collide<PairClass::kRound>(device, work);
    collide<PairClass::kSphereAndSolid>(device, work);
    collide<PairClass::kBoxes>(device, work);
    collide<PairClass::kConvex>(device, work);
    if (any_parts_) collide<PairClass::kTriangle>(device, work);
    device.for_each(count_of(world.counters, kDeepPairs, deep_.size()), CollideDeep{work});
    device.for_each(count_of(world.counters, kTurningPairs, turning_.size()), CollideTurning{work});
    if (any_parts_) device.for_each(class_count(work, PairClass::kTriangle), MergePatches{work});
  }

  [[nodiscard]] Collisions collisions(Probes probes) const {
    Collisions found = found_;
    found.probes = probes;
    found.pieces = piece_pairs_.pieces();
    return found;
  }

 private:
  static Count class_count(const PairWork& work, PairClass kind) {
    return count_of(work.world.counters, kClassSize + static_cast<Index>(kind), work.found.manifolds.size());
  }

  template <PairClass kClass>
  static void collide(Device& device, const PairWork& work) {
    device.for_each(class_count(work, kClass), Collide<kClass>{work});
  }

  bool any_parts_ = false;
  PiecePairs<Device> piece_pairs_;
  Collisions found_;
  Span<Index> classes_;
  Span<Index> sorted_classes_;
  Span<Index> by_class_;
  Span<Index> deep_;
  Span<Index> turning_;
};

}  // namespace scree::kernels
