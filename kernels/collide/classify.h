#pragma once

#include "kernels/collide/collide.h"
#include "kernels/collide/kept.h"

// Sorts the pairs by what the narrow phase must do for them.
namespace scree::kernels {

// It also finds each pair's earlier contact, and settles two spheres and kept manifolds on the spot.
struct ClassifyPairs {
  WorldView world;
  Span<const std::uint64_t> pairs;
  Collisions found;
  Span<Index> classes;

  SCREE_HD void operator()(Index pair) const {
    const Sides sides = sides_of(world, found.proxies, pairs[pair]);
    found.sides.set(pair, sides);
    classes.set(pair, static_cast<Index>(classify(pair, sides)));
  }

  // Two spheres, or two of boxes and hulls, are most of a pile's pairs. The others are taken one at a time.
  template <class T>
  SCREE_INLINE void take_lanes(Index first, Index count) const {
    constexpr Index kWidth = Lanes<T>::kWidth;
    Sides sides[kWidth];
    Index firsts[kWidth];
    Index seconds[kWidth];
    for (Index lane = 0; lane < kWidth; ++lane) {
      sides[lane] = sides_of(world, found.proxies, pairs[first + min(lane, count - 1)]);
      firsts[lane] = sides[lane].a;
      seconds[lane] = sides[lane].b;
    }
    for (Index lane = 0; lane < count; ++lane) found.sides.set(first + lane, sides[lane]);
    const WideProxy<T> a(found.proxies, firsts);
    const WideProxy<T> b(found.proxies, seconds);
    const PairReachOf<T> reach{a.reach(world, firsts), b.reach(world, seconds)};
    const MaskOf<T> real = Lanes<T>::numbers() < T(static_cast<float>(count));
    const MaskOf<T> spheres = both(real, both(a.is(ShapeKind::kSphere), b.is(ShapeKind::kSphere)));
    const MaskOf<T> polytopes = both(real, both(either(a.is(ShapeKind::kBox), a.is(ShapeKind::kHull)),
                                                either(b.is(ShapeKind::kBox), b.is(ShapeKind::kHull))));
    each_lane_where<T>(both(real, !either(spheres, polytopes)),
                       [&](Index lane) { take_one(first + lane, sides[lane]); });
    if (any_lane<T>(spheres)) {
      SeparationOf<T> touch;
      const MaskOf<T> touches =
          collide_spheres(a, b, offsets_of(world, sides, a.position, b.position), reach, touch, spheres);
      settle_spheres(first, sides, touch, spheres, touches);
    }
    if (!any_lane<T>(polytopes)) return;
    Index olds[kWidth];
    find_forerunners<T>(first, sides, polytopes, olds);
    const Index boxes = Lanes<T>::bits(both(a.is(ShapeKind::kBox), b.is(ShapeKind::kBox)));
    each_lane_where<T>(polytopes, [&](Index lane) {
      classes.set(first + lane, static_cast<Index>((boxes >> lane & 1U) != 0 ? PairClass::kBoxes : PairClass::kConvex));
      if (found.drift.size() > 0) found.drift.set(first + lane, 0);
    });
    if (found.moves.size() > 0 && world.counters[kCachedContacts] > 0)
      keep_manifolds(first, firsts, seconds, olds, reach, min(a.width, b.width));
  }

 private:
  SCREE_APART void take_one(Index pair, Sides sides) const {
    classes.set(pair, static_cast<Index>(classify(pair, sides)));
  }

  // Contacts lie in the order of their pairs, so the next is mostly the one after the last.
  template <class T>
  SCREE_INLINE void find_forerunners(Index first, const Sides* sides, MaskOf<T> lanes, Index* olds) const {
    const Index cached = world.counters[kDormantContacts] == 0 ? world.counters[kCachedContacts] : 0;
    Index next = kNoIndex;
    for (Index lane = 0; lane < Lanes<T>::kWidth; ++lane) olds[lane] = kNoIndex;
    each_lane_where<T>(lanes, [&](Index lane) {
      const ContactKey key{sides[lane].a, sides[lane].b, 0};
      const Index old =
          next < cached && world.cache.contacts.readable(next, 1)->key == key ? next : world.find_old_contact(key);
      next = old == kNoIndex ? next : old + 1;
      olds[lane] = old;
      found.forerunner.set(first + lane, old);
    });
  }

  template <class T>
  SCREE_INLINE void settle_spheres(Index first, const Sides* sides, const SeparationOf<T>& touch, MaskOf<T> lanes,
                                   MaskOf<T> touches) const {
    Twist each[Lanes<T>::kWidth];
    Lanes<T>::scatter({touch.normal, touch.distance, touch.normal, touch.distance},
                      [&](Index lane, const RecordOf<T>& record) { Lanes<T>::store_part(each + lane, 0, record); });
    const Index touching = Lanes<T>::bits(touches);
    each_lane_where<T>(lanes, [&](Index lane) {
      found.touch.set(first + lane, each[lane].linear);
      found.point_count.set(first + lane, touching >> lane & 1U);
      found.manifold_index.set(first + lane, Index{kNoIndex});
      classes.set(first + lane, static_cast<Index>(PairClass::kSettled));
    });
    Index olds[Lanes<T>::kWidth];
    find_forerunners<T>(first, sides, touches, olds);
  }

  template <class T>
  SCREE_INLINE void keep_manifolds(Index first, const Index* firsts, const Index* seconds, const Index* olds,
                                   const PairReachOf<T>& reach, T width) const {
    const auto move_of = [&](const Index* bodies) {
      return Lanes<T>::gather4([&](Index lane) { return found.moves.readable(bodies[lane], 1)->head(); });
    };
    const WideQuat<T> of_a = move_of(firsts);
    const WideQuat<T> of_b = move_of(seconds);
    const T old_drift = Lanes<T>::collect([&](Index lane) {
      const float drift = world.cache.contacts.readable(olds[lane] < kDormant ? olds[lane] : 0, 1)->drift;
      return olds[lane] < kDormant ? drift : kHuge;
    });
    const Keeping<T> keeping(old_drift, of_b.v - of_a.v, of_a.w + of_b.w, reach, width, kMostDrift);
    float drifts[Lanes<T>::kWidth];
    float closings[Lanes<T>::kWidth];
    Lanes<T>::spill(keeping.drift, drifts);
    Lanes<T>::spill(keeping.closing, closings);
    each_lane_where<T>(keeping.is_calm, [&](Index lane) {
      const CachedContact& old = *world.cache.contacts.readable(olds[lane], 1);
      if (may_strike(world, old, closings[lane])) return;
      keep(first + lane, old, drifts[lane]);
      classes.set(first + lane, static_cast<Index>(PairClass::kSettled));
    });
  }

  SCREE_INLINE void keep(Index pair, const CachedContact& old, float drift) const {
    found.drift.set(pair, drift);
    found.point_count.set(pair, old.points.count());
    found.manifold_index.set(pair, Index{kKeptManifold});
  }

  [[nodiscard]] SCREE_INLINE PairClass classify(Index pair, Sides sides) const {
    const CollisionProxy& a = *found.proxies.readable(sides.a, 1);
    const CollisionProxy& b = *found.proxies.readable(sides.b, 1);
    if (a.kind == ShapeKind::kSphere && b.kind == ShapeKind::kSphere) {
      const Span<Vec3> remainder = world.bodies.remainder;
      const Vec3 offset = world.is_periodic()
                              ? world.offset_of(sides)
                              : FinePoint{b.position, remainder[sides.b]} - FinePoint{a.position, remainder[sides.a]};
      Separation touch{};
      const bool touches =
          collide_spheres(a, b, offset, {reach_of(world, sides.a, a), reach_of(world, sides.b, b)}, touch);
      found.touch.set(pair, pack(touch.normal, touch.distance));
      found.point_count.set(pair, touches ? 1 : 0);
      found.manifold_index.set(pair, Index{kNoIndex});
      if (touches) found.forerunner.set(pair, world.find_old_contact({sides.a, sides.b, 0}));
      return PairClass::kSettled;
    }
    if (found.drift.size() > 0) found.drift.set(pair, 0);
    const Pieces pieces = found.pieces_of(pair);
    const bool on_mesh = has_facets(a.kind) || has_facets(b.kind);
    if (on_mesh && !pieces.is_kept_patch()) return PairClass::kTriangle;
    const Index old = world.find_old_contact(contact_key(sides, pieces, on_mesh));
    const Index forerunner = on_mesh ? old + (pieces.b - kKeptPatch) : old;
    found.forerunner.set(pair, forerunner);
    const float drift = found.moves.size() > 0 ? drift_if_kept(world, found.proxies, found.moves, sides, old) : -1;
    if (drift < 0) return class_of(kind_of(sides.a, a, pieces.a), kind_of(sides.b, b, pieces.b));
    keep(pair, *world.old_contact(forerunner), drift);
    return PairClass::kSettled;
  }

  [[nodiscard]] SCREE_INLINE ShapeKind kind_of(Index body, const CollisionProxy& proxy, Index piece) const {
    if (proxy.kind != ShapeKind::kCompound) return proxy.kind;
    return world.shapes.table[world.shapes.parts[world.shape_of(body).first_part() + piece].shape].kind;
  }
};

}  // namespace scree::kernels
