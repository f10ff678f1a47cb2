#pragma once

#include <algorithm>
#include <cmath>
#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>

#include "host/base/portable_math.h"
#include "host/model/model.h"

namespace scree::model {

inline glm::dvec3 to_glm(const Vec3& v) { return {v.x, v.y, v.z}; }

inline Vec3 to_api(const glm::dvec3& v) { return {v.x, v.y, v.z}; }
inline Quat to_api(const glm::dquat& q) { return {q.x, q.y, q.z, q.w}; }

inline double largest_magnitude(const glm::dvec3& v) { return std::max({std::abs(v.x), std::abs(v.y), std::abs(v.z)}); }

// Both scale first, so that no finite, non-zero input overflows or underflows when squared.
inline glm::dvec3 unit(const glm::dvec3& v) {
  const glm::dvec3 scaled = v / largest_magnitude(v);
  return scaled / glm::length(scaled);
}

inline glm::dquat unit(const Quat& q) {
  const double largest = std::max(largest_magnitude({q.x, q.y, q.z}), std::abs(q.w));
  const glm::dquat scaled = glm::dquat(q.w, q.x, q.y, q.z) / largest;
  return scaled / glm::length(scaled);
}

// About a unit axis.
inline glm::dquat turn_about(const glm::dvec3& axis, double angle) {
  return {portable_cos(angle / 2), axis * portable_sin(angle / 2)};
}

inline ModelRegion make_region(const Region& region) {
  return {region.shape, to_glm(region.position), unit(region.orientation)};
}

}  // namespace scree::model
