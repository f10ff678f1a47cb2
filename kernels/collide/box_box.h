#pragma once

#include "kernels/collide/separation.h"

namespace scree::kernels {

// The best of the 15 separating axes. For boxes that overlap it gives the exact depth; for boxes that are apart it may
// give less than their distance. Once the gap passes `enough`, only the normal and the distance mean anything.
template <class AnyCollider, class T = typename AnyCollider::Lane>
SCREE_INLINE SeparationOf<T> separate_boxes(const AnyCollider& a, const AnyCollider& b, T enough,
                                            MaskOf<T> lanes = all_lanes<T>()) {
  using Vector = VectorOf<T>;
  const T zero(0.0F);
  const auto only = [](int axis) { return in_lanes<T>(axis == 0 ? 1 : 0, axis == 1 ? 1 : 0, axis == 2 ? 1 : 0); };
  // In a's frame.
  const Vector axes[3] = {a.to_local(b.rotation[0]), a.to_local(b.rotation[1]), a.to_local(b.rotation[2])};
  const Vector offset = a.to_local(b.position - a.position);
  const Vector half_a = a.shape.size;
  const Vector half_b = b.shape.size;

  const Vector gaps_a =
      abs(offset) - half_a - (abs(axes[0]) * half_b.x + abs(axes[1]) * half_b.y + abs(axes[2]) * half_b.z);
  T best = largest(gaps_a);
  Vector normal = select(gaps_a.x == best, only(0), select(gaps_a.y == best, only(1), only(2)));
  MaskOf<T> face_of_b = !all_lanes<T>();
  SCREE_UNROLL
  for (int j = 0; j < 3; ++j) {
    const T gap = abs(dot(offset, axes[j])) - half_b[j] - dot(abs(axes[j]), half_a);
    face_of_b = either(face_of_b, gap > best);
    normal = select(gap > best, axes[j], normal);
    best = max(gap, best);
  }
  const MaskOf<T> is_far = best > enough;
  const SeparationOf<T> far{a.rotation * normal * sign(dot(normal, offset)), best, a.position};
  lanes = both(lanes, !is_far);
  if (!any_lane<T>(lanes)) return far;

  // An edge axis must win by more than rounding, or flat faces would get a noisy normal.
  T to_beat = best + T(2e-6F) * a.shape.bounding_radius;
  T edges(-1.0F);
  T length(1.0F);
  SCREE_UNROLL
  for (int pair = 0; pair < 9; ++pair) {
    const int u = (pair / 3 + 1) % 3;
    const int v = (pair / 3 + 2) % 3;
    const int j = pair % 3;
    const T along_u = -axes[j][v];
    const T along_v = axes[j][u];
    const auto span = [&](const Vector& w) { return abs(along_u * w[u] + along_v * w[v]); };
    const T size = sqrt(along_u * along_u + along_v * along_v);
    const T gap = span(offset) - (abs(along_u) * half_a[u] + abs(along_v) * half_a[v]) -
                  (span(axes[(j + 1) % 3]) * half_b[(j + 1) % 3] + span(axes[(j + 2) % 3]) * half_b[(j + 2) % 3]);
    const MaskOf<T> wins = both(gap > to_beat * size, size > T(1e-5F));
    if (Lanes<T>::kWidth == 1 && !any_lane<T>(wins)) continue;
    const auto part = [&](int axis) { return axis == u ? along_u : (axis == v ? along_v : zero); };
    to_beat = select(wins, gap / size, to_beat);
    normal = select(wins, Vector{part(0), part(1), part(2)}, normal);
    length = select(wins, size, length);
    edges = select(wins, T(static_cast<float>(pair)), edges);
  }
  const MaskOf<T> on_faces = edges < zero;
  best = select(on_faces, best, to_beat);
  normal = Vector{normal.x / length, normal.y / length, normal.z / length};

  normal = normal * sign(dot(normal, offset));
  const Vector corner_a = corner_towards(normal, half_a);
  const Vector corner_b =
      corner_towards(-Vector{dot(normal, axes[0]), dot(normal, axes[1]), dot(normal, axes[2])}, half_b);
  const Vector world_normal = a.rotation * normal;
  const auto at_corner = [&] {
    return select(face_of_b, a.to_world(corner_a), b.to_world(corner_b) - world_normal * best);
  };
  const auto between_edges = [&] {
    const Vector axis_a = select(edges < T(3.0F), only(0), select(edges < T(6.0F), only(1), only(2)));
    const T second = edges - dot(axis_a, in_lanes<T>(0, 3, 6));
    const Vector edge_a = corner_a * axis_a;
    const Vector edge_b = corner_b * select(second == zero, only(0), select(second == T(1.0F), only(1), only(2)));
    return nearest_between<T>({a.to_world(corner_a - edge_a), a.rotation * edge_a},
                              {b.to_world(corner_b - edge_b), b.rotation * edge_b});
  };
  return select(is_far, far, {world_normal, best, branch<T>(lanes, on_faces, at_corner, between_edges)});
}

}  // namespace scree::kernels
