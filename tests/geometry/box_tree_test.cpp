#include "host/geometry/box_tree.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "host/base/random_stream.h"

namespace scree::test {
namespace {

TEST(BoxTree, VisitsJustTheBoxesThatMeet) {
  for (const std::uint32_t count : {0U, 1U, 2U, 8U, 9U, 700U}) {
    // On a lattice, so that centres tie and faces touch.
    std::vector<model::Bounds> boxes;
    for (std::uint32_t i = 0; i < count; ++i) {
      model::RandomStream random(1, i, model::kPositionChannel);
      boxes.push_back(model::Bounds::around(glm::round(8.0 * random.in_cube()), i % 50 == 0 ? 9 : 0.5));
    }
    const model::BoxTree tree(boxes);
    for (const model::Bounds& box : boxes) {
      std::vector<std::uint32_t> expected;
      for (std::uint32_t i = 0; i < count; ++i) {
        if (all(lessThanEqual(glm::max(box.low, boxes[i].low), glm::min(box.high, boxes[i].high))))
          expected.push_back(i);
      }
      std::vector<std::uint32_t> visited;
      tree.visit(box, [&](std::uint32_t i) { visited.push_back(i); });
      std::ranges::sort(visited);
      EXPECT_EQ(visited, expected) << count;
    }
  }
}

}  // namespace
}  // namespace scree::test
