#pragma once

#include "kernels/collide/separation.h"

namespace scree::kernels {

// The best of the 15 separating axes. For boxes that overlap it gives the exact depth; for boxes that are apart it may
// give less than their distance. Once the gap passes `enough`, only the normal and the distance mean anything.
SCREE_INLINE Separation separate_boxes(const Collider& a, const Collider& b, float enough) {
  // In a's frame.
  const Vec3 axes[3] = {a.to_local(b.rotation[0]), a.to_local(b.rotation[1]), a.to_local(b.rotation[2])};
  const Vec3 offset = a.to_local(b.position - a.position);
  const Vec3 half_a = a.shape.size;
  const Vec3 half_b = b.shape.size;

  const Vec3 gaps_a =
      abs(offset) - half_a - (abs(axes[0]) * half_b.x + abs(axes[1]) * half_b.y + abs(axes[2]) * half_b.z);
  float best = largest(gaps_a);
  Vec3 normal = gaps_a.x == best ? Vec3(1, 0, 0) : (gaps_a.y == best ? Vec3(0, 1, 0) : Vec3(0, 0, 1));
  bool face_of_b = false;
  SCREE_UNROLL
  for (int j = 0; j < 3; ++j) {
    const float gap = abs(dot(offset, axes[j])) - half_b[j] - dot(abs(axes[j]), half_a);
    if (gap > best) {
      best = gap;
      normal = axes[j];
      face_of_b = true;
    }
  }
  if (best > enough) return {a.rotation * normal * sign(dot(normal, offset)), best, a.position};

  // An edge axis must win by more than rounding, or flat faces would get a noisy normal.
  float to_beat = best + 2e-6F * a.shape.bounding_radius;
  int edges = -1;
  SCREE_UNROLL
  for (int pair = 0; pair < 9; ++pair) {
    const int u = (pair / 3 + 1) % 3;
    const int v = (pair / 3 + 2) % 3;
    const int j = pair % 3;
    const float along_u = -axes[j][v];
    const float along_v = axes[j][u];
    const auto span = [&](const Vec3& w) { return abs(along_u * w[u] + along_v * w[v]); };
    const float size = sqrt(along_u * along_u + along_v * along_v);
    const float gap = span(offset) - (abs(along_u) * half_a[u] + abs(along_v) * half_a[v]) -
                      (span(axes[(j + 1) % 3]) * half_b[(j + 1) % 3] + span(axes[(j + 2) % 3]) * half_b[(j + 2) % 3]);
    if (gap > to_beat * size && size > 1e-5F) {
      best = to_beat = gap / size;
      normal = Vec3(0);
      normal[u] = along_u / size;
      normal[v] = along_v / size;
      edges = pair;
    }
  }

  normal *= sign(dot(normal, offset));
  const auto corner = [](Vec3 d, Vec3 half) { return Vec3(sign(d.x), sign(d.y), sign(d.z)) * half; };
  const Vec3 corner_a = corner(normal, half_a);
  const Vec3 corner_b = corner(-Vec3(dot(normal, axes[0]), dot(normal, axes[1]), dot(normal, axes[2])), half_b);
  const Vec3 world_normal = a.rotation * normal;
  if (edges < 0) {
    return {world_normal, best, face_of_b ? a.to_world(corner_a) : b.to_world(corner_b) - world_normal * best};
  }
  const auto only = [](int axis) { return Vec3(axis == 0 ? 1 : 0, axis == 1 ? 1 : 0, axis == 2 ? 1 : 0); };
  const Vec3 edge_a = corner_a * only(edges / 3);
  const Vec3 edge_b = corner_b * only(edges % 3);
  return {world_normal, best,
          nearest_between({a.to_world(corner_a - edge_a), a.rotation * edge_a},
                          {b.to_world(corner_b - edge_b), b.rotation * edge_b})};
}

}  // namespace scree::kernels
