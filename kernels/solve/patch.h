#pragma once

#include "kernels/solve/rows.h"

// A manifold's mechanics in its own frame. Only the bodies' relative motion matters, and it splits into three numbers
// that normal impulses act on and three that friction acts on. So a point costs a 3×3 product, not two bodies' updates.
namespace scree::kernels {

// A relative motion at the first point, or an impulse and its moment about that point.
template <class T>
struct Local {
  Wide3<T> lift;   // along the normal, about the first tangent, about the second
  Wide3<T> slide;  // along the first tangent, along the second, about the normal

  // Along or about the normal and the two tangents.
  [[nodiscard]] SCREE_INLINE Wide3<T> linear() const { return {lift.x, slide.x, slide.y}; }
  [[nodiscard]] SCREE_INLINE Wide3<T> angular() const { return {slide.z, lift.y, lift.z}; }
};

template <class T>
struct InverseMass {
  T linear;
  Symmetric3<T> angular;  // in world space
};

template <class T>
SCREE_INLINE InverseMass<T> unpack_mass(const WideTwist<T>& record, T split) {
  return {record.first_spare * split, Symmetric3<T>{record.linear, record.angular} * split};
}

// The relative motion that an impulse causes.
template <class T>
struct Response {
  Symmetric3<T> lift;
  Symmetric3<T> slide;
  Wide3<T> coupling[3];  // the lift caused by each part of a sliding impulse

  [[nodiscard]] SCREE_INLINE Wide3<T> lift_from(const Wide3<T>& sliding) const {
    return coupling[0] * sliding.x + coupling[1] * sliding.y + coupling[2] * sliding.z;
  }
  [[nodiscard]] SCREE_INLINE Wide3<T> slide_from(const Wide3<T>& lifting) const {
    return {dot(coupling[0], lifting), dot(coupling[1], lifting), dot(coupling[2], lifting)};
  }
};

// The inverse of the larger eigenvalue of a symmetric 2×2 response.
template <class T>
SCREE_INLINE T lighter_mass(T k11, T k22, T k12) {
  const T scale = T(1.0F) / max(k11 + k22, T(kTiny));  // the squares below would leave a float's range
  const T spread = (k11 - k22) * scale;
  const T mixed = T(2.0F) * k12 * scale;
  return T(2.0F) * scale / (T(1.0F) + sqrt(spread * spread + mixed * mixed));
}

// A point of the manifold. Its impulses and velocities are (normal, first tangent, second tangent).
template <class T>
struct Offset {
  T u;
  T v;

  [[nodiscard]] SCREE_INLINE T normal_part(const Wide3<T>& lift) const { return lift.x + lift.y * v - lift.z * u; }
  [[nodiscard]] SCREE_INLINE Wide3<T> lifting(T impulse) const { return {impulse, impulse * v, -(impulse * u)}; }
  [[nodiscard]] SCREE_INLINE Wide3<T> sliding(T first, T second) const {
    return {first, second, second * u - first * v};
  }

  [[nodiscard]] SCREE_INLINE T normal_response(const Response<T>& response) const {
    return max(normal_part(response.lift * lifting(T(1.0F))), T(kTiny));
  }

  // One mass for both tangents, the lighter, so that friction has no favoured direction.
  [[nodiscard]] SCREE_INLINE T tangent_mass(const Response<T>& response) const {
    const Wide3<T> first = sliding(T(1.0F), T(0.0F));
    const Wide3<T> second = sliding(T(0.0F), T(1.0F));
    const Wide3<T> from_first = response.slide * first;
    return lighter_mass(dot(first, from_first), dot(second, response.slide * second), dot(second, from_first));
  }
};

template <class T>
struct Patch {
  Basis<T> basis;
  Wide3<T> arm_a;
  Wide3<T> arm_b;

  template <class Row>
  static SCREE_INLINE Patch load(const Row& row, Index bin) {
    const Wide3<T> normal = row.get3(RowFields::kNormal);
    if (bin != kSphereBin) return {basis_about(normal), row.get3(RowFields::kArms), row.get3(RowFields::kArms + 3)};
    return {basis_about(normal), normal * row.get(RowFields::kArms), normal * -row.get(RowFields::kArms + 1)};
  }

  // Of b against a, from their velocities or their displacements.
  [[nodiscard]] SCREE_INLINE Local<T> relative(const WideTwist<T>& a, const WideTwist<T>& b) const {
    const Wide3<T> linear = (b.linear + cross(b.angular, arm_b)) - (a.linear + cross(a.angular, arm_a));
    const Wide3<T> angular = b.angular - a.angular;
    return {{dot(linear, basis.normal), dot(angular, basis.first), dot(angular, basis.second)},
            {dot(linear, basis.first), dot(linear, basis.second), dot(angular, basis.normal)}};
  }

  // The moments about a's centre and b's of a force at the first point.
  [[nodiscard]] SCREE_INLINE Wide3<T> about_a(const Local<T>& /*local*/, const Wide3<T>& force) const {
    return cross(arm_a, force);
  }
  [[nodiscard]] SCREE_INLINE Wide3<T> about_b(const Local<T>& /*local*/, const Wide3<T>& force) const {
    return cross(arm_b, force);
  }

  [[nodiscard]] SCREE_INLINE Response<T> response(const InverseMass<T>& a, const InverseMass<T>& b) const {
    const Response<T> of_a = response(a, arm_a);
    const Response<T> of_b = response(b, arm_b);
    return {of_a.lift + of_b.lift,
            of_a.slide + of_b.slide,
            {of_a.coupling[0] + of_b.coupling[0], of_a.coupling[1] + of_b.coupling[1],
             of_a.coupling[2] + of_b.coupling[2]}};
  }

 private:
  [[nodiscard]] SCREE_INLINE Response<T> response(const InverseMass<T>& mass, const Wide3<T>& arm) const {
    // In the manifold's frame, whose axes are the normal and the two tangents.
    const Wide3<T> r = basis.from_world(arm);
    const Wide3<T> spins[3] = {mass.angular * basis.normal, mass.angular * basis.first, mass.angular * basis.second};
    const Symmetric3<T> inertia{{dot(basis.normal, spins[0]), dot(basis.first, spins[1]), dot(basis.second, spins[2])},
                                {dot(basis.first, spins[2]), dot(basis.second, spins[0]), dot(basis.normal, spins[1])}};
    // The spin that a unit force along each axis gives, and the velocity of the point by that spin.
    const Wide3<T> by_normal = inertia.column(1) * r.z - inertia.column(2) * r.y;
    const Wide3<T> by_first = inertia.column(2) * r.x - inertia.column(0) * r.z;
    const Wide3<T> by_second = inertia.column(0) * r.y - inertia.column(1) * r.x;
    const Wide3<T> pushed = cross(by_normal, r);
    const Wide3<T> slid = cross(by_first, r);
    return {
        {{pushed.x + mass.linear, inertia.diagonal.y, inertia.diagonal.z}, {inertia.off.x, by_normal.z, by_normal.y}},
        {{slid.y + mass.linear, cross(by_second, r).z + mass.linear, inertia.diagonal.x},
         {by_second.x, by_first.x, slid.z}},
        {{pushed.y, by_first.y, by_first.z},
         {pushed.z, by_second.y, by_second.z},
         {by_normal.x, inertia.off.z, inertia.off.y}}};
  }
};

// The same for two spheres, whose arms lie along the normal. Without kTurns, neither turns.
template <class T, bool kTurns>
struct SpherePatch {
  Basis<T> basis;
  T lever_a;
  T lever_b;

  [[nodiscard]] SCREE_INLINE Local<T> relative(const WideTwist<T>& a, const WideTwist<T>& b) const {
    const Wide3<T> linear = basis.from_world(b.linear - a.linear);
    if constexpr (!kTurns) return {{linear.x, T(0.0F), T(0.0F)}, {linear.y, linear.z, T(0.0F)}};
    const Wide3<T> rolling = a.angular * lever_a + b.angular * lever_b;
    const Wide3<T> angular = basis.from_world(b.angular - a.angular);
    return {{linear.x, angular.y, angular.z},
            {linear.y - dot(rolling, basis.second), linear.z + dot(rolling, basis.first), angular.x}};
  }

  [[nodiscard]] SCREE_INLINE Wide3<T> about_a(const Local<T>& local, const Wide3<T>& /*force*/) const {
    return about(local, lever_a);
  }
  [[nodiscard]] SCREE_INLINE Wide3<T> about_b(const Local<T>& local, const Wide3<T>& /*force*/) const {
    return about(local, -lever_b);
  }

 private:
  [[nodiscard]] SCREE_INLINE Wide3<T> about(const Local<T>& local, T lever) const {
    if constexpr (!kTurns) return widen<T>(Vec3(0));
    return (basis.second * local.slide.x - basis.first * local.slide.y) * lever;
  }
};

template <class T, Index kTile>
SCREE_INLINE Offset<T> load_offset(const TiledRow<T, kTile>& row, RowFields at, Index j) {
  if (j == 0) return {T(0.0F), T(0.0F)};
  return {row.get(at.offset(j)), row.get(at.offset(j) + 1)};
}

// From the impulse at each of a manifold's points to the whole.
template <class T, class ImpulseAt, class OffsetOf>
SCREE_INLINE Local<T> total_impulse(Index points, OffsetOf offset_of, ImpulseAt impulse_at) {
  const Wide3<T> first = impulse_at(0U);
  Local<T> total{{first.x, T(0.0F), T(0.0F)}, {first.y, first.z, T(0.0F)}};
  SCREE_UNROLL
  for (Index j = 1; j < points; ++j) {
    const Offset<T> at = offset_of(j);
    const Wide3<T> impulse = impulse_at(j);
    total = {total.lift + at.lifting(impulse.x), total.slide + at.sliding(impulse.y, impulse.z)};
  }
  return total;
}

template <class T, Index kTile>
SCREE_INLINE Local<T> solved_impulse(const TiledRow<T, kTile>& row, RowFields at) {
  return total_impulse<T>(
      at.points(), [&](Index j) { return load_offset(row, at, j); }, [&](Index j) { return row.get3(at.solved(j)); });
}

}  // namespace scree::kernels
