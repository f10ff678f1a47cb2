#include <cmath>

#include "tests/physics/harness.h"

namespace scree::test {
namespace {

TEST_P(Kernels, PouredRocksAndClumpsHeapUpOnAMeshAndFallAsleep) {
  Random random(6);
  const auto bowl = [](double x, double y) { return 0.1 * (x * x + y * y) + 0.05 * std::sin(3 * x) * std::cos(2 * y); };
  const Material rock{.friction = 0.7, .rolling_resistance = 0.2, .spinning_resistance = 0.1};
  Scene scene = empty_scene();
  scene.settings.sleep = true;
  add(scene, terrain(4, 40, bowl), {.type = BodyType::kStatic}, rock);
  const std::uint32_t ball = scene.add(Shape::sphere(0.08));
  Emitter emitter{.body = {.material = 0, .velocity = {0, 0, -3}},
                  .shapes = {ball, scene.add(Shape::compound({{ball, {-0.05, 0, 0}}, {ball, {0.05, 0, 0}}}))},
                  .sizes = {.law = SizeLaw::kUniform, .min = 0.7, .max = 1.3},
                  .random_rotation = true,
                  .region = {scene.add(Shape::cylinder(0.6, 0.3)), {0, 0, 2}},
                  .count = 300,
                  .rate = 100};
  for (const ShapeType type : kConvexTypes) emitter.shapes.push_back(scene.add(random.shape(type, 0.07, 0.12)));
  scene.emitters.push_back(emitter);
  World world = start(scene);
  world.step(720);
  const Frame end = frame_of(world);
  ASSERT_EQ(end.size(), 301);
  for (std::size_t i = 1; i < end.size(); ++i) EXPECT_GT(end[i].position.z, bowl(end[i].position.x, end[i].position.y));
  EXPECT_LT(world.summary().max_overlap, 3e-3);
  EXPECT_EQ(world.summary().sleeping, 300);
}

}  // namespace
}  // namespace scree::test
