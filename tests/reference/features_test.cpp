#include <gmock/gmock.h>

#include <functional>

#include "scree/error.h"
#include "tests/reference/running.h"

namespace scree::reference {
namespace {

// Body 0 is a floor.
Scene on_a_floor(const Shape& shape, Body body) {
  body.shape = 1;
  return {.shapes = {Shape::plane({0, 0, 1}), shape}, .bodies = {{.type = BodyType::kStatic}, body}};
}

TEST(ReferenceForces, IntegrateToTheChangeOfMomentum) {
  Scene scene = on_a_floor(
      Shape::box({0.2, 0.3, 0.1}),
      {.material = 0, .position = {0, 0, 0.6}, .orientation = {0.1, 0.2, 0, 1}, .velocity = {3, 1, -4}, .mass = 5});
  scene.add(Material{.restitution = 0.6});
  Running run(scene);
  double hardest = 0;
  for (int step = 0; step < 120; ++step) {
    const dvec3 before = run.velocity(1);
    run.step();
    const dvec3 change = (run.force_on(1) / 5.0 + to_vector(scene.settings.gravity)) * scene.settings.dt;
    ASSERT_LT(distance(run.velocity(1) - before, change), 1e-6) << step;
    hardest = std::max(hardest, length(change));
  }
  EXPECT_GT(hardest, 10 * 9.81 * scene.settings.dt);  // there was a blow
}

TEST(ReferenceScale, ActsAsAShapeOfThatSize) {
  const auto shapes = [](double s) {
    return std::vector{Shape::sphere(0.1 * s), Shape::capsule(0.1 * s, 0.05 * s), Shape::cylinder(0.1 * s, 0.15 * s),
                       Shape::box({0.1 * s, 0.15 * s, 0.05 * s}),
                       Shape::hull({{0, 0, 0}, {0.2 * s, 0, 0}, {0, 0.15 * s, 0}, {0, 0, 0.1 * s}})};
  };
  for (std::size_t i = 0; i < shapes(1).size(); ++i) {
    Body body{.position = {0, 0, 0.8}, .orientation = {0.3, 0.1, 0, 1}, .velocity = {1, 0, 0}};
    Running sized(on_a_floor(shapes(4)[i], body));
    body.scale = 4;
    Running scaled(on_a_floor(shapes(1)[i], body));
    sized.step(40);
    scaled.step(40);
    EXPECT_LT(distance(scaled.position(1), sized.position(1)), 1e-5) << i;
    EXPECT_THAT(scaled.state().scale, testing::ElementsAre(1, 4));
    EXPECT_THAT(scaled.state().id, testing::ElementsAre(0, 1));
    EXPECT_THAT(scaled.state().shape, testing::ElementsAre(0, 1));
  }
}

TEST(ReferenceGroups, EachMustBeInTheOthersMask) {
  const auto is_held = [](std::uint32_t floors_mask, std::uint32_t balls_mask) {
    Scene scene = on_a_floor(Shape::sphere(0.5), {.position = {0, 0, 0.5}, .group = 6, .mask = balls_mask});
    scene.bodies[0].mask = floors_mask;
    Running run(scene);
    run.step(20);
    return run.position(1).z > 0.49;
  };
  EXPECT_TRUE(is_held(4, 1));
  EXPECT_FALSE(is_held(9, 1));
  EXPECT_FALSE(is_held(4, 6));
}

TEST(ReferenceCoverage, RefusesTheRestByName) {
  const auto expect_refused = [](const std::string& feature, const std::function<void(Scene&)>& change) {
    Scene scene = on_a_floor(Shape::sphere(0.5), {.material = 0});
    scene.add(Material{});
    change(scene);
    EXPECT_THAT([&] { Running{scene}; },
                testing::ThrowsMessage<InputError>(testing::HasSubstr("reference back end does not cover " + feature)));
  };
  expect_refused("compounds", [](Scene& s) { s.bodies[1].shape = s.add(Shape::compound({{.shape = 1}})); });
  expect_refused("particles", [](Scene& s) { s.bodies[1].type = BodyType::kParticle; });
  expect_refused("emitters", [](Scene& s) {
    s.emitters.push_back({.shapes = {1}, .region = {.shape = 1}, .count = 1, .rate = 1});
  });
  expect_refused("sinks", [](Scene& s) { s.sinks.push_back({.region = {.shape = 1}}); });
  expect_refused("axis locks", [](Scene& s) { s.bodies[1].lock_position[1] = true; });
  expect_refused("axis locks", [](Scene& s) { s.bodies[1].lock_rotation[2] = true; });
  expect_refused("surface_velocity", [](Scene& s) { s.bodies[0].surface_velocity.x = 1; });
  expect_refused("rolling_resistance", [](Scene& s) { s.materials[0].rolling_resistance = 0.1; });
  expect_refused("spinning_resistance", [](Scene& s) { s.materials[0].spinning_resistance = 0.1; });
  expect_refused("cohesion", [](Scene& s) { s.materials[0].cohesion = 0.1; });
  expect_refused("penalty", [](Scene& s) { s.settings.contact_model = ContactModel::kLinear; });
}

}  // namespace
}  // namespace scree::reference
