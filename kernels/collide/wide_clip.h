#pragma once

#include "kernels/collide/wide_pair.h"

// What clip.h does for two hulls, for a lane's worth of pairs and to the same bits.
namespace scree::kernels {

// Lanes wait for the longest polygon, so larger faces are clipped one at a time.
inline constexpr Index kMostWideCorners = 6;

template <class T>
struct WideFace {
  const WideCollider<T>* hull;
  CornerRange ranges[Lanes<T>::kWidth];
  T corners;
  Wide3<T> normal;
  Wide3<T> centre;

  [[nodiscard]] SCREE_INLINE MaskOf<T> is_flat() const { return corners > T(2.0F); }

  // Past a lane's last, it is that one.
  [[nodiscard]] SCREE_INLINE Wide3<T> corner(Index i) const {
    const WideQuat<T> local = Lanes<T>::gather4([&](Index lane) {
      return hull->shapes->corners.readable(ranges[lane].first + min(i, ranges[lane].count - 1), 1);
    });
    return hull->to_world(local.v * hull->shape.scale);
  }
};

// The lanes must have hulls.
template <class T>
SCREE_INLINE WideFace<T> face_towards(const WideCollider<T>& hull, const Wide3<T>& direction, const Wide3<T>& near,
                                      Index /*cap_corners*/, MaskOf<T> lanes) {
  constexpr Index kWidth = Lanes<T>::kWidth;
  const Shapes& shapes = *hull.shapes;
  const FaceScore<T> score(hull, direction, near);
  const SpilledVectors<T> weights(score.weights);
  float penalties[kWidth];
  Lanes<T>::spill(score.penalty, penalties);
  Index best[kWidth] = {};
  each_lane_where<T>(
      lanes, [&](Index lane) { best[lane] = best_face(shapes, *hull.unscaled[lane], weights[lane], penalties[lane]); });
  WideFace<T> face;
  face.hull = &hull;
  for (Index lane = 0; lane < kWidth; ++lane) face.ranges[lane] = shapes.face_corners[best[lane]];
  face.corners =
      Lanes<T>::collect([&](Index lane) { return static_cast<float>(static_cast<int>(face.ranges[lane].count)); });
  const WideQuat<T> plane = gather_quads<T>(shapes.face_planes, best);
  face.normal = hull.rotation * plane.v;
  face.centre = hull.position + face.normal * (plane.w * hull.shape.scale);
  return face;
}

template <class T>
struct WidePolygon {
  static constexpr Index kRoom = kManyCorners;

  Wide3<T> points[kRoom];
  T count{0.0F};
  Index longest = 0;

  [[nodiscard]] SCREE_INLINE MaskOf<T> has(Index i) const { return T(static_cast<float>(i)) < count; }

  SCREE_INLINE void add(const Wide3<T>& point, MaskOf<T> lanes) {
    if (!any_lane<T>(lanes)) return;
    T place(0.0F);
    for (Index i = 0; i < longest; ++i, place = place + T(1.0F))
      points[i] = select(both(lanes, count == place), point, points[i]);
    if (longest < kRoom && any_lane<T>(both(lanes, count == place))) points[longest++] = point;
    count = select(lanes, min(count + T(1.0F), T(float{kRoom})), count);
  }

  // Into an empty polygon, what lies behind a plane. The lanes that are not to be cut get all.
  SCREE_INLINE void cut(const Wide3<T>& origin, const Wide3<T>& outward, MaskOf<T> lanes, WidePolygon& kept) const {
    const T zero(0.0F);
    Wide3<T> last = points[0];
    for (Index i = 1; i < longest; ++i) last = select(has(i), points[i], last);
    const auto height_of = [&](const Wide3<T>& point) { return select(lanes, dot(point - origin, outward), zero); };
    T last_height = height_of(last);
    for (Index i = 0; i < longest; ++i) {
      const T height = height_of(points[i]);
      const MaskOf<T> is_out = height > zero;
      const MaskOf<T> was_out = last_height > zero;
      const MaskOf<T> crosses = both(either(both(is_out, !was_out), both(was_out, !is_out)), has(i == 0 ? 2 : i));
      kept.add(last + (points[i] - last) * (last_height / (last_height - height)), crosses);
      kept.add(points[i], both(has(i), !is_out));
      last = points[i];
      last_height = height;
    }
  }
};

// Puts those that are within `reach`. Returns the lanes that it has done: those whose faces are small enough.
template <class T, class Found>
SCREE_INLINE MaskOf<T> find_hull_candidates(const WideCollider<T>& a, const WideCollider<T>& b,
                                            const SeparationOf<T>& separation, T reach, MaskOf<T> lanes, Found& found) {
  const Wide3<T>& normal = separation.normal;
  const WideFace<T> window = face_towards(b, -normal, separation.point_on_b(), 0, lanes);
  const WideFace<T> subject = face_towards(a, normal, separation.point, 0, lanes);
  lanes = both(lanes, T(float{kMostWideCorners}) >= max(window.corners, subject.corners));
  const T facing = -dot(window.normal, normal);
  const auto has_corner = [&](const WideFace<T>& face, Index i) {
    return both(both(lanes, !(facing < T(kEdgeOn))), T(static_cast<float>(i)) < face.corners);
  };
  WidePolygon<T> polygons[2];
  WidePolygon<T>* polygon = polygons;
  for (Index i = 0; any_lane<T>(has_corner(subject, i)); ++i) polygon->add(subject.corner(i), has_corner(subject, i));
  Wide3<T> from = window.corner(kNoIndex);
  for (Index i = 0; any_lane<T>(both(has_corner(window, i), polygon->has(0))); ++i) {
    const Wide3<T> to = window.corner(i);
    WidePolygon<T>* kept = polygons + (i + 1) % 2;
    kept->count = T(0.0F);
    kept->longest = 0;
    polygon->cut(to, cross(normal, to - from), has_corner(window, i), *kept);
    polygon = kept;
    from = to;
  }
  const Wide3<T> slope = window.normal * (T(1.0F) / facing);
  T least(kHuge);
  for (Index i = 0; i < polygon->longest; ++i) {
    const T gap = max(dot(polygon->points[i] - window.centre, slope), separation.distance);
    least = select(polygon->has(i), min(gap, least), least);
    found.put(i, {polygon->points[i], gap}, both(polygon->has(i), reach >= gap));
  }
  const MaskOf<T> lacks_nearest = least > separation.distance + T(kNearEnough) * smaller_width(a.shape, b.shape);
  found.put(0, {separation.point, separation.distance}, both(both(lanes, lacks_nearest), reach >= separation.distance));
  return lanes;
}

}  // namespace scree::kernels
