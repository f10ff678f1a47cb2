#include "tests/physics/harness.h"

namespace scree::test {
namespace {

TEST_P(Physics, ACrookedTowerStands) {
  Random random(11);
  Scene scene = ground_scene();
  for (int i = 0; i < 10; ++i) {
    add(scene, cube(0.5),
        {.position = {random.uniform(-0.015, 0.015), random.uniform(-0.015, 0.015), 0.5 + i},
         .orientation = turn({0, 0, 1}, random.uniform(-0.03, 0.03))});
  }
  const Frame end = after(scene, 1200);
  EXPECT_LT(distance(end.back().position, from(scene.bodies.back().position)), 0.04);
  EXPECT_LT(fastest(end), 0.01);
}

TEST_P(Physics, APyramidStands) {
  Scene scene = ground_scene();
  for (int row = 0; row < 8; ++row) {
    for (int i = 0; i < 8 - row; ++i)
      add(scene, cube(0.25), {.position = {0.52 * (i + row / 2.0), 0, 0.25 + 0.5 * row}});
  }
  const Frame end = after(scene, 360);
  for (std::size_t i = 0; i < end.size(); ++i) {
    EXPECT_LT(distance(end[i].position, from(scene.bodies[i].position)), 0.01) << i;
  }
  EXPECT_LT(fastest(end), 2e-3);
}

TEST_P(Physics, ALightBodyBearsAHundredTimesItsMass) {
  Scene scene = ground_scene();
  add(scene, Shape::box({0.6, 0.6, 0.5}), {.position = {0, 0, 0.5}, .mass = 3.0});
  add(scene, cube(0.5), {.position = {0, 0, 1.5}, .mass = 300.0});
  const Frame end = after(scene, 600);
  EXPECT_LT(distance(end[2].position, {0, 0, 1.5}), 0.02);
  EXPECT_LT(fastest(end), 0.01);
}

}  // namespace
}  // namespace scree::test
