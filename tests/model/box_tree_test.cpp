#include "host/model/box_tree.h"

#include <gtest/gtest.h>

#include "host/model/random_stream.h"

namespace scree::test {
namespace {

TEST(BoxTree, VisitsJustThePairsThatMeetInRisingOrder) {
  using Places = std::vector<std::pair<std::uint32_t, std::uint32_t>>;
  for (const std::uint32_t count : {0U, 1U, 2U, 8U, 9U, 700U}) {
    // On a lattice, so that centres tie and faces touch.
    std::vector<model::Bounds> boxes;
    for (std::uint32_t i = 0; i < count; ++i) {
      model::RandomStream random(1, i, model::kPositionChannel);
      boxes.push_back(model::Bounds::around(glm::round(8.0 * random.in_cube()), i % 50 == 0 ? 9 : 0.5));
    }
    const model::BoxTree tree(boxes);
    ASSERT_EQ(tree.leaf_order().size(), count);
    Places expected;
    for (std::uint32_t a = 0; a < count; ++a) {
      for (std::uint32_t b = a + 1; b < count; ++b) {
        const model::Bounds& first = boxes[tree.leaf_order()[a]];
        const model::Bounds& second = boxes[tree.leaf_order()[b]];
        if (all(lessThanEqual(glm::max(first.low, second.low), glm::min(first.high, second.high))))
          expected.emplace_back(a, b);
      }
    }
    Places visited;
    tree.visit_pairs([&](std::uint32_t a, std::uint32_t b) { visited.emplace_back(a, b); });
    EXPECT_EQ(visited, expected) << count;
  }
}

}  // namespace
}  // namespace scree::test
