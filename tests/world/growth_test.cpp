#include <gtest/gtest.h>

#include "scree/world.h"
#include "tests/support/piles.h"

namespace scree {
namespace {

// On a card each one also records the step again.
TEST(Growth, AFallingPileReallocatesAFewTimes) {
  for (const auto& [shape, spacing] :
       {std::pair{Shape::sphere(0.5), 1.2}, std::pair{Shape::box({0.5, 0.4, 0.35}), 1.6}}) {
    World world(test::falling_pile(shape, 6, 12, spacing), {.backend = Backend::kCpu, .threads = 1});
    world.step(240);
    EXPECT_GT(world.summary().contacts, 700);
    EXPECT_GT(world.profile().reallocations, 0);
    EXPECT_LE(world.profile().reallocations, 6);
  }
}

TEST(Growth, BodiesThatHardlyTouchDoNotGetTheBuffersOfAPile) {
  World world(test::falling_pile(Shape::box({0.5, 0.4, 0.35}), 6, 16), {.backend = Backend::kCpu, .threads = 1});
  world.step(30);
  ASSERT_GT(world.summary().contacts, 0);
  const std::size_t as_it_lands = world.profile().memory_bytes;
  world.step(130);
  EXPECT_LT(as_it_lands, world.profile().memory_bytes * 2 / 3);
}

}  // namespace
}  // namespace scree
