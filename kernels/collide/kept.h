#pragma once

#include "kernels/collide/collisions.h"

// While two flat-faced bodies hardly move against each other, their manifold is moved along with them and not made
// again. Round shapes are left out: their points roll on, and a force that lagged behind would rock them.
namespace scree::kernels {

inline constexpr float kMostDrift = 0.01F;    // widths
inline constexpr float kFastestKept = 0.02F;  // widths a step: a faster pair may need points that it does not have
inline constexpr float kLongestKeep = 256;    // steps, since each adds a little rounding

// Whether a cached contact bears no load and has a gap that this much closes. The normal between two edges or corners
// swings quickly as they near, so a blow needs a new manifold.
SCREE_INLINE bool may_strike(const WorldView& world, const CachedContact& old, float closing) {
  return old.impulse == Vec3(0) && world.cache.points.readable(old.points.first(), 1)->separation < closing;
}

// What would become of a pair's earlier contact, whose drift may reach `share` of a width.
template <class T>
struct Keeping {
  T drift;
  T closing;  // m, at most, from the last step's start to this one's end
  MaskOf<T> is_calm;

  // The moves are of b against a, and the sum of their swings.
  SCREE_INLINE Keeping(T old_drift, const VectorOf<T>& shift, T swings, const PairReachOf<T>& reach, T width,
                       float share) {
    const T most = T(share) * width;
    const T moved = sqrt(length_squared(shift)) + swings;
    const T motion = reach.at_most() - reach.skin();
    drift = old_drift + moved + most * T(1 / kLongestKeep);
    closing = moved + motion;
    is_calm = both(drift < most, motion < T(kFastestKept) * width);
  }
};

// The drift that a pair's earlier contact would have now, or a negative number if its manifold must be made again.
SCREE_INLINE float drift_if_kept(const WorldView& world, CollisionProxies proxies, Span<const LastMove> moves,
                                 Sides sides, Index old) {
  const CollisionProxy& a = *proxies.readable(sides.a, 1);
  const CollisionProxy& b = *proxies.readable(sides.b, 1);
  if (old >= kDormant || !a.is_polytope() || !(b.is_polytope() || is_ground(b.kind))) return -1;
  const LastMove& of_a = *moves.readable(sides.a, 1);
  const LastMove& of_b = *moves.readable(sides.b, 1);
  // A solid's width is only that of its walls, and some of its many patches always touch with no load.
  const bool has_solid = a.kind == ShapeKind::kSolid || b.kind == ShapeKind::kSolid;
  const Keeping<float> keeping(world.old_contact(old)->drift, of_b.shift - of_a.shift, of_a.swing + of_b.swing,
                               {reach_of(world, sides.a, a), reach_of(world, sides.b, b)}, smaller_width(a, b),
                               has_solid ? 5 * kMostDrift : kMostDrift);
  if (!keeping.is_calm) return -1;
  const ContactKey key = world.old_contact(old)->key;
  for (Index patch = old; !has_solid && patch != kNoIndex; patch = world.if_it_has(key, patch + 1)) {
    if (may_strike(world, *world.old_contact(patch), keeping.closing)) return -1;
  }
  return keeping.drift;
}

// A Manifold in each lane, as a row of kPoints takes it.
template <class T, Index kPoints>
struct WideManifold {
  Wide3<T> normal;
  Wide3<T> arm_a;
  Wide3<T> arm_b;
  Wide3<T> points[kPoints];  // u, v and the separation
};

// The points move with a, and the normal with b, which is the larger. Every lane must have a kept pair.
template <class T, Index kPoints>
SCREE_INLINE WideManifold<T, kPoints> moved_manifolds(const WorldView& world, const Collisions& found,
                                                      const Index* pairs) {
  Sides sides[Lanes<T>::kWidth];
  const CachedContact* olds[Lanes<T>::kWidth];
  for (Index lane = 0; lane < Lanes<T>::kWidth; ++lane) {
    sides[lane] = found.sides[pairs[lane]];
    olds[lane] = world.cache.contacts.readable(found.forerunner[pairs[lane]], 1);
    // The rows to come mostly follow these in the cache.
    Lanes<T>::prefetch(world.cache.contacts, found.forerunner[pairs[lane]] + 4 * Lanes<T>::kWidth);
    for (Index j = 0; j < kPoints; j += 2)
      Lanes<T>::prefetch(world.cache.points, olds[lane]->points.first() + 2 * Lanes<T>::kWidth * kPoints + j);
  }
  const auto of_side = [&](auto records, Index Sides::*side) {
    return gather_part<T>(0, [&](Index lane) { return records.readable(sides[lane].*side, 1); });
  };
  // The arm, then the separation.
  const auto old_point = [&](Index j) {
    return gather_part<T>(0,
                          [&](Index lane) { return world.cache.points.readable(olds[lane]->points.first() + j, 1); });
  };
  const WideTwist<T> move_a = of_side(found.moves, &Sides::a);
  const WideTwist<T> move_b = of_side(found.moves, &Sides::b);
  const WideQuat<T> turn_a{move_a.angular, move_a.second_spare};
  const WideQuat<T> turn_b{move_b.angular, move_b.second_spare};
  const Wide3<T> shift = move_b.linear - move_a.linear;
  const Wide3<T> offset = world.is_periodic()
                              ? Lanes<T>::template gather3<T>([&](Index lane) { return world.offset_of(sides[lane]); })
                              : of_side(found.proxies, &Sides::b).linear - of_side(found.proxies, &Sides::a).linear;
  const Wide3<T> old_normal = gather_part<T>(0, [&](Index lane) { return olds[lane]; }).angular;
  const WideTwist<T> old = old_point(0);

  const Basis<T> basis = basis_about(turn_b.rotate(old_normal));
  const Wide3<T> swing_a = turn_a.displacement(old.linear);
  const Wide3<T> swing_b = turn_b.displacement(old.linear + old_normal * old.first_spare - (offset - shift));
  const T opened = dot(shift + swing_b - swing_a, basis.normal);
  const T separation = old.first_spare + opened;
  const Wide3<T> arm_a = old.linear + swing_a;
  WideManifold<T, kPoints> moved{
      basis.normal, arm_a, arm_a + basis.normal * separation - offset, {{T(0.0F), T(0.0F), separation}}};
  SCREE_UNROLL
  for (Index j = 1; j < kPoints; ++j) {
    const WideTwist<T> point = old_point(j);
    const Wide3<T> along = basis.from_world(turn_a.rotate(point.linear - old.linear));
    moved.points[j] = {along.y, along.z, point.first_spare + opened - along.x};
  }
  return moved;
}

}  // namespace scree::kernels
