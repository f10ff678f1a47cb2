#pragma once

#include <algorithm>
#include <cmath>
#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>

#include "host/model/model.h"

namespace scree::model {

inline glm::dvec3 to_glm(const Vec3& v) { return {v.x, v.y, v.z}; }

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

inline ModelRegion make_region(const Region& region) {
  return {region.shape, to_glm(region.position), unit(region.orientation)};
}

}  // namespace scree::model
