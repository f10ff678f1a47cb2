#pragma once

#include "kernels/collide/wide_clip.h"

// What manifold_from() does for one pair, for a lane's worth.
namespace scree::kernels {

// A lane that lacks one has it at kHuge.
template <class T, Index kMost>
struct WideCandidates {
  CandidateOf<T> points[kMost + 1];
  Index count = 0;
  MaskOf<T> any = !all_lanes<T>();

  SCREE_INLINE void put(Index /*place*/, const CandidateOf<T>& candidate, MaskOf<T> exists) {
    points[count] = {select(exists, candidate.point, in_lanes<T>(0, 0, 0)),
                     select(exists, candidate.separation, T(kHuge))};
    count += any_lane<T>(exists) ? 1 : 0;
    any = either(any, exists);
  }
  template <class Visit>
  SCREE_INLINE void each(Visit visit) {
    for (Index i = 0; i < count; ++i) visit(points[i]);
  }
};

// The pairs lie from `place` on.
template <class T, Index kMost>
SCREE_INLINE void put_manifolds(const PairWork& work, Index place, const WidePair<T>& pairs,
                                const ApproachOf<T>& decisive, WideCandidates<T, kMost>& found, MaskOf<T> done) {
  const MaskOf<T> lanes = found.any;
  const ChosenPoints<T> chosen = choose_points<T>(
      found, decisive.separation.normal, smaller_width(pairs.a.shape, pairs.b.shape), {pairs.reach.swing()}, lanes);
  const T zero(0.0F);
  const Wide3<T> none{zero, zero, zero};
  const Wide3<T>& normal = decisive.separation.normal;
  const CandidateOf<T>& deepest = chosen.deepest;
  const Wide3<T> arm_a = deepest.point + none;
  const Wide3<T> arm_b = deepest.point + normal * deepest.separation - pairs.b.position + none;
  const auto point = [&](int j) {
    return Wide3<T>{chosen.others[j].x, chosen.others[j].y, chosen.others[j].z + decisive.closed};
  };
  const Index taken = Lanes<T>::bits(lanes);
  const auto put_part = [&](Index part, const WideTwist<T>& values) {
    Lanes<T>::scatter(values, [&](Index lane, const RecordOf<T>& record) {
      Manifold spare;
      Lanes<T>::store_part((taken >> lane & 1U) != 0 ? work.found.manifolds.writable(place + lane, 1) : &spare, part,
                           record);
    });
  };
  // As a Manifold lies in memory.
  put_part(0, {normal, zero, arm_a, arm_b.x});
  put_part(
      1, {{arm_b.y, arm_b.z, zero}, zero, {deepest.separation + decisive.closed, point(0).x, point(0).y}, point(0).z});
  put_part(2, {point(1), point(2).x, {point(2).y, point(2).z, zero}, zero});
  float counts[Lanes<T>::kWidth];
  Lanes<T>::spill(select(lanes, chosen.count, zero), counts);
  each_lane_where<T>(done, [&](Index lane) {
    work.found.point_count.set(pairs.pairs[lane], static_cast<Index>(static_cast<int>(counts[lane])));
  });
  each_lane_where<T>(lanes, [&](Index lane) {
    work.found.manifold_index.set(pairs.pairs[lane], place + lane);
    work.found.manifolds.writable(place + lane, 1)->count = static_cast<Index>(static_cast<int>(counts[lane]));
  });
}

template <class T>
SCREE_INLINE void collide_boxes(const PairWork& work, Index place, WidePair<T>& pairs) {
  const SeparationOf<T> now = separate_boxes(pairs.a, pairs.b, pairs.reach.at_most(), pairs.is_plain);
  MaskOf<T> lanes = both(pairs.is_plain, !(now.distance > pairs.reach.along(now.normal)));
  const T width = smaller_width(pairs.a.shape, pairs.b.shape);
  const Wide3<T> start = pairs.b.position;
  const auto later = [&](const Wide3<T>& shift, const Wide3<T>& /*hint*/) {
    pairs.b.position = start + shift;
    return separate_boxes(pairs.a, pairs.b, T(kHuge), lanes);
  };
  const ApproachOf<T> decisive = approach<true>(now, pairs.reach, width, later, lanes);
  pairs.b.position = start + decisive.shift;
  const T reach = pairs.reach.along(decisive.separation.normal) - decisive.closed;
  lanes = both(lanes, !(decisive.separation.distance > reach));
  WideCandidates<T, kBoxCorners> found;
  if (any_lane<T>(lanes)) find_box_candidates(pairs.a, pairs.b, decisive.separation, reach, lanes, found);
  put_manifolds(work, place, pairs, decisive, found, pairs.is_plain);
}

// From the separation of their cores. Returns the lanes that it leaves: those that are near and are not two hulls, or
// that overlap deeply, or need an approach.
template <class T>
SCREE_INLINE MaskOf<T> collide_hulls(const PairWork& work, Index place, const WidePair<T>& pairs, const Wide3<T>& hints,
                                     const SeparationOf<T>& cores) {
  const WideCollider<T>& a = pairs.a;
  const WideCollider<T>& b = pairs.b;
  MaskOf<T> done = both(pairs.is_plain, cores.distance > pairs.reach.at_most() + a.shape.rounding + b.shape.rounding);
  MaskOf<T> lanes = both(both(both(pairs.is_plain, !done), is_shallow(a, b, hints, cores)),
                         both(a.is(ShapeKind::kHull), b.is(ShapeKind::kHull)));
  const SeparationOf<T> now = rounded(snapped_to_face(a, b, cores, lanes), a, b);
  const T reach = pairs.reach.along(now.normal);
  done = either(done, both(lanes, now.distance > reach));
  lanes = both(lanes, !done);
  // A lane that would have to be separated again is shown an endless overlap, which ends its approach and marks it.
  const auto given_up = [](const Wide3<T>& shift, const Wide3<T>& hint) {
    return SeparationOf<T>{hint, T(-kHuge), shift};
  };
  const ApproachOf<T> decisive = approach<false>(now, pairs.reach, smaller_width(a.shape, b.shape), given_up, lanes);
  lanes = both(lanes, decisive.separation.distance > T(-kHuge));
  WideCandidates<T, WidePolygon<T>::kRoom> found;
  if (any_lane<T>(lanes)) done = either(done, find_hull_candidates(a, b, now, reach, lanes, found));
  put_manifolds(work, place, pairs, decisive, found, done);
  return both(pairs.is_plain, !done);
}

}  // namespace scree::kernels
