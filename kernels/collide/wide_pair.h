#pragma once

#include "kernels/collide/pair_work.h"

// A lane's worth of pairs of whole convex bodies, placed as place_bodies() does each.
namespace scree::kernels {

template <class T>
struct WideShape {
  Wide3<T> size;
  T rounding;
  T bounding_radius;
  T width;
  T scale;

  friend SCREE_INLINE T smaller_width(const WideShape& a, const WideShape& b) { return min(a.width, b.width); }
};

template <class T>
struct WideRotation {
  Wide3<T> columns[3];

  SCREE_INLINE const Wide3<T>& operator[](int k) const { return columns[k]; }
  SCREE_INLINE Wide3<T> operator*(const Wide3<T>& v) const {
    return columns[0] * v.x + columns[1] * v.y + columns[2] * v.z;
  }
};

// As a Collider.
template <class T>
struct WideCollider {
  using Lane = T;
  static constexpr Index kWidth = Lanes<T>::kWidth;

  const Shapes* shapes;
  const Shape* unscaled[kWidth];
  WideShape<T> shape;
  T kind;  // the bits of a ShapeKind
  WideRotation<T> rotation;
  Wide3<T> position;

  [[nodiscard]] SCREE_INLINE MaskOf<T> is(ShapeKind wanted) const {
    return Lanes<T>::equals(kind, static_cast<Index>(wanted));
  }
  [[nodiscard]] SCREE_INLINE MaskOf<T> has_flat_faces() const { return !is(ShapeKind::kCylinder); }
  [[nodiscard]] SCREE_INLINE Wide3<T> to_local(const Wide3<T>& d) const {
    return {dot(rotation[0], d), dot(rotation[1], d), dot(rotation[2], d)};
  }
  [[nodiscard]] SCREE_INLINE Wide3<T> to_world(const Wide3<T>& point) const { return rotation * point + position; }

  [[nodiscard]] SCREE_INLINE Wide3<T> support(const Wide3<T>& direction, MaskOf<T> lanes) const {
    const Wide3<T> d = to_local(direction);
    const MaskOf<T> is_hull = is(ShapeKind::kHull);
    const auto of_hulls = [&] {
      const SpilledVectors<T> each(d);
      const Float4* vertices[kWidth];
      for (const Float4*& vertex : vertices) vertex = shapes->vertices.data();
      each_lane_where<T>(both(lanes, is_hull),
                         [&](Index lane) { vertices[lane] = farthest_vertex(*shapes, *unscaled[lane], each[lane]); });
      return Lanes<T>::gather4([&](Index lane) { return vertices[lane]; }).v * shape.scale;
    };
    return to_world(branch<T>(lanes, is_hull, of_hulls,
                              [&] { return support_of_primitive(d, shape.size, is(ShapeKind::kCylinder), lanes); }));
  }
};

template <class T>
struct WidePair {
  static constexpr Index kWidth = Lanes<T>::kWidth;

  Index pairs[kWidth];
  Sides sides[kWidth];
  WideCollider<T> a;
  WideCollider<T> b;
  PairReachOf<T> reach;
  MaskOf<T> is_plain;  // else it has parts, may turn far, or is past the count, and means nothing

  // The `count` pairs from a place on.
  SCREE_INLINE WidePair(const PairWork& work, Index place, Index count) {
    const WorldView& world = work.world;
    for (Index lane = 0; lane < kWidth; ++lane) {
      pairs[lane] = work.by_class[place + min(lane, count - 1)];
      sides[lane] = work.found.sides[pairs[lane]];
    }
    const Wide3<T> centre_a = place_side(work, &Sides::a, a, reach.a);
    const Wide3<T> centre_b = place_side(work, &Sides::b, b, reach.b);
    a.position = in_lanes<T>(0, 0, 0);
    b.position = offsets_of(world, sides, centre_a, centre_b);
    // It errs on the side of turns_far().
    const T most_turn(0.99F * (world.links.member_of_body.size() > 0 ? kShowingTurn : kStraightTurn));
    const auto turns = [&](const WideCollider<T>& own, const T& swing) {
      return both(!own.is(ShapeKind::kSphere), swing >= most_turn * (own.shape.bounding_radius - own.shape.rounding));
    };
    is_plain = both(both(Lanes<T>::numbers() < T(static_cast<float>(count)),
                         !either(turns(a, reach.a.swing), turns(b, reach.b.swing))),
                    !either(a.is(ShapeKind::kCompound), b.is(ShapeKind::kCompound)));
  }

 private:
  // Returns the centres.
  SCREE_INLINE Wide3<T> place_side(const PairWork& work, Index Sides::*side, WideCollider<T>& collider,
                                   ReachOf<T>& own_reach) const {
    const Bodies& bodies = work.world.bodies;
    Index own[kWidth];
    collider.shapes = &work.world.shapes;
    for (Index lane = 0; lane < kWidth; ++lane) {
      own[lane] = sides[lane].*side;
      collider.unscaled[lane] = work.world.shapes.table.readable(bodies.traits.readable(own[lane], 1)->shape, 1);
    }
    const WideTwist<T> pose = Lanes<T>::gather([&](Index lane) {
      return Lanes<T>::join(bodies.position.readable(own[lane], 1), bodies.orientation.readable(own[lane], 1));
    });
    const WideTwist<T> shape = gather_part<T>(0, [&](Index lane) { return collider.unscaled[lane]; });
    const T scale = pose.first_spare;
    const WideQuat<T> orientation{pose.angular, pose.second_spare};
    collider.shape = {shape.linear * scale, shape.angular.x * scale, shape.angular.y * scale, shape.angular.z * scale,
                      shape.second_spare * scale};
    collider.kind = shape.first_spare;
    collider.rotation = {{orientation.axis(0), orientation.axis(1), orientation.axis(2)}};
    own_reach = WideProxy<T>(work.found.proxies, own).reach(work.world, own);
    return pose.linear;
  }
};

}  // namespace scree::kernels
