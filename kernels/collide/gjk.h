#pragma once

#include "kernels/collide/separation.h"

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
  const Vec3 normal = direction_or(cross(cross(edge, near), edge), Vec3(0));
  const float share = from_p / (from_p + from_q);
  return {{p, q, q}, 2, normal, max(dot(normal, near), 0.0F), p.on_a + (q.on_a - p.on_a) * share};
}

// Beside a much larger shape, some points lie far off and carry large rounding errors. So heights are measured from the
// nearest corner.
SCREE_INLINE Vec3 nearer(Vec3 p, Vec3 q) { return length_squared(p) < length_squared(q) ? p : q; }

// Positive if the origin lies on the side from which the corners run clockwise.
SCREE_INLINE float side_of_origin(Vec3 p, Vec3 q, Vec3 r) { return dot(area_vector(p, q, r), nearer(nearer(p, q), r)); }

// `newest` was found beyond the edge (p, q), so that edge by itself cannot be the answer.
SCREE_INLINE Simplex nearest_of(const SimplexPoint& newest, const SimplexPoint& p, const SimplexPoint& q) {
  const Vec3 up = direction_or(area_vector(newest.difference, p.difference, q.difference), Vec3(0));
  const auto weight_across = [&](Vec3 from, Vec3 to) { return dot(cross(nearer(from, to), to - from), up); };
  const float weight_q = weight_across(newest.difference, p.difference);
  const float weight_p = weight_across(q.difference, newest.difference);
  const float weight_newest = weight_across(p.difference, q.difference);
  if (weight_p > 0 && weight_q > 0 && weight_newest >= 0) {
    const float height = dot(up, nearer(nearer(newest.difference, p.difference), q.difference));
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

// The distance is 0 if the grown simplex holds the origin. A flat tetrahedron can seem to, so with `apart`, which says
// that some plane has already parted the cores, its sides are then searched all the same.
SCREE_INLINE Simplex grown(const Simplex& simplex, const SimplexPoint& newest, bool apart) {
  if (simplex.size == 1) return nearest_of(newest, simplex.points[0]);
  Index sides = 1;  // a bit for each that faces the origin
  if (simplex.size == 3) {
    const Vec3 p = simplex.points[0].difference;
    const Vec3 q = simplex.points[1].difference;
    const Vec3 r = simplex.points[2].difference;
    // The origin and the newest point lie on the same side of the old triangle.
    const float way = sign(dot(area_vector(p, q, r), simplex.normal));
    const auto faces_origin = [&](Vec3 from, Vec3 to) {
      return !(way * side_of_origin(newest.difference, from, to) < 0);
    };
    sides = (faces_origin(p, q) ? 1 : 0) | (faces_origin(q, r) ? 2 : 0) | (faces_origin(r, p) ? 4 : 0);
    if (sides == 0 && apart) sides = 7;
  }
  Simplex best = simplex;
  best.distance = sides == 0 ? 0 : kHuge;
  SimplexPoint p = simplex.points[0];
  SimplexPoint q = simplex.points[1];
  SimplexPoint opposite = simplex.points[2];
  for (; sides != 0; sides >>= 1U) {
    if ((sides & 1U) != 0) {
      const Simplex side = nearest_of(newest, p, q);
      if (side.distance < best.distance) best = side;
    }
    const SimplexPoint first = p;
    p = q;
    q = opposite;
    opposite = first;
  }
  return best;
}

// Whether a point lies over a simplex of three corners. `on_a` is then what goes with its foot.
SCREE_INLINE bool lies_over(const Simplex& facet, Vec3 point, Vec3& on_a) {
  const SimplexPoint* p = facet.points;
  const auto weight_across = [&](Vec3 from, Vec3 to) {
    return dot(cross(nearer(from - point, to - point), to - from), facet.normal);
  };
  const Vec3 weights(weight_across(p[1].difference, p[2].difference), weight_across(p[2].difference, p[0].difference),
                     weight_across(p[0].difference, p[1].difference));
  const Vec3 shares = weights * (1 / (weights.x + weights.y + weights.z));
  if (!(shares.x >= 0 && shares.y >= 0 && shares.z >= 0)) return false;
  on_a = p[0].on_a + (p[1].on_a - p[0].on_a) * shares.y + (p[2].on_a - p[0].on_a) * shares.z;
  return true;
}

struct GjkResult : Separation {
  // Both cores have flat faces, and without the shift the origin lies over the same facet of their difference. The
  // normal and the point are then theirs where they stand.
  bool on_facet = false;
};

// The separation of two cores, with b moved by `shift`. The distance is 0 if they overlap. The search ends early, with
// a lower bound, once that passes `enough`.
SCREE_HD inline GjkResult gjk(const Collider& a, const Collider& b, Vec3 shift, Vec3 guess, float enough) {
  constexpr int kMostRounds = 40;
  const float tolerance = 1e-6F * a.shape.bounding_radius;
  Simplex simplex{};
  simplex.normal = guess;
  bool apart = false;
  for (int round = 0; round < kMostRounds; ++round) {
    const Vec3 on_a = a.support(simplex.normal);
    const SimplexPoint newest{b.support(-simplex.normal) + shift - on_a, on_a};
    const float lower_bound = dot(newest.difference, simplex.normal);
    if (lower_bound > enough) return {{simplex.normal, lower_bound, on_a}};
    if (round > 0 && simplex.distance - lower_bound <= tolerance) {
      const bool flat = a.shape.kind != ShapeKind::kCylinder && b.shape.kind != ShapeKind::kCylinder;
      const bool on_facet = flat && simplex.size == 3 && lies_over(simplex, shift, simplex.on_a);
      return {{simplex.normal, simplex.distance, simplex.on_a}, on_facet};
    }
    apart = apart || lower_bound > 4 * tolerance;
    const Simplex next = round == 0 ? nearest_of(newest) : grown(simplex, newest, apart);
    // The direction can improve while the distance, in floats, does not; so only a clear rise ends the search.
    if (round > 0 && next.distance > simplex.distance + 4 * tolerance + 2e-7F * b.shape.bounding_radius) break;
    const bool stalled = round > 0 && next.normal == simplex.normal;
    simplex = next;
    if (stalled || simplex.distance == 0) break;
  }
  return {{simplex.normal, simplex.distance, simplex.on_a}};
}

}  // namespace scree::kernels
