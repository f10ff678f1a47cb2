#pragma once

#include <cstdint>
#include <vector>

#include "host/reference/broad_phase.h"

namespace scree::reference {

// Nested boxes around a mesh's triangles, in the mesh's own frame.
class TriangleTree {
 public:
  explicit TriangleTree(const ModelShape& mesh);

  // The triangles whose boxes meet this one, by rising index.
  [[nodiscard]] std::vector<std::uint32_t> near(const Aabb& box) const;

 private:
  struct Node {
    std::uint32_t begin = 0;  // into order_
    std::uint32_t end = 0;
    std::uint32_t children = 0;  // the first of two; 0 for a leaf, which has one triangle
    Aabb box{.lower = dvec3(kInfinity), .upper = dvec3(-kInfinity)};
  };

  std::vector<std::uint32_t> order_;
  std::vector<Node> nodes_;
};

}  // namespace scree::reference
