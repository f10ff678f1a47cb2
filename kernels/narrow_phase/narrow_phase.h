#pragma once

#include "kernels/narrow_phase/patches.h"
#include "kernels/narrow_phase/pieces.h"
#include "kernels/narrow_phase/turning.h"

namespace scree::kernels {

struct ClassifyPairs {
  WorldView world;
  Span<const std::uint64_t> pairs;
  Collisions found;
  Span<Index> classes;

  SCREE_HD void operator()(Index pair) const {
    const Sides sides = sides_of(world, pairs[pair]);
    const Pieces pieces = found.pieces_of(pair);
    PairClass kind = class_of(kind_of(sides.a, pieces.a), kind_of(sides.b, pieces.b));
    if (kind == PairClass::kSpheres && (pieces.a != kNoIndex || pieces.b != kNoIndex)) kind = PairClass::kRound;
    found.sides.set(pair, sides);
    classes.set(pair, static_cast<Index>(kind));
  }

 private:
  [[nodiscard]] SCREE_INLINE ShapeKind kind_of(Index body, Index piece) const {
    const Shape shape = world.shape_of(body);
    if (shape.kind != ShapeKind::kCompound) return shape.kind;
    return world.shapes.table[world.shapes.parts[shape.first_element + piece].shape].kind;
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

template <PairClass kClass>
struct Collide {
  PairWork work;

  SCREE_HD void operator()(Index i) const {
    const WorldView& world = work.world;
    const Index place = work.place_of(kClass, i);
    const Index pair = work.by_class[place];
    const Sides sides = work.found.sides[pair];
    if constexpr (kClass == PairClass::kSpheres) {
      work.found.put(pair, kNoIndex, collide_spheres(world, sides));
    } else {
      const Pieces pieces = work.found.pieces_of(pair);
      PlacedPair placed = place_pair<kClass == PairClass::kTriangle>(world, sides, pieces);
      Vec3 hint(0);
      if constexpr (kClass == PairClass::kConvex) {
        const OldContacts old = world.old_contacts(contact_key(sides, pieces, false));
        hint = old.at(old.first).normal;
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
  explicit NarrowPhase(bool any_parts) : any_parts_(any_parts) {}

  void size_for_pairs(Device& device, Index pairs) {
    reset_all(device, pairs, sides_, by_class_, point_count_, manifold_index_);
    if (!any_parts_) return;
    piece_pairs_.size_for_pairs(device, pairs);
    forerunner_.reset(device, pairs);
  }
  void size_for_manifolds(Device& device, Index manifolds) {
    reset_all(device, manifolds, manifolds_, deep_, turning_);
  }

  void record(Device& device, const WorldView& world, Span<const std::uint64_t> pairs) const {
    if (any_parts_) pairs = piece_pairs_.record(device, world, pairs);
    const Count count = count_of(world.counters, kPairs, pairs.size());
    // The outputs are free until the Collide kernels fill them.
    const Span<Index> classes = point_count_.span();
    const Span<Index> sorted_classes = manifold_index_.span();
    device.for_each(count, ClassifyPairs{world, pairs, collisions(), classes});
    device.sort_indices(classes, sorted_classes, by_class_.span(), count, 3);
    device.once(PlanClasses{world.counters, sorted_classes, static_cast<Index>(manifolds_.size())});

    const PairWork work{world, collisions(), by_class_.span(), deep_.span(), turning_.span()};
    collide<PairClass::kPlane>(device, work);
    collide<PairClass::kRound>(device, work);
    collide<PairClass::kSphereAndSolid>(device, work);
    collide<PairClass::kBoxes>(device, work);
    collide<PairClass::kConvex>(device, work);
    if (any_parts_) collide<PairClass::kTriangle>(device, work);
    collide<PairClass::kSpheres>(device, work);
    device.for_each(count_of(world.counters, kDeepPairs, deep_.size()), CollideDeep{work});
    device.for_each(count_of(world.counters, kTurningPairs, turning_.size()), CollideTurning{work});
    if (any_parts_) device.for_each(class_count(work, PairClass::kTriangle), MergePatches{work});
  }

  [[nodiscard]] Collisions collisions() const {
    return {sides_.span(),     point_count_.span(),   manifold_index_.span(),
            manifolds_.span(), piece_pairs_.pieces(), forerunner_.span()};
  }

 private:
  static Count class_count(const PairWork& work, PairClass kind) {
    return count_of(work.world.counters, kClassSize + static_cast<Index>(kind), work.by_class.size());
  }

  template <PairClass kClass>
  static void collide(Device& device, const PairWork& work) {
    device.for_each(class_count(work, kClass), Collide<kClass>{work});
  }

  bool any_parts_;
  PiecePairs<Device> piece_pairs_;
  Buffer<Sides, Device> sides_;
  Buffer<Index, Device> by_class_;
  Buffer<Index, Device> point_count_;
  Buffer<Index, Device> manifold_index_;
  Buffer<Index, Device> forerunner_;
  Buffer<Manifold, Device> manifolds_;
  Buffer<Index, Device> deep_;
  Buffer<Index, Device> turning_;
};

}  // namespace scree::kernels
