#include "host/reference/broad_phase.h"

#include <algorithm>
#include <numeric>

namespace scree::reference {

Aabb bounds_of(const PosedShape& posed) {
  Aabb box{.lower = dvec3(-kInfinity), .upper = dvec3(kInfinity)};
  if (posed.is(ShapeType::kPlane)) return box;
  const dmat3 axes(1);
  for (int i = 0; i < 3; ++i) {
    box.lower[i] = support(posed, -axes[i])[i];
    box.upper[i] = support(posed, axes[i])[i];
  }
  return box;
}

void sweep(const std::vector<Aabb>& boxes, const std::function<bool(Pair)>& visit) {
  std::vector<std::uint32_t> order(boxes.size());
  std::iota(order.begin(), order.end(), 0U);
  std::ranges::stable_sort(order, {}, [&](std::uint32_t i) { return boxes[i].lower.x; });
  for (auto first = order.begin(); first != order.end(); ++first) {
    const Aabb& box = boxes[*first];
    for (auto second = first + 1; second != order.end() && boxes[*second].lower.x <= box.upper.x; ++second) {
      if (overlap(box, boxes[*second]) && !visit({std::min(*first, *second), std::max(*first, *second)})) return;
    }
  }
}

std::vector<Pair> overlapping_pairs(const std::vector<Aabb>& boxes) {
  std::vector<Pair> pairs;
  sweep(boxes, [&](Pair pair) {
    pairs.push_back(pair);
    return true;
  });
  std::ranges::sort(pairs);
  return pairs;
}

}  // namespace scree::reference
