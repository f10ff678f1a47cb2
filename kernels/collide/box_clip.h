#pragma once

#include "kernels/collide/manifold.h"

// The manifold of two boxes. The overlap of their faces has twelve possible corners: the two ends of what is left of
// each of a's edges, and b's corners. With a fixed place for each, a GPU keeps them in registers.
namespace scree::kernels {

inline constexpr Index kBoxCorners = 12;

#ifdef __CUDA_ARCH__
struct BoxCandidates {
  Candidate points[kBoxCorners] = {};
  Index places = 0;  // a bit for each that is taken
  Index count = 0;

  SCREE_INLINE void put(Index place, const Candidate& candidate, bool exists) {
    points[place] = candidate;
    places |= exists ? 1U << place : 0;
    count += exists ? 1 : 0;
  }
  template <class Visit>
  SCREE_INLINE void each(Visit visit) {
    SCREE_UNROLL
    for (Index place = 0; place < kBoxCorners; ++place) {
      if ((places >> place & 1U) != 0) visit(points[place]);
    }
  }
};
#else
// A CPU is quicker without the gaps. The order is the same, and so are the bits.
struct BoxCandidates : Candidates<kBoxCorners> {
  SCREE_INLINE void put(Index /*place*/, const Candidate& candidate, bool exists) {
    points[count] = candidate;
    count += exists ? 1 : 0;
  }
};
#endif

// Its centre and its edges' halves, whose cross product points outward.
template <class T>
struct BoxFace {
  VectorOf<T> normal;
  VectorOf<T> centre;
  VectorOf<T> axes[2];
  T halves[2];
};

template <class AnyCollider, class T = typename AnyCollider::Lane>
SCREE_INLINE BoxFace<T> face_of_box(const AnyCollider& box, const VectorOf<T>& direction) {
  const VectorOf<T> local = box.to_local(direction);
  const VectorOf<T> along = abs(local);
  const MaskOf<T> is_x = along.x >= max(along.y, along.z);
  const MaskOf<T> is_y = along.y >= along.z;
  const auto pick = [&](const auto& all, int shift) {
    return select(is_x, all[shift], select(is_y, all[(shift + 1) % 3], all[(shift + 2) % 3]));
  };
  const T side = sign(pick(local, 0));
  const VectorOf<T> normal = pick(box.rotation, 0) * side;
  return {normal,
          box.position + normal * pick(box.shape.size, 0),
          {pick(box.rotation, 1), pick(box.rotation, 2) * side},
          {pick(box.shape.size, 1), pick(box.shape.size, 2)}};
}

// Puts those that are within `reach`, which the separation's distance must not exceed.
template <class AnyCollider, class Found, class T = typename AnyCollider::Lane>
SCREE_INLINE void find_box_candidates(const AnyCollider& a, const AnyCollider& b, const SeparationOf<T>& separation,
                                      T reach, MaskOf<T> lanes, Found& found) {
  using Vector = VectorOf<T>;
  const T one(1.0F);
  const Vector normal = separation.normal;
  const T width = smaller_width(a.shape, b.shape);
  const BoxFace<T> subject = face_of_box(a, normal);
  const BoxFace<T> window = face_of_box(b, -normal);
  // Faces whose edges line up are then not cut by rounding.
  const T half_x = window.halves[0] + T(1e-6F) * width;
  const T half_y = window.halves[1] + T(1e-6F) * width;

  // Where a point of a's face meets b's along the normal, in that face's axes, and then how far away that is.
  const Vector slope = window.normal * (-one / dot(window.normal, normal));
  const auto seen = [&](const Vector& offset) {
    const T gap = dot(offset, slope);
    return Vector{dot(offset + normal * gap, window.axes[0]), dot(offset + normal * gap, window.axes[1]), gap};
  };
  const Vector u = subject.axes[0] * subject.halves[0];
  const Vector v = subject.axes[1] * subject.halves[1];
  const Vector centre = seen(subject.centre - window.centre);
  const Vector seen_u = seen(u);
  const Vector seen_v = seen(v);

  MaskOf<T> has_none = lanes;
  // s and t go from -1 to 1 across a's face.
  const auto offer = [&](Index place, T s, T t, MaskOf<T> exists) {
    const T gap = max(centre.z + seen_u.z * s + seen_v.z * t, separation.distance);
    found.put(place, {subject.centre + u * s + v * t, gap}, both(both(lanes, exists), reach >= gap));
    has_none = both(has_none, !exists);
  };
  const auto inverse = [](T rate) { return sign(rate) / max(abs(rate), T(1e-15F)); };
  const Vector over_u{inverse(seen_u.x), inverse(seen_u.y), one};
  const Vector over_v{inverse(seen_v.x), inverse(seen_v.y), one};
  SCREE_UNROLL
  for (Index edge = 0; edge < 4; ++edge) {  // anticlockwise
    const bool along_u = edge % 2 == 0;
    const T way(edge < 2 ? -1.0F : 1.0F);
    const T across = along_u ? -way : way;
    const Vector middle = centre + (along_u ? seen_v : seen_u) * across;
    const Vector over = (along_u ? over_u : over_v) * way;
    const T x[2] = {(-half_x - middle.x) * over.x, (half_x - middle.x) * over.x};
    const T y[2] = {(-half_y - middle.y) * over.y, (half_y - middle.y) * over.y};
    const T start = max(max(min(x[0], x[1]), min(y[0], y[1])), -one);
    const T end = min(min(max(x[0], x[1]), max(y[0], y[1])), one);
    offer(2 * edge, along_u ? start * way : across, along_u ? across : start * way, end >= start);
    offer(2 * edge + 1, along_u ? end * way : across, along_u ? across : end * way, both(end >= start, end < one));
  }
  const T over_area = one / (seen_u.x * seen_v.y - seen_u.y * seen_v.x);
  SCREE_UNROLL
  for (Index corner = 0; corner < 4; ++corner) {
    const T x = (corner % 2 == 0 ? half_x : -half_x) - centre.x;
    const T y = (corner < 2 ? half_y : -half_y) - centre.y;
    const T s = (x * seen_v.y - y * seen_v.x) * over_area;
    const T t = (y * seen_u.x - x * seen_u.y) * over_area;
    // With a margin, or rounding could leave a corner neither to this test nor to the edges.
    offer(8 + corner, clamp(s, -one, one), clamp(t, -one, one), T(1.0001F) >= max(abs(s), abs(t)));
  }
  if (any_lane<T>(has_none)) found.put(0, {separation.point, separation.distance}, has_none);
}

SCREE_INLINE Manifold manifold_of_boxes(const Collider& a, const Collider& b, const Separation& separation, float reach,
                                        float swing) {
  BoxCandidates found;
  find_box_candidates(a, b, separation, reach, true, found);
  if (found.count == 0) return {};
  return reduce(found, separation.normal, a.position, b.position, smaller_width(a.shape, b.shape), {swing});
}

}  // namespace scree::kernels
