#pragma once

#include "kernels/solve/patch.h"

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
// lopsided: a box that lands flat would skid and turn. Returns the impulse that it added. The first point is the
// origin. fetch(j) may fill in each point as its turn comes.
template <Index kPoints, class T, class Fetch = Nothing>
SCREE_INLINE Wide3<T> relax_normals(NormalPoint<T>* points, const Symmetric3<T>& response, T softness, Wide3<T>& lift,
                                    Fetch fetch = {}) {
  const T zero(0.0F);
  T changes[kPoints];
  Wide3<T> added{zero, zero, zero};
  T slope = zero;
  T curvature = zero;
  T largest_loss(kTiny);  // as a share of the point's impulse
  SCREE_UNROLL
  for (Index j = 0; j < kPoints; ++j) {
    fetch(j);
    const NormalPoint<T>& point = points[j];
    const T give = softness * point.response;
    const T excess = (j == 0 ? lift.x : point.at.normal_part(lift)) + point.bias + give * point.impulse;
    const T loss = min(excess / (point.response + give), point.impulse);
    changes[j] = -loss;
    added = j == 0 ? Wide3<T>{-loss, zero, zero} : added + point.at.lifting(-loss);
    slope = slope + excess * loss;
    curvature = curvature + give * loss * loss;
    largest_loss = max(quotient(max(loss, zero), max(point.impulse, T(kTiny))), largest_loss);
  }
  const Wide3<T> effect = response * added;
  const T scale = min(quotient(slope, max(curvature + dot(added, effect), T(kTiny))), T(1.0F) / largest_loss);
  SCREE_UNROLL
  for (Index j = 0; j < kPoints; ++j) points[j].impulse = max(points[j].impulse + changes[j] * scale, zero);
  lift = lift + effect * scale;
  return added * scale;
}

// Shortens the tangential part of each impulse to what its normal part allows. In a stack, no lane needs that.
template <Index kPoints, class T>
SCREE_INLINE void keep_within_cones(Wide3<T>* impulses, T friction) {
  // The root is exact, and the square is still a normal float. It is less than the friction on a grain of a micron.
  constexpr float kLeast = 0x1p-61F;
  T squares[kPoints];
  SCREE_UNROLL
  for (Index j = 0; j < kPoints; ++j)
    squares[j] = max(impulses[j].y * impulses[j].y + impulses[j].z * impulses[j].z, T(kLeast * kLeast));
  if constexpr (kPoints == kMaxPoints && Lanes<T>::kWidth > 1) {
    T excess(-1.0F);
    SCREE_UNROLL
    for (Index j = 0; j < kPoints; ++j)
      excess = max(squares[j] - (friction * impulses[j].x) * (friction * impulses[j].x), excess);
    // The root of a float's square is that float, so the impulses that this skips would have been left as they are.
    if (!any_lane<T>(excess > T(0.0F))) return;
  }
  SCREE_UNROLL
  for (Index j = 0; j < kPoints; ++j) {
    const T scale = min(quotient(friction * impulses[j].x, root_of_at_least(squares[j], kLeast)), T(1.0F));
    impulses[j] = {impulses[j].x, impulses[j].y * scale, impulses[j].z * scale};
  }
}

template <class T>
SCREE_INLINE Wide3<T> within_cone(Wide3<T> impulse, T friction) {
  keep_within_cones<1>(&impulse, friction);
  return impulse;
}

// First brings the impulses within their cones, which may have shrunk. Then all the points move at once, as in
// relax_normals, and by no more than they propose, which keeps them there. Returns the impulse that it added.
template <Index kPoints, class T>
SCREE_INLINE Wide3<T> relax_friction(const NormalPoint<T>* points, const T* masses, Wide3<T>* impulses,
                                     const Symmetric3<T>& response, T friction, Wide3<T>& slide) {
  const auto sliding = [&](const Wide3<T>* each) {
    return total_impulse<T>(
               kPoints, [&](Index j) { return points[j].at; }, [&](Index j) { return each[j]; })
        .slide;
  };
  Wide3<T> changes[kPoints];
  SCREE_UNROLL
  for (Index j = 0; j < kPoints; ++j) changes[j] = impulses[j];
  keep_within_cones<kPoints>(impulses, friction);
  SCREE_UNROLL
  for (Index j = 0; j < kPoints; ++j) changes[j] = impulses[j] - changes[j];
  const Wide3<T> cut = sliding(changes);
  slide = slide + response * cut;

  SCREE_UNROLL
  for (Index j = 0; j < kPoints; ++j) {
    const T first = j == 0 ? slide.x : slide.x - slide.z * points[j].at.v;
    const T second = j == 0 ? slide.y : slide.y + slide.z * points[j].at.u;
    changes[j] = {impulses[j].x, impulses[j].y - first * masses[j], impulses[j].z - second * masses[j]};
  }
  keep_within_cones<kPoints>(changes, friction);
  SCREE_UNROLL
  for (Index j = 0; j < kPoints; ++j) changes[j] = changes[j] - impulses[j];
  const Wide3<T> added = sliding(changes);
  const Wide3<T> effect = response * added;
  const T scale = min(quotient(max(-dot(added, slide), T(0.0F)), max(dot(added, effect), T(kTiny))), T(1.0F));
  SCREE_UNROLL
  for (Index j = 0; j < kPoints; ++j)
    impulses[j] = {impulses[j].x, impulses[j].y + changes[j].y * scale, impulses[j].z + changes[j].z * scale};
  slide = slide + effect * scale;
  return cut + added * scale;
}

// A place holder that never pushes, for code that takes any manifold as four points.
SCREE_INLINE NormalPoint<float> idle_point() { return {{0, 0}, 1, kHuge, 0}; }

}  // namespace scree::kernels
