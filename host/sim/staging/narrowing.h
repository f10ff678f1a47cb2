#pragma once

#include <algorithm>
#include <vector>

#include "kernels/math/vector.h"

// From the model's types to the kernels'.
namespace scree {

template <class T>
using HostArray = std::vector<T>;

inline kernels::Float4 to_float4(const glm::dvec3& v, double w = 0) {
  return kernels::pack(glm::vec3(v), static_cast<float>(w));
}
inline kernels::Float4 to_float4(const glm::dquat& q) { return kernels::pack(glm::quat(q)); }

template <class T>
kernels::Index size_of(const std::vector<T>& items) {
  return static_cast<kernels::Index>(items.size());
}

// In a world's rising ids, or kNoIndex.
inline kernels::Index index_of_id(const std::vector<kernels::Index>& ids, kernels::Index id) {
  const auto found = std::lower_bound(ids.begin(), ids.end(), id);
  return found != ids.end() && *found == id ? static_cast<kernels::Index>(found - ids.begin())
                                            : kernels::Index{kernels::kNoIndex};
}

}  // namespace scree
