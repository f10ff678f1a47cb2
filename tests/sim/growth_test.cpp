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

TEST(Growth, TheEstimateOfMemoryIsWithinAFactorOfTwoWhetherOrNotBodiesPileUp) {
  const auto expect_near = [](const Scene& scene, std::uint64_t steps, const char* name) {
    World world(scene, {.backend = Backend::kCpu, .threads = 1});
    world.step(steps);
    EXPECT_LT(estimate_memory(scene), 2 * world.profile().memory_bytes) << name;
    EXPECT_GT(2 * estimate_memory(scene), world.profile().memory_bytes) << name;
  };
  expect_near(test::falling_pile(Shape::box({0.5, 0.4, 0.35}), 6, 12), 240, "a pile");
  Scene rods;
  rods.fills.push_back({.body = {.position = {0, 0, 2}},
                        .shapes = {rods.add(Shape::box({0.01, 0.01, 2}))},
                        .count = {50, 50, 1},
                        .spacing = {0.03, 0.03, 0.03}});
  expect_near(rods, 2, "falling");
  rods.add(Body{.type = BodyType::kStatic, .shape = rods.add(Shape::plane({0, 0, 1}))});
  expect_near(rods, 2, "standing");
  rods.fills.front().count = {10, 10, 25};
  rods.fills.front().body.mask = 0;
  expect_near(rods, 2, "with no mask");
  rods.fills.front().body = {.type = BodyType::kStatic};
  expect_near(rods, 2, "static");
}

}  // namespace
}  // namespace scree
