#include "host/apps/cli/census.h"

#include <gtest/gtest.h>

namespace scree::cli {
namespace {

TEST(Census, CountsFillsEmittersAndTriangles) {
  const Census census = take_census(
      {.shapes = {Shape::mesh({}, std::vector<Triangle>(5)), Shape::heightfield({{0, 0, 0}, {0, 0, 0}}, {1, 1})},
       .bodies = {{.type = BodyType::kStatic}},
       .fills = {{.body = {.type = BodyType::kParticle}, .count = {2, 3, 1}},
                 {.type = FillType::kVolume, .bodies = 40}},
       .emitters = {{.count = 7}, {.count = 2}}});
  EXPECT_EQ(census.bodies(), 47);
  EXPECT_EQ(census.of(BodyType::kParticle), 6);
  EXPECT_EQ(census.to_emit, 9);
  EXPECT_EQ(census.triangles, 9);
}

TEST(Census, AveragesEmittedBodiesOverTheRun) {
  const auto mean = [](const Emitter& emitter) {
    return mean_bodies({.settings = {.dt = 1, .steps = 10}, .bodies = {{}}, .emitters = {emitter}});
  };
  EXPECT_DOUBLE_EQ(mean({.count = 1000, .rate = 10}), 51);
  EXPECT_DOUBLE_EQ(mean({.count = 20, .rate = 10, .start = 4}), 11);
  EXPECT_DOUBLE_EQ(mean({.count = 20, .rate = 10, .start = 11}), 1);
}

}  // namespace
}  // namespace scree::cli
