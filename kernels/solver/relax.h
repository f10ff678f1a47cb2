#pragma once

#include "kernels/solver/patch.h"

// One relaxation of a manifold's impulses, on a private copy of its bodies' relative motion.
namespace scree::kernels {

template <class T>
struct NormalPoint {
  Offset<T> at;
  T response;  // its speed for a unit impulse
  T bias;      // minus the least speed that it may have
  T impulse;
};

// Each point proposes the change that it would make alone. All are then scaled by the one factor that minimises the
// manifold's energy along that line, short of making any impulse pull. Taking the points in turn instead would be
// lopsided: a box that lands flat would skid and turn. Returns the impulse that it added.
template <Index kPoints, class T>
SCREE_INLINE Wide3<T> relax_normals(NormalPoint<T>* points, const Symmetric3<T>& response, T softness, Wide3<T>& lift) {
  const T zero(0.0F);
  T changes[kPoints];
  Wide3<T> added{zero, zero, zero};
  T slope = zero;
  T curvature = zero;
  T largest_loss(kTiny);  // as a share of the point's impulse
  SCREE_UNROLL
  for (Index j = 0; j < kPoints; ++j) {
    const NormalPoint<T>& point = points[j];
    const T give = softness * point.response;
    const T excess = point.at.normal_part(lift) + point.bias + give * point.impulse;
    const T loss = min(excess / (point.response + give), point.impulse);
    changes[j] = -loss;
    added = added + point.at.lifting(changes[j]);
    slope = slope + excess * loss;
    curvature = curvature + give * loss * loss;
    largest_loss = max(max(loss, zero) / max(point.impulse, T(kTiny)), largest_loss);
  }
  const Wide3<T> effect = response * added;
  const T scale = min(slope / max(curvature + dot(added, effect), T(kTiny)), T(1.0F) / largest_loss);
  SCREE_UNROLL
  for (Index j = 0; j < kPoints; ++j) points[j].impulse = max(points[j].impulse + changes[j] * scale, zero);
  lift = lift + effect * scale;
  return added * scale;
}

// Shortens the tangential part of an impulse to what its normal part allows.
template <class T>
SCREE_INLINE Wide3<T> within_cone(const Wide3<T>& impulse, T friction) {
  const T limit = friction * impulse.x;
  const T size = sqrt(impulse.y * impulse.y + impulse.z * impulse.z);
  const T scale = select(size > limit, limit / max(size, T(kTiny)), select(limit > T(0.0F), T(1.0F), T(0.0F)));
  return {impulse.x, impulse.y * scale, impulse.z * scale};
}

template <class T>
struct FrictionPoint {
  Offset<T> at;
  T mass;
  Wide3<T> impulse;
};

// First brings the impulses within their cones, which may have shrunk. Then all the points move at once, as in
// relax_normals, and by no more than they propose, which keeps them there. Returns the impulse that it added.
template <Index kPoints, class T>
SCREE_INLINE Wide3<T> relax_friction(FrictionPoint<T>* points, const Symmetric3<T>& response, T friction,
                                     Wide3<T>& slide) {
  const T zero(0.0F);
  Wide3<T> cut{zero, zero, zero};
  SCREE_UNROLL
  for (Index j = 0; j < kPoints; ++j) {
    const Wide3<T> inside = within_cone(points[j].impulse, friction);
    cut = cut + points[j].at.sliding(inside.y - points[j].impulse.y, inside.z - points[j].impulse.z);
    points[j].impulse = inside;
  }
  slide = slide + response * cut;

  Wide3<T> changes[kPoints];
  Wide3<T> added{zero, zero, zero};
  SCREE_UNROLL
  for (Index j = 0; j < kPoints; ++j) {
    const FrictionPoint<T>& point = points[j];
    const Wide3<T> stopping{point.impulse.x, point.impulse.y - (slide.x - slide.z * point.at.v) * point.mass,
                            point.impulse.z - (slide.y + slide.z * point.at.u) * point.mass};
    changes[j] = within_cone(stopping, friction) - point.impulse;
    added = added + point.at.sliding(changes[j].y, changes[j].z);
  }
  const Wide3<T> effect = response * added;
  const T scale = min(max(-dot(added, slide), zero) / max(dot(added, effect), T(kTiny)), T(1.0F));
  SCREE_UNROLL
  for (Index j = 0; j < kPoints; ++j) {
    points[j].impulse.y = points[j].impulse.y + changes[j].y * scale;
    points[j].impulse.z = points[j].impulse.z + changes[j].z * scale;
  }
  slide = slide + effect * scale;
  return cut + added * scale;
}

// A place holder that never pushes, for code that takes any manifold as four points.
SCREE_INLINE NormalPoint<float> idle_point() { return {{0, 0}, 1, kHuge, 0}; }

}  // namespace scree::kernels
