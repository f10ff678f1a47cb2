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
struct BoxFace {
  Vec3 normal;
  Vec3 centre;
  Vec3 axes[2];
  float halves[2];
};

SCREE_INLINE BoxFace face_of_box(const Collider& box, Vec3 direction) {
  const Vec3 local = box.to_local(direction);
  const Vec3 along = abs(local);
  const bool is_x = along.x >= max(along.y, along.z);
  const bool is_y = along.y >= along.z;
  const auto pick = [&](const auto& all, int shift) {
    return is_x ? all[shift] : (is_y ? all[(shift + 1) % 3] : all[(shift + 2) % 3]);
  };
  const float side = sign(pick(local, 0));
  const Vec3 normal = pick(box.rotation, 0) * side;
  return {normal,
          box.position + normal * pick(box.shape.size, 0),
          {pick(box.rotation, 1), pick(box.rotation, 2) * side},
          {pick(box.shape.size, 1), pick(box.shape.size, 2)}};
}

// The separation's distance must not exceed `reach`.
SCREE_INLINE Manifold manifold_of_boxes(const Collider& a, const Collider& b, const Separation& separation, float reach,
                                        float swing) {
  const Vec3 normal = separation.normal;
  const float width = smaller_width(a.shape, b.shape);
  const BoxFace subject = face_of_box(a, normal);
  const BoxFace window = face_of_box(b, -normal);
  // Faces whose edges line up are then not cut by rounding.
  const float half_x = window.halves[0] + 1e-6F * width;
  const float half_y = window.halves[1] + 1e-6F * width;

  // Where a point of a's face meets b's along the normal, in that face's axes, and then how far away that is.
  const Vec3 slope = window.normal * (-1 / dot(window.normal, normal));
  const auto seen = [&](Vec3 offset) {
    const float gap = dot(offset, slope);
    return Vec3(dot(offset + normal * gap, window.axes[0]), dot(offset + normal * gap, window.axes[1]), gap);
  };
  const Vec3 u = subject.axes[0] * subject.halves[0];
  const Vec3 v = subject.axes[1] * subject.halves[1];
  const Vec3 centre = seen(subject.centre - window.centre);
  const Vec3 seen_u = seen(u);
  const Vec3 seen_v = seen(v);

  BoxCandidates found;
  bool any = false;
  // s and t go from -1 to 1 across a's face.
  const auto offer = [&](Index place, float s, float t, bool exists) {
    const float gap = max(centre.z + seen_u.z * s + seen_v.z * t, separation.distance);
    found.put(place, {subject.centre + u * s + v * t, gap}, both(exists, gap <= reach));
    any = either(any, exists);
  };
  const auto inverse = [](float rate) { return sign(rate) / max(abs(rate), 1e-15F); };
  const Vec3 over_u(inverse(seen_u.x), inverse(seen_u.y), 0);
  const Vec3 over_v(inverse(seen_v.x), inverse(seen_v.y), 0);
  SCREE_UNROLL
  for (Index edge = 0; edge < 4; ++edge) {  // anticlockwise
    const bool along_u = edge % 2 == 0;
    const float way = edge < 2 ? -1.0F : 1.0F;
    const float across = along_u ? -way : way;
    const Vec3 middle = centre + (along_u ? seen_v : seen_u) * across;
    const Vec3 over = (along_u ? over_u : over_v) * way;
    const float x[2] = {(-half_x - middle.x) * over.x, (half_x - middle.x) * over.x};
    const float y[2] = {(-half_y - middle.y) * over.y, (half_y - middle.y) * over.y};
    const float start = max(max(min(x[0], x[1]), min(y[0], y[1])), -1.0F);
    const float end = min(min(max(x[0], x[1]), max(y[0], y[1])), 1.0F);
    offer(2 * edge, along_u ? start * way : across, along_u ? across : start * way, start <= end);
    offer(2 * edge + 1, along_u ? end * way : across, along_u ? across : end * way, both(start <= end, end < 1));
  }
  const float over_area = 1 / (seen_u.x * seen_v.y - seen_u.y * seen_v.x);
  SCREE_UNROLL
  for (Index corner = 0; corner < 4; ++corner) {
    const float x = (corner % 2 == 0 ? half_x : -half_x) - centre.x;
    const float y = (corner < 2 ? half_y : -half_y) - centre.y;
    const float s = (x * seen_v.y - y * seen_v.x) * over_area;
    const float t = (y * seen_u.x - x * seen_u.y) * over_area;
    // With a margin, or rounding could leave a corner neither to this test nor to the edges.
    offer(8 + corner, clamp(s, -1, 1), clamp(t, -1, 1), max(abs(s), abs(t)) <= 1.0001F);
  }
  if (!any) found.put(0, {separation.point, separation.distance}, true);
  return found.count > 0 ? reduce(found, normal, a.position, b.position, width, {swing}) : Manifold{};
}

}  // namespace scree::kernels
