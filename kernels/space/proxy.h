#pragma once

#include "kernels/space/reach.h"

namespace scree::kernels {

// What every pair of a body asks about it, worked out once a step.
struct alignas(32) CollisionProxy {
  Vec3 position;
  float radius;  // that bounds it
  Vec3 travel;
  float skin;
  ShapeKind kind;
  float width;
  float swing;
  Index flags;
  // The solver gathers these four as one.
  float friction;
  float restitution;
  float lever;                     // a sphere's radius if it may turn, else 0
  float most_initial_penetration;  // m: kHuge if it is fresh, else 0

  [[nodiscard]] SCREE_INLINE bool is_polytope() const {
    return kind == ShapeKind::kBox || kind == ShapeKind::kHull || kind == ShapeKind::kSolid;
  }
  [[nodiscard]] SCREE_INLINE const Float4* traits() const { return reinterpret_cast<const Float4*>(&kind); }
  [[nodiscard]] SCREE_INLINE const Float4* finish() const { return reinterpret_cast<const Float4*>(&friction); }
};

using CollisionProxies = Span<const CollisionProxy>;

SCREE_INLINE CollisionProxy make_proxy(const WorldView& world, Index body, const Shape& shape, const Reach& reach) {
  const BodyTraits traits = world.bodies.traits[body];
  const Surface* surface = world.surfaces.readable(traits.surface, 1);
  return {world.bodies.position[body].xyz(),
          shape.bounding_radius,
          reach.travel,
          reach.skin,
          shape.kind,
          shape.width,
          reach.swing,
          traits.flags,
          surface->friction,
          surface->restitution,
          traits.may_turn() ? shape.rounding : 0.0F,
          traits.has(kFreshBody) ? kHuge : 0.0F};
}

SCREE_INLINE Reach reach_of(const WorldView& world, Index body, const CollisionProxy& proxy) {
  Reach reach{proxy.travel, proxy.travel, proxy.swing, proxy.skin, 0};
  reach.stray = stray_of(proxy.kind, reach);
  return (proxy.flags & kMovingBody) != 0 ? with_retry_travel(world, body, reach) : reach;
}

// Those of a lane's worth of bodies.
template <class T>
struct WideProxy {
  Wide3<T> position;
  T radius;
  Wide3<T> travel;
  T skin;
  T kind;  // this and the flags are bits
  T width;
  T swing;
  T flags;

  SCREE_INLINE WideProxy(CollisionProxies proxies, const Index* bodies) {
    const auto own = [&](Index lane) { return proxies.readable(bodies[lane], 1); };
    const WideTwist<T> head = gather_part<T>(0, own);
    const WideQuat<T> tail = Lanes<T>::gather4([&](Index lane) { return own(lane)->traits(); });
    position = head.linear, radius = head.first_spare, travel = head.angular, skin = head.second_spare;
    kind = tail.v.x, width = tail.v.y, swing = tail.v.z, flags = tail.w;
  }

  [[nodiscard]] SCREE_INLINE MaskOf<T> is(ShapeKind wanted) const {
    return Lanes<T>::equals(kind, static_cast<Index>(wanted));
  }

  // Of any but a solid.
  [[nodiscard]] SCREE_INLINE ReachOf<T> reach(const WorldView& world, const Index* bodies) const {
    const T zero(0.0F);
    if (world.counters[kRedos] == 0) return {travel, travel, swing, skin, zero};
    const WideQuat<T> retry = gather_quads<T>(world.retry_travel, bodies);
    const auto moves = Lanes<T>::has(flags, kMovingBody);
    return {travel, select(both(moves, !is_same(retry.v, in_lanes<T>(0, 0, 0))), retry.v, travel), swing, skin,
            select(moves, max(retry.w, zero), zero)};
  }
};

// WorldView::offset_of() for a lane's worth of pairs, whose centres these are.
template <class T>
SCREE_INLINE Wide3<T> offsets_of(const WorldView& world, const Sides* sides, const Wide3<T>& a, const Wide3<T>& b) {
  if (world.is_periodic())
    return Lanes<T>::template gather3<T>([&](Index lane) { return world.offset_of(sides[lane]); });
  const Span<Vec3> remainder = world.bodies.remainder;
  return (b - a) + (Lanes<T>::template gather3<T>([&](Index lane) { return remainder[sides[lane].b]; }) -
                    Lanes<T>::template gather3<T>([&](Index lane) { return remainder[sides[lane].a]; }));
}

// As WorldView::offset_of(), less precisely.
SCREE_INLINE Vec3 offset_of(const WorldView& world, Sides sides, const CollisionProxy& a, const CollisionProxy& b) {
  return world.is_periodic() ? world.offset_of(sides) : b.position - a.position;
}

SCREE_INLINE Sides sides_of(const WorldView& world, CollisionProxies proxies, std::uint64_t key) {
  const Index low = world.keys.low(key);
  const Index high = world.keys.high(key);
  const CollisionProxy& first = *proxies.readable(low, 1);
  const CollisionProxy& second = *proxies.readable(high, 1);
  const bool is_larger =
      second.radius < first.radius || (second.radius == first.radius && world.order.precedes(high, low));
  const bool swap = is_ground(first.kind) || (!is_ground(second.kind) && is_larger);
  return swap ? Sides{high, low} : Sides{low, high};
}

}  // namespace scree::kernels
