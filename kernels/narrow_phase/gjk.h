#pragma once

#include "kernels/narrow_phase/separation.h"

namespace scree::kernels {

// A point of the Minkowski difference b - a of two cores.
struct SimplexPoint {
  Vec3 difference;
  Vec3 on_a;
};

// The part of a simplex that is nearest to the origin.
struct Simplex {
  SimplexPoint points[3];
  Index size;
  // Made from the edges rather than from the nearest point, so that it stays exact as the distance vanishes.
  Vec3 normal;
  float distance;
  Vec3 on_a;
};

SCREE_INLINE Simplex nearest_of(const SimplexPoint& p) {
  const Vec3 normal = direction_or(p.difference, Vec3(1, 0, 0));
  return {{p, p, p}, 1, normal, dot(normal, p.difference), p.on_a};
}

SCREE_INLINE Simplex nearest_of(const SimplexPoint& p, const SimplexPoint& q) {
  const Vec3 edge = q.difference - p.difference;
  const float from_p = -dot(p.difference, edge);
  const float from_q = dot(q.difference, edge);
  if (!(from_p > 0) || !(from_q > 0)) return nearest_of(from_p > 0 ? q : p);
  const Vec3 near = from_p < from_q ? p.difference : q.difference;
  const Vec3 normal = direction_or(cross(cross(edge, near), edge), Vec3(1, 0, 0));
  const float share = from_p / (from_p + from_q);
  return {{p, q, q}, 2, normal, max(dot(normal, near), 0.0F), p.on_a + (q.on_a - p.on_a) * share};
}

// `newest` was found beyond the edge (p, q), so that edge by itself cannot be the answer.
SCREE_INLINE Simplex nearest_of(const SimplexPoint& newest, const SimplexPoint& p, const SimplexPoint& q) {
  const Vec3 to_p = p.difference - newest.difference;
  const Vec3 to_q = q.difference - newest.difference;
  const Vec3 up = direction_or(cross(to_p, to_q), Vec3(0));
  const float weight_q = dot(cross(newest.difference, to_p), up);
  const float weight_p = dot(cross(to_q, newest.difference), up);
  const float weight_newest = dot(cross(p.difference, q.difference - p.difference), up);
  if (weight_p > 0 && weight_q > 0 && weight_newest >= 0) {
    const float height = dot(up, newest.difference);
    const float scale = 1 / (weight_p + weight_q + weight_newest);
    const Vec3 on_a =
        newest.on_a + (p.on_a - newest.on_a) * (weight_p * scale) + (q.on_a - newest.on_a) * (weight_q * scale);
    return {{newest, p, q}, 3, up * sign(height), abs(height), on_a};
  }
  const bool beyond_p = !(weight_q > 0);
  const Simplex first = nearest_of(newest, beyond_p ? p : q);
  if (beyond_p == (weight_p > 0)) return first;
  const Simplex second = nearest_of(newest, beyond_p ? q : p);
  return second.distance < first.distance ? second : first;
}

// The distance is 0 if the grown simplex holds the origin.
SCREE_INLINE Simplex grown(const Simplex& simplex, const SimplexPoint& newest) {
  if (simplex.size == 1) return nearest_of(newest, simplex.points[0]);
  Simplex best = simplex;
  best.distance = 0;
  bool outside = false;
  SimplexPoint p = simplex.points[0];
  SimplexPoint q = simplex.points[1];
  SimplexPoint opposite = simplex.points[2];
  for (Index side = 0; side < (simplex.size == 2 ? 1U : 3U); ++side) {
    const Vec3 up = cross(p.difference - newest.difference, q.difference - newest.difference);
    const bool within = sign(dot(up, opposite.difference - newest.difference)) * dot(up, newest.difference) < 0;
    if (simplex.size == 2 || !within) {
      const Simplex face = nearest_of(newest, p, q);
      if (!outside || face.distance < best.distance) best = face;
      outside = true;
    }
    const SimplexPoint first = p;
    p = q;
    q = opposite;
    opposite = first;
  }
  return best;
}

// The separation of two cores, with b moved by `shift`. The distance is 0 if they overlap. The search ends early, with
// a lower bound, once that passes `enough`.
SCREE_HD inline Separation gjk(const Collider& a, const Collider& b, Vec3 shift, Vec3 guess, float enough) {
  constexpr int kMostRounds = 40;
  const float tolerance = 1e-6F * a.shape.bounding_radius;
  Simplex simplex{};
  simplex.normal = guess;
  for (int round = 0; round < kMostRounds; ++round) {
    const Vec3 on_a = a.support(simplex.normal);
    const SimplexPoint newest{b.support(-simplex.normal) + shift - on_a, on_a};
    const float lower_bound = dot(newest.difference, simplex.normal);
    if (lower_bound > enough) return {simplex.normal, lower_bound, on_a};
    if (round > 0 && simplex.distance - lower_bound <= tolerance) break;
    const Simplex next = round == 0 ? nearest_of(newest) : grown(simplex, newest);
    // A flat tetrahedron can seem to hold the origin although a plane has just shown that it cannot.
    if (next.distance == 0 && lower_bound > 0) break;
    // The direction can improve while the distance, in floats, does not; so only a clear rise ends the search.
    if (round > 0 && next.distance > simplex.distance + 4 * tolerance) break;
    const bool stalled = round > 0 && next.normal == simplex.normal;
    simplex = next;
    if (stalled || simplex.distance == 0) break;
  }
  return {simplex.normal, simplex.distance, simplex.on_a};
}

}  // namespace scree::kernels
