// Bodies that hardly move keep their manifolds and skip the search for pairs. That must not show.
#include "tests/physics/harness.h"

namespace scree::test {
namespace {

std::vector<std::pair<const char*, Shape>> floors() {
  return {{"plane", Shape::plane({0, 0, 1})}, {"mesh", terrain(4, 5)}, {"box", Shape::box({4, 4, 1})}};
}

void add_floor(Scene& scene, const Shape& floor, const Material& material) {
  add(scene, floor, {.type = BodyType::kStatic, .position = {0, 0, floor.type == ShapeType::kBox ? -1.0 : 0.0}},
      material);
}

TEST_P(Physics, ABodyThatCreepsUpToAnotherMeetsItWithoutOverlap) {
  for (const Shape& shape : {Shape::sphere(0.5), cube(0.5), box_hull({0.5, 0.5, 0.5})}) {
    for (const Shape& wall : {cube(0.5), Shape::plane({-1, 0, 0})}) {
      SCOPED_TRACE(testing::Message() << type_name(shape.type) << " and " << type_name(wall.type));
      Scene scene = empty_scene({});
      add(scene, wall, {.type = BodyType::kStatic, .position = {wall.type == ShapeType::kBox ? 0.5 : 0.0, 0, 0}});
      add(scene, shape, {.position = {-0.6, 0, 0}, .velocity = {0.03, 0, 0}});
      const std::vector<Motion> path = track(scene, 1, 240);
      for (const Motion& motion : path) ASSERT_LT(motion.position.x, -0.5 + 1e-4);
      EXPECT_NEAR(path.back().position.x, -0.5, 1e-3);
    }
  }
}

// For these grains, gravity's fall in a step is most of the skin.
TEST_P(Kernels, AGrainThatHasCreptUpToAMeshIsNotKnockedThroughIt) {
  Scene scene = ground_scene({.friction = 0});
  add(scene, terrain(0.1, 1),
      {.type = BodyType::kStatic, .position = {0.00252, 0, 0}, .orientation = turn({0, 1, 0}, kPi / 2)});
  add(scene, Shape::sphere(0.001), {.position = {0, 0, 0.001}, .velocity = {0.006, 0, 0}});
  add(scene, Shape::sphere(0.001), {.position = {-0.01201, 0, 0.001}, .velocity = {0.126, 0, 0}}, {.density = 1e5});
  for (const Motion& motion : track(scene, 2, 30)) ASSERT_LT(motion.position.x, 0.00252);
}

TEST_P(Kernels, AGrainThatIsLoweredSlowlyAndThenDroppedLandsOnAMesh) {
  Scene scene = empty_scene();
  add(scene, terrain(0.1, 1), {.type = BodyType::kStatic});
  add(scene, Shape::sphere(0.00025), {.position = {0, 0, 0.0018}});
  add(scene, Shape::box({0.05, 0.05, 0.01}),
      {.type = BodyType::kKinematic, .position = {0.032, 0, -0.00845}, .velocity = {0.3, 0, -0.006}}, {.friction = 0});
  EXPECT_NEAR(after(scene, 12)[1].position.z, 0.00025, 2e-5);
}

TEST_P(Kernels, ACubeAlmostBalancedOnAnEdgeTipsAtTheRateOfAnInvertedPendulum) {
  constexpr double kTilt = 2e-4;
  constexpr int kSteps = 90;
  const double height = std::sqrt(0.5);
  const double rate = std::sqrt(kG * height / (2.0 / 3));
  for (const auto& [name, floor] : floors()) {
    Scene scene = empty_scene();
    add_floor(scene, floor, {.friction = 1});
    const dquat start = angleAxis(kPi / 4 + kTilt, dvec3(0, 1, 0));
    add(scene, cube(0.5), {.position = {0.3, 0.2, height}, .orientation = quat(start)}, {.friction = 1});
    const std::vector<Motion> path = track(scene, 1, kSteps);
    // Arms that are fixed for a step lag by half of one, which slows the growth by 2%.
    EXPECT_NEAR(std::log(path[kSteps].spin.y / path[kSteps - 30].spin.y) / 0.5, rate, 0.03 * rate) << name;
  }
}

TEST_P(Kernels, ABoxThatCreepsOverALedgeFallsWhenItsCentreIsPastIt) {
  for (const Shape& floor : {Shape::box({4, 4, 1}), terrain(4, 5)}) {
    Scene scene = empty_scene();
    add_floor(scene, floor, {.friction = 0});
    add(scene, cube(0.5), {.position = {3.9, 0, 0.5}, .velocity = {0.03, 0, 0}});
    const std::vector<Motion> path = track(scene, 1, 330);
    EXPECT_NEAR(path[180].position.x, 3.99, 2e-3) << type_name(floor.type);
    EXPECT_NEAR(path[180].position.z, 0.5, 1e-3) << type_name(floor.type);
    EXPECT_LT(path.back().position.z, 0) << type_name(floor.type);
  }
}

TEST_P(Kernels, ContactsOfARestingBoxStayOnItsCorners) {
  for (const auto& [name, floor] : floors()) {
    Scene scene = empty_scene();
    add_floor(scene, floor, {});
    add(scene, cube(0.5), {.position = {0.3, 0.2, 0.5}, .orientation = turn({0, 0, 1}, 0.4)});
    World world = start(scene);
    world.step(250);
    const Motion box = frame_of(world)[1];
    const std::vector<ContactPoint> points = world.contacts();
    ASSERT_EQ(points.size(), 4) << name;
    for (const ContactPoint& point : points) {
      const dvec3 local = conjugate(box.orientation) * (from(point.position) - box.position);
      EXPECT_LT(distance(abs(local), dvec3(0.5)), 1e-4) << name;
      EXPECT_NEAR(point.separation, box.position.z - 0.5, 1e-5) << name;
    }
  }
}

TEST_P(Physics, TheForcesOnASpinningBoxHaveTheMomentThatSlowsIt) {
  Scene scene = ground_scene();
  add(scene, cube(0.5), {.position = {0, 0, 0.5}, .velocity = {1, 0, 0}, .angular_velocity = {0, 0, 6}});
  World world = start(scene);
  world.step(5);
  const Motion before = frame_of(world)[1];
  world.step();
  double moment = 0;
  for (const ContactPoint& point : world.contacts())
    moment += cross(from(point.position) - before.position, from(point.force)).z;
  const double slowing = (frame_of(world)[1].spin.z - before.spin.z) * 1000 / 6 / scene.settings.dt;
  EXPECT_LT(slowing, -2000);
  EXPECT_NEAR(moment, slowing, 0.01 * -slowing);
}

}  // namespace
}  // namespace scree::test
