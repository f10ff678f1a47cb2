#pragma once

#include "kernels/collide/clip.h"
#include "kernels/core/math/wide.h"
#include "kernels/core/state/counters.h"

namespace scree::kernels {

// Up to four points that share a normal. They lie in the tangent plane of the first, the deepest. Lanes gather
// it as whole Twists, so the order of its members matters.
struct alignas(32) Manifold {
  struct Point {
    float u;  // along the tangents of basis_about(normal)
    float v;
    float separation;
  };

  Vec3 normal;  // from a towards b
  Index count;
  Vec3 arm_a;  // from each body's centre of mass to its own surface at the first point
  Vec3 arm_b;
  Point points[kMaxPoints];
  // On a mesh: 2 if the normal is a triangle's own, and 1 if it all but is. With a solid: a PatchRole.
  Index on_face = 0;
  // On a mesh, if negative: the body lies that far behind the face, so the contact is in doubt. With a solid: how far
  // the pair may move before it needs new patches.
  float dip = 0;

  // On a's surface, from its centre.
  [[nodiscard]] SCREE_INLINE Candidate candidate(Index j) const {
    const Basis<float> basis = basis_about(widen(normal));
    const Vec3 lower = normal * (points[0].separation - points[j].separation);
    return {arm_a + narrow(basis.first * points[j].u + basis.second * points[j].v) + lower, points[j].separation};
  }
};

// How a choice among points that are nearly as good is settled.
template <class T>
struct ExclusionsOf {
  T swing;  // m: how far turning may bring a higher point down in the step
  float margin = 1.02F;
  float slope = 1e-4F;
  float apart = 0.01F;  // widths: a point nearer than this to a kept point or edge adds nothing
};
using Exclusions = ExclusionsOf<float>;

template <class T>
struct ChosenPoints {
  CandidateOf<T> deepest;
  T count;
  VectorOf<T> others[kMaxPoints - 1];  // u, v and the separation
};

// Whether any candidate scores above `least`. `best` is then the one of the highest weighted score; a point's z is its
// weight. A later one must win by `margin`, so that rounding does not make the choice flicker on symmetric faces.
template <class T, class Found, class Score>
SCREE_INLINE MaskOf<T> find_best(Found& found, T least, float margin, VectorOf<T>& best, Score score) {
  T to_beat(0.0F);
  found.each([&](const CandidateOf<T>& candidate) {
    const VectorOf<T>& point = candidate.point;
    const T value = score(point.x, point.y);
    const MaskOf<T> wins = both(value > least, value * point.z > to_beat);
    best = select(wins, VectorOf<T>{point.x, point.y, candidate.separation}, best);
    to_beat = select(wins, value * point.z * T(margin), to_beat);
  });
  return to_beat > T(0.0F);
}

// A slight slope, for the same reason, picks among points that are equally deep.
template <class T, class Found>
SCREE_INLINE CandidateOf<T> deepest_candidate(Found& found, const VectorOf<T>& slope) {
  CandidateOf<T> best{};
  T least(kHuge);
  found.each([&](const CandidateOf<T>& candidate) {
    const T value = candidate.separation + dot(candidate.point, slope);
    best = {select(value < least, candidate.point, best.point),
            select(value < least, candidate.separation, best.separation)};
    least = min(value, least);
  });
  return best;
}

// Keeps the deepest of one or more candidates, and the others that span the largest area with it. Higher points count
// for less: if one took the place of a point that bears load, the body would rock for ever. One at kHuge is none.
template <class T, class Found>
SCREE_INLINE ChosenPoints<T> choose_points(Found& found, const VectorOf<T>& normal, T width,
                                           const ExclusionsOf<T>& ties, MaskOf<T> lanes) {
  using Vector = VectorOf<T>;
  constexpr float kLift = 0.003F;  // widths: at rest, a point this far above the deepest counts for half
  const Basis<T> basis = basis_about(Wide3<T>{normal.x, normal.y, normal.z});
  const Vector first{basis.first.x, basis.first.y, basis.first.z};
  const Vector second{basis.second.x, basis.second.y, basis.second.z};
  ChosenPoints<T> chosen{deepest_candidate<T>(found, first * T(3 * ties.slope) + second * T(ties.slope)), T(1.0F), {}};
  if (found.count == 1) return chosen;

  found.each([&](CandidateOf<T>& candidate) {
    const Vector offset = candidate.point - chosen.deepest.point;
    const T lift = (candidate.separation - chosen.deepest.separation) / (T(kLift) * width + T(2.0F) * ties.swing);
    candidate.point = Vector{dot(offset, first), dot(offset, second), T(1.0F) / (T(1.0F) + lift * lift)};
  });
  const auto keeps = [&](Index slot, T least, auto score) {
    lanes = both(lanes, find_best(found, select(lanes, least, T(HUGE_VALF)), ties.margin, chosen.others[slot], score));
    chosen.count = select(lanes, chosen.count + T(1.0F), chosen.count);
    return any_lane<T>(lanes);
  };

  const T apart = T(ties.apart) * width;
  if (!keeps(0, apart * apart, [](T x, T y) { return x * x + y * y; })) return chosen;
  const Vector p = chosen.others[0];
  const T least_area = apart * sqrt(p.x * p.x + p.y * p.y);
  const auto area = [](T ax, T ay, T bx, T by) { return ax * by - ay * bx; };
  if (!keeps(1, least_area, [&](T x, T y) { return abs(area(p.x, p.y, x, y)); })) return chosen;
  const Vector q = chosen.others[1];
  const T outward = -sign(area(p.x, p.y, q.x, q.y));
  keeps(2, least_area, [&](T x, T y) {
    return max(max(outward * area(p.x, p.y, x, y), outward * area(q.x - p.x, q.y - p.y, x - p.x, y - p.y)),
               outward * area(x, y, q.x, q.y));
  });
  return chosen;
}

template <class Found>
SCREE_INLINE Manifold reduce(Found& found, Vec3 normal, Vec3 centre_a, Vec3 centre_b, float width,
                             Exclusions ties = {}) {
  const ChosenPoints<float> chosen = choose_points(found, normal, width, ties, true);
  const Candidate& deepest = chosen.deepest;
  const auto other = [&](int j) { return Manifold::Point{chosen.others[j].x, chosen.others[j].y, chosen.others[j].z}; };
  return {normal,
          static_cast<Index>(chosen.count),
          deepest.point - centre_a,
          deepest.point + normal * deepest.separation - centre_b,
          {{0, 0, deepest.separation}, other(0), other(1), other(2)}};
}

// Of the candidates no further apart than `reach`. There may be none.
template <Index kMost>
SCREE_INLINE Manifold within_reach(Candidates<kMost>& found, Vec3 normal, const Collider& a, const Collider& b,
                                   float reach, Exclusions ties = {}) {
  Index kept = 0;
  for (Index i = 0; i < found.count; ++i) {
    found.points[kept] = found.points[i];
    kept += found.points[i].separation <= reach ? 1 : 0;
  }
  found.count = kept;
  return kept > 0 ? reduce(found, normal, a.position, b.position, smaller_width(a.shape, b.shape), ties) : Manifold{};
}

// The separation's distance must not exceed `reach`.
template <Index kMost>
SCREE_INLINE Manifold make_manifold(const Collider& a, const Collider& b, const Separation& separation, float reach,
                                    float swing = 0) {
  Candidates<kMost> found;
  find_candidates(a, b, separation, found);
  return within_reach(found, separation.normal, a, b, reach, {swing});
}

}  // namespace scree::kernels
