#include "host/reference/triangle_tree.h"

#include <algorithm>
#include <numeric>

namespace scree::reference {

TriangleTree::TriangleTree(const ModelShape& mesh) : order_(mesh.triangles.size()) {
  std::iota(order_.begin(), order_.end(), 0U);
  nodes_.push_back({.end = static_cast<std::uint32_t>(order_.size())});
  for (std::size_t n = 0; n < nodes_.size(); ++n) {
    Node node = nodes_[n];
    for (std::uint32_t i = node.begin; i < node.end; ++i) {
      for (const std::uint32_t corner : mesh.triangles[order_[i]].corners) {
        node.box = {min(node.box.lower, mesh.vertices[corner]), max(node.box.upper, mesh.vertices[corner])};
      }
    }
    if (node.end - node.begin > 1) {
      const dvec3 size = node.box.upper - node.box.lower;
      int longest = size.x >= size.y ? 0 : 1;
      if (size.z > size[longest]) longest = 2;
      const std::uint32_t middle = std::midpoint(node.begin, node.end);
      std::ranges::nth_element(
          order_.begin() + node.begin, order_.begin() + middle, order_.begin() + node.end, {},
          [&](std::uint32_t triangle) { return mesh.vertices[mesh.triangles[triangle].corners[0]][longest]; });
      node.children = static_cast<std::uint32_t>(nodes_.size());
      nodes_.push_back({.begin = node.begin, .end = middle});
      nodes_.push_back({.begin = middle, .end = node.end});
    }
    nodes_[n] = node;
  }
}

std::vector<std::uint32_t> TriangleTree::near(const Aabb& box) const {
  std::vector<std::uint32_t> found;
  for (std::vector<std::uint32_t> waiting{0}; !waiting.empty();) {
    const Node& node = nodes_[waiting.back()];
    waiting.pop_back();
    if (!overlap(node.box, box)) continue;
    if (node.children == 0) {
      found.push_back(order_[node.begin]);
    } else {
      waiting.insert(waiting.end(), {node.children, node.children + 1});
    }
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace scree::reference
