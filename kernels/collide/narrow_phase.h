#pragma once

#include "kernels/collide/classify.h"
#include "kernels/collide/flush.h"
#include "kernels/collide/patches.h"
#include "kernels/collide/pieces.h"
#include "kernels/collide/solid/collide_solids.h"
#include "kernels/collide/turning.h"
#include "kernels/collide/wide_collide.h"

namespace scree::kernels {

struct PlanClasses {
  Counters counters;
  Span<const Index> starts;
  Index manifold_capacity;

  SCREE_HD void operator()() const {
    for (Index kind = 0; kind < kPairClasses; ++kind) {
      counters.set(kClassStart + kind, starts[kind]);
      counters.set(kClassSize + kind, starts[kind + 1] - starts[kind]);
    }
    require(counters, kManifolds, starts[kPairClasses], manifold_capacity);
  }
};

template <PairClass kClass, Index kRoom = room_for(kClass)>
struct Collide {
  static constexpr bool kTakesLanes = kClass == PairClass::kBoxes || kClass == PairClass::kConvex;
  static constexpr Index kMostRegisters = kClass == PairClass::kBoxes ? 128 : 0;
  static constexpr Weight kWeight = kClass >= PairClass::kConvex ? Weight::kMiddling : Weight::kLight;

  PairWork work;

  SCREE_HD void operator()(Index i) const { collide(work.place_of(kClass, i), nullptr); }

  template <class T>
  SCREE_INLINE void take_lanes(Index first, Index count) const requires kTakesLanes {
    const Index place = work.place_of(kClass, first);
    WidePair<T> pairs(work, place, count);
    each_lane_where<T>(!pairs.is_plain, [&](Index lane) {
      if (lane < count) collide_apart(place + lane, nullptr);
    });
    if (!any_lane<T>(pairs.is_plain)) return;
    if constexpr (kClass == PairClass::kBoxes) {
      collide_boxes(work, place, pairs);
    } else {
      const Wide3<T> hints = Lanes<T>::template gather3<T>([&](Index lane) { return hint_of(pairs.pairs[lane]); });
      const SeparationOf<T> cores = separate_cores(pairs.a, pairs.b, hints, pairs.reach.at_most(), pairs.is_plain);
      const SpilledVectors<T> normals(cores.normal);
      const SpilledVectors<T> points(cores.point);
      float distances[Lanes<T>::kWidth];
      Lanes<T>::spill(cores.distance, distances);
      each_lane_where<T>(collide_hulls(work, place, pairs, hints, cores), [&](Index lane) {
        const Separation own{normals[lane], distances[lane], points[lane]};
        collide_apart(place + lane, &own);
      });
    }
  }

 private:
  [[nodiscard]] SCREE_INLINE Vec3 hint_of(Index pair) const {
    const Index old = kClass == PairClass::kConvex ? work.found.forerunner[pair] : kNoIndex;
    return old == kNoIndex ? Vec3(0) : work.world.old_contact(old)->normal;
  }

  SCREE_APART void collide_apart(Index place, const Separation* cores) const { collide(place, cores); }

  SCREE_INLINE void collide(Index place, const Separation* cores) const {
    const WorldView& world = work.world;
    const Index pair = work.by_class[place];
    const Sides sides = work.found.sides[pair];
    const Pieces pieces = work.found.pieces_of(pair);
    if (kClass == PairClass::kTriangle && pieces.is_patch()) return;
    PlacedPair placed = place_pair<kClass == PairClass::kTriangle>(world, sides, pieces);
    Separation now{};
    if (!(kClass == PairClass::kConvex && cores != nullptr
              ? finish_shallow(placed.a, placed.b, hint_of(pair), placed.reach.at_most(), *cores, now)
              : separate<kClass>(placed.a, placed.b, hint_of(pair), placed.reach.at_most(), now))) {
      const Index queued = world.counters.atomic_add(kDeepPairs, 1);
      world.counters.atomic_max(kDeepWorkers, min(queued + 1, static_cast<Index>(work.polytopes.size())));
      return work.deep.set(queued, place);
    }
    if (now.distance <= placed.reach.along(now.normal) && turns_far(world, sides, pieces, placed)) {
      if (now.distance > placed.reach.skin())
        return work.turning.set(world.counters.atomic_add(kTurningPairs, 1), place);
      limit_turn_in_contact(world, sides.a, placed.a, pieces.a, now.normal);
      limit_turn_in_contact(world, sides.b, placed.b, pieces.b, now.normal);
    }
    work.found.put(pair, place, manifold_from<kClass, kRoom>(placed, now));
  }
};

// EPA has a kernel of its own, so that its stack and its long loops do not slow the common case. Each
// worker has a polytope, and a share of the queue.
struct CollideDeep {
  static constexpr Weight kWeight = Weight::kMiddling;

  PairWork work;

  SCREE_HD void operator()(Index worker) const {
    const Counters counters = work.world.counters;
    for (Index i = worker; i < counters[kDeepPairs]; i += counters[kDeepWorkers])
      collide(work.deep[i], *work.polytopes.writable(worker, 1));
  }

 private:
  SCREE_INLINE void collide(Index place, Polytope::Storage& polytope) const {
    const Index pair = work.by_class[place];
    PlacedPair placed = place_pair<true>(work.world, work.found.sides[pair], work.found.pieces_of(pair));
    const DeepSeparation deep = separate_deep(placed.a, placed.b, polytope);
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
    constexpr Lifetime kCollide{Stage::kNarrowPhase};
    constexpr Lifetime kUntilLinked{Stage::kNarrowPhase, Stage::kPrepare};
    constexpr Lifetime kUntilCommitted{Stage::kNarrowPhase, Stage::kCommit};
    layout_ = layout;
    if (layout.any_parts()) piece_pairs_.ask_for(scratch, capacity.pairs);
    scratch.ask(kCollide, capacity.pairs, classes_.keys, classes_.order);
    scratch.ask(kCollide, kPairClasses + 1, classes_.starts);
    scratch.ask(kCollide, capacity.manifolds, deep_, turning_);
    constexpr Index kMostDeepWorkers = 1U << 15U;  // as many as the largest card runs at once
    const bool may_go_deep = may_have(PairClass::kConvex) || may_have(PairClass::kTriangle);
    scratch.ask(kCollide, may_go_deep ? std::min(capacity.manifolds / 32 + 1, kMostDeepWorkers) : 0, polytopes_);
    scratch.ask(kCollide, has_seams() ? layout.bodies : 0, support_heads_);
    scratch.ask(kCollide, has_seams() ? capacity.pairs : 0, supports_);
    const Lifetime of_patches =
        layout.has(ShapeKind::kSolid) ? Lifetime{Stage::kNarrowPhase, Stage::kSolve} : kUntilLinked;
    scratch.ask(of_patches, capacity.pairs, found_.point_count, found_.forerunner, found_.manifold_index);
    scratch.ask(of_patches, capacity.manifolds, found_.manifolds);
    scratch.ask(kUntilLinked, layout.has(ShapeKind::kSphere) ? capacity.pairs : 0, found_.touch);
    scratch.ask(kUntilCommitted, capacity.pairs, found_.sides);
    scratch.ask(kUntilCommitted, layout.keeps_manifolds() ? capacity.pairs : 0, found_.drift);
  }

  void record(Device& device, const WorldView& world, CollisionProxies proxies, Span<const LastMove> moves,
              Span<const std::uint64_t> pairs) const {
    if (layout_.any_parts()) pairs = piece_pairs_.record(device, {world, proxies, moves}, pairs);
    const PairWork work{world, collisions(proxies, moves), classes_.order, deep_, turning_, polytopes_};
    fill_and_partition(device, count_of(world.counters, kPairs, pairs.size()),
                       ClassifyPairs{world, pairs, work.found, classes_.keys}, classes_,
                       PlanClasses{world.counters, classes_.starts, static_cast<Index>(found_.manifolds.size())});

    layout_.has(ShapeKind::kHull) || layout_.has(ShapeKind::kCylinder)
        ? collide<PairClass::kPlane>(device, work)
        : collide<PairClass::kPlane, kFewCorners>(device, work);
    collide<PairClass::kRound>(device, work);
    collide<PairClass::kSphereAndSolid>(device, work);
    collide<PairClass::kBoxes>(device, work);
    collide<PairClass::kConvex>(device, work);
    collide<PairClass::kTriangle>(device, work);
    device.for_each(count_of(world.counters, kDeepWorkers, polytopes_.size()), CollideDeep{work});
    if (layout_.any_corners() && layout_.continuous)
      device.for_each(count_of(world.counters, kTurningPairs, turning_.size()), CollideTurning{work});
    if (may_have(PairClass::kTriangle)) device.for_each(class_count(work, PairClass::kTriangle), MergePatches{work});
    if (layout_.has(ShapeKind::kSolid)) device.for_each(class_count(work, PairClass::kTriangle), CollideSolids{work});
    if (!has_seams()) return;
    const Seams seams{work, support_heads_, supports_};
    device.for_each(world.body_count(), ClearSupports{seams});
    device.for_each(count_of(world.counters, kManifolds, found_.manifolds.size()), WantSupports{seams});
    device.for_each(count_of(world.counters, kSeamPairs, supports_.size()), ListSupports{seams});
    device.for_each(count_of(world.counters, kSeamManifolds, found_.manifolds.size()), DropRims{seams});
  }

  [[nodiscard]] Collisions collisions(CollisionProxies proxies, Span<const LastMove> moves) const {
    Collisions found = found_;
    found.proxies = proxies;
    found.moves = moves;
    found.pieces = piece_pairs_.pieces();
    return found;
  }

 private:
  [[nodiscard]] bool has_seams() const { return layout_.any_corners(); }

  static Count class_count(const PairWork& work, PairClass kind) {
    return count_of(work.world.counters, kClassSize + static_cast<Index>(kind), work.found.manifolds.size());
  }

  // A kernel that the world's shapes cannot need is left out: its launch takes time, and its stack a GPU's memory.
  [[nodiscard]] bool may_have(PairClass wanted) const {
    constexpr std::array kPieces{ShapeKind::kSphere, ShapeKind::kCapsule, ShapeKind::kBox,  ShapeKind::kCylinder,
                                 ShapeKind::kHull,   ShapeKind::kMesh,    ShapeKind::kPlane};
    for (const ShapeKind a : kPieces) {
      for (const ShapeKind b : kPieces) {
        const bool is_settled = a == ShapeKind::kSphere && a == b && !layout_.has(ShapeKind::kCompound);
        if (layout_.has(a) && layout_.has(b) && !is_ground(a) && !is_settled && class_of(a, b) == wanted) return true;
      }
    }
    return false;
  }

  template <PairClass kClass, Index kRoom = room_for(kClass)>
  void collide(Device& device, const PairWork& work) const {
    if (may_have(kClass)) device.for_each(class_count(work, kClass), Collide<kClass, kRoom>{work});
  }

  Layout layout_;
  PiecePairs<Device> piece_pairs_;
  Collisions found_;
  Partition classes_;
  Span<Index> deep_;
  Span<Index> turning_;
  Span<Polytope::Storage> polytopes_;
  Span<Index> support_heads_;
  Span<Support> supports_;
};

}  // namespace scree::kernels
