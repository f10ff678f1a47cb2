#pragma once

#include "kernels/collide/separation.h"

namespace scree::kernels {

// A point of the Minkowski difference b - a of two cores.
template <class T>
struct SimplexPoint {
  VectorOf<T> difference;
  VectorOf<T> on_a;

  friend SCREE_INLINE SimplexPoint select(MaskOf<T> mask, const SimplexPoint& a, const SimplexPoint& b) {
    if constexpr (Lanes<T>::kWidth == 1) return mask ? a : b;
    return {select(mask, a.difference, b.difference), select(mask, a.on_a, b.on_a)};
  }
};

// The part of a simplex that is nearest to the origin. Its normal is made from the edges rather than from the nearest
// point, so that it stays exact as the distance vanishes.
template <class T>
struct Simplex {
  SimplexPoint<T> points[3];
  T size;
  SeparationOf<T> nearest;

  friend SCREE_INLINE Simplex select(MaskOf<T> mask, const Simplex& a, const Simplex& b) {
    if constexpr (Lanes<T>::kWidth == 1) return mask ? a : b;
    const auto point = [&](int k) { return select(mask, a.points[k], b.points[k]); };
    return {{point(0), point(1), point(2)}, select(mask, a.size, b.size), select(mask, a.nearest, b.nearest)};
  }
};

template <class T>
SCREE_INLINE Simplex<T> nearest_of(const SimplexPoint<T>& p) {
  const VectorOf<T> normal = direction_or(p.difference, in_lanes<T>(1, 0, 0));
  return {{p, p, p}, T(1.0F), {normal, dot(normal, p.difference), p.on_a}};
}

template <class T>
SCREE_INLINE Simplex<T> nearest_of(const SimplexPoint<T>& p, const SimplexPoint<T>& q, MaskOf<T> lanes) {
  const T zero(0.0F);
  const VectorOf<T> edge = q.difference - p.difference;
  const T from_p = -dot(p.difference, edge);
  const T from_q = dot(q.difference, edge);
  const auto between = [&]() -> Simplex<T> {
    const VectorOf<T> near = select(from_p < from_q, p.difference, q.difference);
    const VectorOf<T> normal = direction_or(cross(cross(edge, near), edge), in_lanes<T>(0, 0, 0));
    const T share = from_p / (from_p + from_q);
    return {{p, q, q}, T(2.0F), {normal, max(dot(normal, near), zero), p.on_a + (q.on_a - p.on_a) * share}};
  };
  return branch<T>(lanes, both(from_p > zero, from_q > zero), between,
                   [&] { return nearest_of(select(from_p > zero, q, p)); });
}

// Beside a much larger shape, some points lie far off and carry large rounding errors. So heights are measured from the
// nearest corner.
template <class Vector>
SCREE_INLINE Vector nearer(const Vector& p, const Vector& q) {
  return select(length_squared(p) < length_squared(q), p, q);
}

// Positive if the origin lies on the side from which the corners run clockwise.
template <class Vector>
SCREE_INLINE auto side_of_origin(const Vector& p, const Vector& q, const Vector& r) {
  return dot(area_vector(p, q, r), nearer(nearer(p, q), r));
}

// `newest` was found beyond the edge (p, q), so that edge by itself cannot be the answer.
template <class T>
SCREE_INLINE Simplex<T> nearest_of(const SimplexPoint<T>& newest, const SimplexPoint<T>& p, const SimplexPoint<T>& q,
                                   MaskOf<T> lanes) {
  using Vector = VectorOf<T>;
  const T zero(0.0F);
  const Vector up = direction_or(area_vector(newest.difference, p.difference, q.difference), in_lanes<T>(0, 0, 0));
  const auto weight_across = [&](const Vector& from, const Vector& to) {
    return dot(cross(nearer(from, to), to - from), up);
  };
  const T weight_q = weight_across(newest.difference, p.difference);
  const T weight_p = weight_across(q.difference, newest.difference);
  const T weight_newest = weight_across(p.difference, q.difference);
  const MaskOf<T> is_within = both(both(weight_p > zero, weight_q > zero), weight_newest >= zero);
  const auto within = [&]() -> Simplex<T> {
    const T height = dot(up, nearer(nearer(newest.difference, p.difference), q.difference));
    const T scale = T(1.0F) / (weight_p + weight_q + weight_newest);
    const Vector on_a =
        newest.on_a + (p.on_a - newest.on_a) * (weight_p * scale) + (q.on_a - newest.on_a) * (weight_q * scale);
    return {{newest, p, q}, T(3.0F), {up * sign(height), abs(height), on_a}};
  };
  return branch<T>(lanes, is_within, within, [&] {
    const MaskOf<T> outside = both(lanes, !is_within);
    const MaskOf<T> beyond_p = !(weight_q > zero);
    const Simplex<T> first = nearest_of(newest, select(beyond_p, p, q), outside);
    const MaskOf<T> in_doubt =
        both(outside, either(both(beyond_p, !(weight_p > zero)), both(!beyond_p, weight_p > zero)));
    if (!any_lane<T>(in_doubt)) return first;
    const Simplex<T> second = nearest_of(newest, select(beyond_p, q, p), in_doubt);
    return select(both(in_doubt, second.nearest.distance < first.nearest.distance), second, first);
  });
}

// Of a simplex of two or three points. The distance is 0 if the grown one holds the origin. A flat tetrahedron can seem
// to, so with `apart`, which says that some plane has already parted the cores, its sides are then searched all the
// same.
template <class T>
SCREE_INLINE Simplex<T> grown(const Simplex<T>& simplex, const SimplexPoint<T>& newest, MaskOf<T> apart,
                              MaskOf<T> lanes) {
  using Mask = MaskOf<T>;
  const SimplexPoint<T>* p = simplex.points;
  Mask sides[3] = {lanes, !all_lanes<T>(), !all_lanes<T>()};  // that face the origin
  if (const Mask is_full = both(lanes, simplex.size == T(3.0F)); any_lane<T>(is_full)) {
    // The origin and the newest point lie on the same side of the old triangle.
    const T way = sign(dot(area_vector(p[0].difference, p[1].difference, p[2].difference), simplex.nearest.normal));
    Mask faces[3];
    SCREE_UNROLL
    for (int k = 0; k < 3; ++k)
      faces[k] = !(way * side_of_origin(newest.difference, p[k].difference, p[(k + 1) % 3].difference) < T(0.0F));
    const Mask tries_all = both(apart, !either(either(faces[0], faces[1]), faces[2]));
    SCREE_UNROLL
    for (int k = 0; k < 3; ++k) sides[k] = either(both(sides[k], !is_full), both(is_full, either(faces[k], tries_all)));
  }
  Simplex<T> best = simplex;
  Mask left = either(either(sides[0], sides[1]), sides[2]);
  best.nearest.distance = select(left, T(kHuge), T(0.0F));
  for (; any_lane<T>(left); left = either(sides[1], sides[2])) {  // each lane takes its next side
    const Simplex<T> side = nearest_of(newest, select(sides[0], p[0], select(sides[1], p[1], p[2])),
                                       select(sides[0], p[1], select(sides[1], p[2], p[0])), left);
    update<T>(best, both(left, side.nearest.distance < best.nearest.distance), side);
    sides[2] = both(sides[2], either(sides[0], sides[1]));
    sides[1] = both(sides[1], sides[0]);
    sides[0] = !all_lanes<T>();
  }
  return best;
}

// Whether a point lies over a simplex of three corners. Its nearest point on a is then what goes with the foot.
template <class T>
SCREE_INLINE MaskOf<T> lies_over(Simplex<T>& facet, const VectorOf<T>& point, MaskOf<T> lanes) {
  using Vector = VectorOf<T>;
  const SimplexPoint<T>* p = facet.points;
  const auto weight_across = [&](const Vector& from, const Vector& to) {
    return dot(cross(nearer(from - point, to - point), to - from), facet.nearest.normal);
  };
  const Vector weights{weight_across(p[1].difference, p[2].difference), weight_across(p[2].difference, p[0].difference),
                       weight_across(p[0].difference, p[1].difference)};
  const Vector shares = weights * (T(1.0F) / (weights.x + weights.y + weights.z));
  lanes = both(both(lanes, shares.x >= T(0.0F)), both(shares.y >= T(0.0F), shares.z >= T(0.0F)));
  facet.nearest.point = select(
      lanes, p[0].on_a + (p[1].on_a - p[0].on_a) * shares.y + (p[2].on_a - p[0].on_a) * shares.z, facet.nearest.point);
  return lanes;
}

template <class T>
struct GjkResult : SeparationOf<T> {
  // Both cores have flat faces, and without the shift the origin lies over the same facet of their difference. The
  // normal and the point are then theirs where they stand.
  MaskOf<T> on_facet;
};

// The separation of two cores, with b moved by `shift`. The distance is 0 if they overlap. The search ends early, with
// a lower bound, once that passes `enough`.
template <class AnyCollider, class T = typename AnyCollider::Lane>
SCREE_HD GjkResult<T> gjk(const AnyCollider& a, const AnyCollider& b, const VectorOf<T>& shift,
                          const VectorOf<T>& guess, T enough, MaskOf<T> lanes = all_lanes<T>()) {
  using Mask = MaskOf<T>;
  constexpr int kMostRounds = 40;
  const T tolerance = T(1e-6F) * a.shape.bounding_radius;
  Simplex<T> simplex{};
  SeparationOf<T>& found = simplex.nearest;
  found.normal = guess;
  Mask apart = !all_lanes<T>();
  Mask has_converged = apart;
  for (int round = 0; round < kMostRounds && any_lane<T>(lanes); ++round) {
    const VectorOf<T> on_a = a.support(found.normal, lanes);
    const SimplexPoint<T> newest{b.support(-found.normal, lanes) + shift - on_a, on_a};
    const T lower_bound = dot(newest.difference, found.normal);
    update<T>(found, both(lanes, lower_bound > enough), {found.normal, lower_bound, on_a});
    lanes = both(lanes, !(lower_bound > enough));
    if (round > 0) has_converged = either(has_converged, both(lanes, tolerance >= found.distance - lower_bound));
    lanes = both(lanes, !has_converged);
    if (!any_lane<T>(lanes)) break;
    apart = either(apart, lower_bound > T(4.0F) * tolerance);
    if (round == 0) {
      update<T>(simplex, lanes, nearest_of(newest));
    } else {
      const Mask is_point = simplex.size == T(1.0F);
      const Simplex<T> next = branch<T>(
          lanes, is_point, [&] { return nearest_of(newest, simplex.points[0], both(lanes, is_point)); },
          [&] { return grown(simplex, newest, apart, both(lanes, !is_point)); });
      // The direction can improve while the distance, in floats, does not; so only a clear rise ends the search.
      const Mask goes_on = both(
          lanes, !(next.nearest.distance > found.distance + T(4.0F) * tolerance + T(2e-7F) * b.shape.bounding_radius));
      lanes = both(goes_on, !is_same(next.nearest.normal, found.normal));
      update<T>(simplex, goes_on, next);
    }
    lanes = both(lanes, !(found.distance == T(0.0F)));
  }
  Mask on_facet = both(both(has_converged, simplex.size == T(3.0F)), both(a.has_flat_faces(), b.has_flat_faces()));
  if (any_lane<T>(on_facet)) on_facet = lies_over(simplex, shift, on_facet);
  return {found, on_facet};
}

}  // namespace scree::kernels
