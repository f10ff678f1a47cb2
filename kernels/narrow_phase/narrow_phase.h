#pragma once

#include "kernels/narrow_phase/collide.h"

namespace scree::kernels {

// What the narrow phase found, for each pair of the broad phase.
struct Collisions {
  Span<Sides> sides;
  Span<Index> point_count;
  Span<Index> manifold_index;  // kNoIndex for two spheres
  Span<Manifold> manifolds;

  SCREE_INLINE void put(Index pair, Index place, const Manifold& manifold) const {
    point_count.set(pair, manifold.count);
    if (manifold.count == 0) return;
    manifold_index.set(pair, place);
    if (place != kNoIndex) manifolds.set(place, manifold);
  }

  [[nodiscard]] SCREE_INLINE Manifold manifold(const WorldView& world, Index pair) const {
    const Index place = manifold_index[pair];
    return place == kNoIndex ? collide_spheres(world, sides[pair]) : manifolds[place];
  }
};

struct ClassifyPairs {
  WorldView world;
  Span<const std::uint64_t> pairs;
  Span<Sides> sides;
  Span<Index> classes;

  SCREE_HD void operator()(Index pair) const {
    const Index low = world.keys.low(pairs[pair]);
    const Index high = world.keys.high(pairs[pair]);
    const Shape first = world.shapes.table[world.bodies.traits[low].shape];
    const Shape second = world.shapes.table[world.bodies.traits[high].shape];
    const bool swap = first.kind == ShapeKind::kPlane ||
                      (second.kind != ShapeKind::kPlane && second.bounding_radius < first.bounding_radius);
    sides.set(pair, swap ? Sides{high, low} : Sides{low, high});
    classes.set(pair, static_cast<Index>(class_of(first.kind, second.kind)));
  }
};

struct PlanClasses {
  Counters counters;
  Span<const Index> sorted_classes;
  Index manifold_capacity;

  SCREE_HD void operator()() const {
    Index start = 0;
    for (Index kind = 0; kind < kPairClasses; ++kind) {
      const Index end = partition_point(start, counters[kPairs], [&](Index i) { return sorted_classes[i] <= kind; });
      counters.set(kClassStart + kind, start);
      counters.set(kClassSize + kind, end - start);
      start = end;
    }
    require(counters, kManifolds, counters[kClassStart + static_cast<Index>(PairClass::kSpheres)], manifold_capacity);
  }
};

struct PairWork {
  WorldView world;
  Collisions found;
  Span<const Index> by_class;
  Span<Index> deep;  // places in by_class, in no fixed order
};

template <PairClass kClass>
struct Collide {
  PairWork work;

  SCREE_HD void operator()(Index i) const {
    const WorldView& world = work.world;
    const Index place = world.counters[kClassStart + static_cast<Index>(kClass)] + i;
    const Index pair = work.by_class[place];
    const Sides sides = work.found.sides[pair];
    if constexpr (kClass == PairClass::kSpheres) {
      work.found.put(pair, kNoIndex, collide_spheres(world, sides));
    } else {
      PlacedPair placed = place_pair(world, sides);
      const Vec3 hint = kClass == PairClass::kConvex ? world.cache.find(sides.a, sides.b).normal : Vec3(0);
      Separation now{};
      if (separate<kClass>(placed.a, placed.b, hint, placed.reach.at_most(), now)) {
        work.found.put(pair, place, manifold_from<kClass>(placed, now));
      } else {
        work.deep.set(world.counters.atomic_add(kDeepPairs, 1), place);
      }
    }
  }
};

// EPA has a kernel of its own, so that its stack and its long loops do not slow the common case.
struct CollideDeep {
  PairWork work;

  SCREE_HD void operator()(Index i) const {
    const Index place = work.deep[i];
    const Index pair = work.by_class[place];
    PlacedPair placed = place_pair(work.world, work.found.sides[pair]);
    const DeepSeparation deep = separate_deep(placed.a, placed.b);
    if (deep.fell_back) work.world.counters.atomic_add(kEpaFallbacks, 1);
    work.found.put(pair, place, manifold_from<PairClass::kConvex>(placed, deep.separation));
  }
};

// Bins the pairs by their shapes, and runs a kernel on each bin.
template <class Device>
class NarrowPhase {
 public:
  void size_for_pairs(Device& device, Index pairs) {
    reset_all(device, pairs, sides_, by_class_, point_count_, manifold_index_);
  }
  void size_for_manifolds(Device& device, Index manifolds) { reset_all(device, manifolds, manifolds_, deep_); }

  void record(Device& device, const WorldView& world, Span<const std::uint64_t> pairs) const {
    const Count count = count_of(world.counters, kPairs, pairs.size());
    // The outputs are free until the Collide kernels fill them.
    const Span<Index> classes = point_count_.span();
    const Span<Index> sorted_classes = manifold_index_.span();
    device.for_each(count, ClassifyPairs{world, pairs, sides_.span(), classes});
    device.sort_indices(classes, sorted_classes, by_class_.span(), count, 3);
    device.once(PlanClasses{world.counters, sorted_classes, static_cast<Index>(manifolds_.size())});

    const PairWork work{world, collisions(), by_class_.span(), deep_.span()};
    collide<PairClass::kPlane>(device, work);
    collide<PairClass::kRound>(device, work);
    collide<PairClass::kSphereAndSolid>(device, work);
    collide<PairClass::kBoxes>(device, work);
    collide<PairClass::kConvex>(device, work);
    collide<PairClass::kSpheres>(device, work);
    device.for_each(count_of(world.counters, kDeepPairs, deep_.size()), CollideDeep{work});
  }

  [[nodiscard]] Collisions collisions() const {
    return {sides_.span(), point_count_.span(), manifold_index_.span(), manifolds_.span()};
  }

 private:
  template <PairClass kClass>
  static void collide(Device& device, const PairWork& work) {
    device.for_each(count_of(work.world.counters, kClassSize + static_cast<Index>(kClass), work.by_class.size()),
                    Collide<kClass>{work});
  }

  Buffer<Sides, Device> sides_;
  Buffer<Index, Device> by_class_;
  Buffer<Index, Device> point_count_;
  Buffer<Index, Device> manifold_index_;
  Buffer<Manifold, Device> manifolds_;
  Buffer<Index, Device> deep_;
};

}  // namespace scree::kernels
