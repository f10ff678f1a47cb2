#pragma once

#include <cstdint>
#include <glm/glm.hpp>
#include <vector>

namespace scree::model {

struct Bounds {
  glm::dvec3 low{};
  glm::dvec3 high{};

  static Bounds around(const glm::dvec3& centre, double reach) { return {centre - reach, centre + reach}; }

  [[nodiscard]] Bounds with(const Bounds& other) const {
    return {glm::min(low, other.low), glm::max(high, other.high)};
  }

  [[nodiscard]] bool meets(const Bounds& other) const {
    return low.x <= other.high.x && other.low.x <= high.x && low.y <= other.high.y && other.low.y <= high.y &&
           low.z <= other.high.z && other.low.z <= high.z;
  }
};

// Finds boxes of any mix of sizes. The order of visits does not depend on the standard library.
class BoxTree {
 public:
  BoxTree() = default;
  explicit BoxTree(const std::vector<Bounds>& boxes);

  // Calls `action` with the index of each box that meets this one.
  template <class Action>
  void visit(const Bounds& box, Action action) const {
    visit_from(0, box, action);
  }

  // Calls `action` once for each two boxes that meet.
  template <class Action>
  void visit_pairs(Action action) const {
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      if (nodes_[i].end != i + 1) continue;
      visit_from(i + 1, nodes_[i].box, [&](std::uint32_t other) { action(nodes_[i].item, other); });
    }
  }

 private:
  // In depth-first order.
  struct Node {
    Bounds box;
    std::uint32_t end;   // of its subtree
    std::uint32_t item;  // of a leaf
  };

  template <class Action>
  void visit_from(std::size_t i, const Bounds& box, Action action) const {
    while (i < nodes_.size()) {
      const Node& node = nodes_[i];
      const bool meets = node.box.meets(box);
      if (meets && node.end == i + 1) action(node.item);
      i = meets ? i + 1 : node.end;
    }
  }

  std::vector<Node> nodes_;
};

}  // namespace scree::model
