#pragma once

#include "kernels/collide/query/ray.h"
#include "kernels/core/device/scan_lane.h"
#include "kernels/core/shapes/shape.h"

// A line against the convex shapes. They are closed: a line that only touches one, as along a face, meets it.
namespace scree::kernels {

// The stretch of a line that lies in a solid, and the outward normal, of any length, where it begins.
struct Chord {
  float enter = -kHuge;
  float leave = kHuge;
  Vec3 normal{0};

  [[nodiscard]] SCREE_INLINE bool exists() const { return enter <= leave; }

  SCREE_INLINE void intersect(const Chord& other) {
    if (other.enter > enter) normal = other.normal;
    enter = max(other.enter, enter);
    leave = min(other.leave, leave);
  }

  // The union must be convex.
  SCREE_INLINE void unite(const Chord& other) {
    if (!other.exists()) return;
    if (other.enter < enter) normal = other.normal;
    enter = min(other.enter, enter);
    leave = max(other.leave, leave);
  }
};

SCREE_INLINE Chord no_chord() { return {kHuge, -kHuge, Vec3(0)}; }
SCREE_INLINE Chord whole_line_if(bool inside) { return inside ? Chord{} : no_chord(); }

// Below this slope a line is parallel to a face. A hull's normals carry the rounding of doubles where they should be 0.
inline constexpr float kLeastSlope = 1e-12F;

SCREE_INLINE float parallel_below(const LocalRay& ray) { return kLeastSlope * largest(abs(ray.direction)); }

// Between the two planes at ±half along one of the frame's axes.
SCREE_INLINE Chord slab_chord(float origin, float rate, float half, Vec3 axis, float least_rate) {
  if (abs(rate) <= least_rate) return whole_line_if(abs(origin) <= half);
  const float side = sign(rate);
  return {(-side * half - origin) / rate, (side * half - origin) / rate, axis * -side};
}

// It works from the line's nearest point to the centre. The textbook discriminant cancels to nothing from far away.
SCREE_INLINE Chord ball_chord(Vec3 origin, Vec3 direction, float radius) {
  const float rate_squared = length_squared(direction);
  if (rate_squared < kTiny) return whole_line_if(length_squared(origin) <= radius * radius);
  const float middle = -dot(origin, direction) / rate_squared;
  const Vec3 nearest = origin + direction * middle;
  const float room = radius * radius - length_squared(nearest);
  if (room < 0) return no_chord();
  const float half = sqrt(room / rate_squared);
  return {middle - half, middle + half, nearest - direction * half};
}

// The three slabs without a branch, for a line that is parallel to none.
SCREE_INLINE Chord oblique_box_chord(const LocalRay& ray, Vec3 half) {
  const Vec3 sides = signs_of(ray.direction);
  const Vec3 enters = (-sides * half - ray.origin) / ray.direction;
  const Vec3 leaves = (sides * half - ray.origin) / ray.direction;
  const float enter = largest(enters);
  const auto at_x = static_cast<int>(enters.x >= enter);
  const int at_y = static_cast<int>(enters.y >= enter) & (1 - at_x);
  return {enter, min(min(leaves.x, leaves.y), leaves.z), Vec3(at_x, at_y, 1 - at_x - at_y) * -sides};
}

SCREE_INLINE Chord box_chord(const LocalRay& ray, Vec3 half) {
  const float least = parallel_below(ray);
  if (largest(-abs(ray.direction)) < -least) return oblique_box_chord(ray, half);
  Chord chord = slab_chord(ray.origin.x, ray.direction.x, half.x, Vec3(1, 0, 0), least);
  chord.intersect(slab_chord(ray.origin.y, ray.direction.y, half.y, Vec3(0, 1, 0), least));
  chord.intersect(slab_chord(ray.origin.z, ray.direction.z, half.z, Vec3(0, 0, 1), least));
  return chord;
}

// Of a tube along z that has no ends.
SCREE_INLINE Chord tube_chord(const LocalRay& ray, float radius) {
  return ball_chord({ray.origin.x, ray.origin.y, 0}, {ray.direction.x, ray.direction.y, 0}, radius);
}

SCREE_INLINE Chord cylinder_chord(const LocalRay& ray, float radius, float half_height) {
  Chord chord = slab_chord(ray.origin.z, ray.direction.z, half_height, Vec3(0, 0, 1), parallel_below(ray));
  chord.intersect(tube_chord(ray, radius));
  return chord;
}

// The flat ends of its middle part lie within the caps, so a line that misses the side is left to those.
SCREE_INLINE Chord capsule_chord(const LocalRay& ray, float radius, float half_height) {
  const Chord tube = tube_chord(ray, radius);
  if (!tube.exists()) return tube;
  const Vec3 end(0, 0, half_height);
  Chord chord = no_chord();
  chord.unite(ball_chord(ray.origin - end, ray.direction, radius));
  chord.unite(ball_chord(ray.origin + end, ray.direction, radius));
  const auto beside = [&](float distance) { return abs(ray.origin.z + ray.direction.z * distance) <= half_height; };
  if (beside(tube.enter)) chord.unite({tube.enter, tube.enter, tube.normal});
  if (beside(tube.leave)) chord.leave = max(tube.leave, chord.leave);
  return chord;
}

SCREE_INLINE Chord hull_chord(const LocalRay& ray, const Shapes& shapes, const Shape& hull) {
  using T = ScanLane;
  const Wide3<T> origin = widen<T>(ray.origin);
  const Wide3<T> direction = widen<T>(ray.direction);
  const T least(parallel_below(ray));
  T enter(-kHuge);
  T minus_leave(-kHuge);
  const Index face =
      best_in_table(shapes.face_tiles, hull.first_element, hull.element_count, [&](const Wide3<T>& normal, T offset) {
        const T rate = dot(normal, direction);
        const T depth = offset - dot(normal, origin);
        const T distance = depth / rate;
        const T if_parallel = select(depth < T(0.0F), T(kHuge), T(-kHuge));
        const T entering = select(rate < -least, distance, select(rate > least, T(-kHuge), if_parallel));
        enter = max(entering, enter);
        minus_leave = max(select(rate > least, -distance, T(-kHuge)), minus_leave);
        return entering;
      });
  // Adding 0 gives a zero one sign, whichever lane it came from.
  const auto most = [](T values) { return Lanes<T>::lane(Lanes<T>::across_max(values), 0) + 0.0F; };
  return {most(enter), -most(minus_leave), shapes.face_planes[hull.first_element + face].xyz()};
}

SCREE_INLINE Chord half_space_chord(const LocalRay& ray, Vec3 normal) {
  const float rate = dot(normal, ray.direction);
  const float depth = -dot(normal, ray.origin);
  if (abs(rate) <= parallel_below(ray)) return whole_line_if(depth >= 0);
  const float distance = depth / rate;
  return {select(rate < 0, distance, -kHuge), select(rate < 0, kHuge, distance), normal};
}

// Of any unscaled shape but a plane, a mesh or a compound.
SCREE_INLINE Chord convex_chord(const LocalRay& ray, const Shapes& shapes, const Shape& shape) {
  if (shape.kind == ShapeKind::kSphere) return ball_chord(ray.origin, ray.direction, shape.rounding);
  if (shape.kind == ShapeKind::kBox) return box_chord(ray, shape.size);
  if (shape.kind == ShapeKind::kHull) return hull_chord(ray, shapes, shape);
  if (shape.kind == ShapeKind::kCapsule) return capsule_chord(ray, shape.rounding, shape.size.z);
  return cylinder_chord(ray, shape.size.x, shape.size.z);
}

// A ray that starts on the surface and points away meets nothing.
SCREE_INLINE ShapeHit hit_of(const Chord& chord, Vec3 direction, float reach) {
  if (!both(chord.enter <= min(reach, chord.leave), chord.leave > 0)) return no_hit_within(reach);
  return {chord.enter < 0 ? -direction : chord.normal, max(chord.enter, 0.0F), 0};
}

SCREE_INLINE ShapeHit cast_at_convex(const LocalRay& ray, const Shapes& shapes, const Shape& shape, float reach) {
  return hit_of(convex_chord(ray, shapes, shape), ray.direction, reach);
}

}  // namespace scree::kernels
