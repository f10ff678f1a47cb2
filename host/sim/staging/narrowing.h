#pragma once

#include <algorithm>
#include <vector>

#include "kernels/core/math/vector.h"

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

// The slots of a table's ids.
struct SlotIndex {
  std::vector<kernels::Index> ids;        // rising
  std::vector<kernels::Index> by_rank{};  // empty if each slot is its rank

  // kNoIndex if there is no such id.
  [[nodiscard]] kernels::Index find(kernels::Index id) const {
    const auto found = std::lower_bound(ids.begin(), ids.end(), id);
    if (found == ids.end() || *found != id) return kernels::kNoIndex;
    const auto rank = static_cast<kernels::Index>(found - ids.begin());
    return by_rank.empty() ? rank : by_rank[rank];
  }
};

}  // namespace scree
