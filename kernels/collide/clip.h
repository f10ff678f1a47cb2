#pragma once

#include "kernels/collide/separation.h"
#include "kernels/core/shapes/face.h"

// From one separating direction to all the points at which two shapes may touch along it.
namespace scree::kernels {

// In widths. If no clipped point is this near to the least distance, the nearest point is added.
inline constexpr float kNearEnough = 1e-3F;

// Of the polygon that stands for a cylinder's cap, when it is clipped and when it clips.
inline constexpr Index kCapCorners = 8;
inline constexpr Index kCapWindowCorners = 32;

inline constexpr float kEdgeOn = 0.02F;  // the cosine below which a face clips nothing

template <class T>
struct CandidateOf {
  VectorOf<T> point;  // on a's surface
  T separation;
};
using Candidate = CandidateOf<float>;

// kMost is the room for points.
template <Index kMost>
struct Candidates {
  Candidate points[kMost];
  Index count = 0;

  SCREE_INLINE void add(const Candidate& candidate) {
    if (count < kMost) points[count++] = candidate;
  }
  template <class Visit>
  SCREE_INLINE void each(Visit visit) {
    for (Index i = 0; i < count; ++i) visit(points[i]);
  }
};

// A face of many corners gives evenly spread ones, which leaves room for the cuts.
template <Index kMost>
SCREE_INLINE void take_corners(const Face& face, Candidates<kMost>& polygon) {
  const Index taken = min(face.corners, kMost / 2);
  for (Index i = 0; i < taken; ++i) polygon.add({face.corner(taken == face.corners ? i : i * face.corners / taken), 0});
}

// Keeps what lies behind a plane. Two points are a segment, not a loop.
template <Index kMost>
SCREE_INLINE void cut(Candidates<kMost>& polygon, Vec3 origin, Vec3 outward) {
  float heights[kMost];
  const Index count = polygon.count;
  float highest = 0;
  for (Index i = 0; i < count; ++i) {
    heights[i] = dot(polygon.points[i].point - origin, outward);
    highest = max(heights[i], highest);
  }
  if (!(highest > 0)) return;
  Vec3 before[kMost];
  for (Index i = 0; i < count; ++i) before[i] = polygon.points[i].point;
  polygon.count = 0;
  for (Index i = 0, last = count - 1; i < count; last = i++) {
    if ((heights[last] > 0) != (heights[i] > 0) && (count > 2 || i > 0)) {
      polygon.add({before[last] + (before[i] - before[last]) * (heights[last] / (heights[last] - heights[i])), 0});
    }
    if (!(heights[i] > 0)) polygon.add({before[i], 0});
  }
}

// The part of `subject` that lies over the flat face `window`, seen along `towards`, which points at the window.
// The window is widened by `slack`.
template <Index kMost>
SCREE_INLINE void clip_to_window(const Face& subject, const Face& window, Vec3 towards, Candidates<kMost>& polygon,
                                 float slack = 0) {
  const float facing = -dot(window.normal, towards);
  if (facing < kEdgeOn) return;
  take_corners(subject, polygon);
  Vec3 from = window.corners > 0 ? window.corner(window.corners - 1) : Vec3(0);
  for (Index i = 0; i < window.corners && polygon.count > 0; ++i) {
    const Vec3 to = window.corner(i);
    const Vec3 outward = cross(towards, to - from);
    cut(polygon, slack > 0 ? to + direction_or(outward, Vec3(0)) * slack : to, outward);
    from = to;
  }
  const Vec3 slope = window.normal * (1 / facing);
  for (Index i = 0; i < polygon.count; ++i)
    polygon.points[i].separation = dot(polygon.points[i].point - window.centre, slope);
}

// Two round sides touch along a line only if they are all but parallel.
template <Index kMost>
SCREE_INLINE void clip_segments(const Face& a, const Face& b, Vec3 normal, float width, Candidates<kMost>& found) {
  const Segment line_a{a.centre, a.major};
  const Segment line_b{b.centre, b.major};
  for (Index end = 0; end < 2; ++end) {
    const Vec3 on_a = line_a.nearest(line_b.nearest(a.corner(end)));
    const Vec3 offset = line_b.nearest(on_a) - on_a;
    const float separation = dot(offset, normal);
    if (length(offset - normal * separation) < 0.05F * width) found.add({on_a, separation});
  }
}

// The separation's point is a nearest or deepest one, and so must be among those found.
template <Index kMost>
SCREE_INLINE void find_candidates(const Collider& a, const Collider& b, const Separation& separation,
                                  Candidates<kMost>& found) {
  const Vec3 normal = separation.normal;
  const float width = smaller_width(a.shape, b.shape);
  if (a.shape.kind != ShapeKind::kSphere && b.shape.kind != ShapeKind::kSphere) {
    const Face face_b = face_towards(b, -normal, separation.point_on_b(), kCapWindowCorners);
    const bool window_on_b = face_b.is_flat();
    const Face face_a = face_towards(a, normal, separation.point, window_on_b ? kCapCorners : kCapWindowCorners);
    if (window_on_b || face_a.is_flat()) {
      clip_to_window(window_on_b ? face_a : face_b, window_on_b ? face_b : face_a, window_on_b ? normal : -normal,
                     found);
      for (Index i = 0; !window_on_b && i < found.count; ++i)
        found.points[i].point -= normal * found.points[i].separation;
    } else {
      clip_segments(face_a, face_b, normal, width, found);
    }
  }
  float least = kHuge;
  for (Index i = 0; i < found.count; ++i) {
    found.points[i].separation = max(found.points[i].separation, separation.distance);
    least = min(found.points[i].separation, least);
  }
  if (found.count == 0 || least > separation.distance + kNearEnough * width) {
    found.count = min(found.count, kMost - 1);
    found.add({separation.point, separation.distance});
  }
}

}  // namespace scree::kernels
