#include "tests/physics/harness.h"

namespace scree::test {
namespace {

TEST_P(Physics, ASlideIsAsLongInEveryDirection) {
  for (const double degrees : {0.0, 20.0, 45.0, 200.0}) {
    const dvec3 way(std::cos(glm::radians(degrees)), std::sin(glm::radians(degrees)), 0);
    Scene scene = ground_scene({.friction = 0.25});
    const auto box = add(scene, Shape::box({0.5, 0.4, 0.3}), {.position = {0, 0, 0.3}, .velocity = vec(5.5 * way)},
                         {.friction = 0.25});
    const Motion end = after(scene, 160)[box];
    EXPECT_LT(distance(end.position, dvec3(0, 0, 0.3) + 5.5 * 5.5 / (2 * 0.25 * kG) * way), 0.03) << degrees;
    EXPECT_LT(length(end.velocity), 1e-3) << degrees;
  }
}

TEST_P(Physics, APairTakesTheGeometricMeanOfItsFrictions) {
  for (const auto& [of_ground, of_box] : {std::pair{0.9, 0.1}, {0.05, 0.8}, {0.0, 1.0}}) {
    Scene scene = ground_scene({.friction = of_ground});
    const auto box =
        add(scene, Shape::box({0.5, 0.5, 0.2}), {.position = {0, 0, 0.2}, .velocity = {5, 0, 0}}, {.friction = of_box});
    EXPECT_NEAR(after(scene, 60)[box].velocity.x, 5 - std::sqrt(of_ground * of_box) * kG, 0.01) << of_ground;
  }
}

// A friction of 0.7 holds up to 35 degrees.
TEST_P(Physics, ABoxJustBelowTheFrictionAngleDoesNotCreep) {
  Scene scene = slope_scene(33.5, {.friction = 0.7});
  const auto box = add(scene, Shape::box({0.5, 0.4, 0.3}), {.position = {0, 0, 0.3}}, {.friction = 0.7});
  World world = start(scene);
  world.step(60);
  const dvec3 settled = frame_of(world)[box].position;
  world.step(1800);
  EXPECT_LT(distance(frame_of(world)[box].position, settled), 5e-4);
}

TEST_P(Physics, ABoxJustAboveTheFrictionAngleSlides) {
  Scene scene = slope_scene(38, {.friction = 0.7});
  const auto box = add(scene, Shape::box({0.5, 0.4, 0.3}), {.position = {0, 0, 0.3}}, {.friction = 0.7});
  const std::vector<Motion> path = track(scene, box, 180);
  const double acceleration = scene.settings.gravity.x + 0.7 * scene.settings.gravity.z;
  EXPECT_NEAR((path[180].velocity.x - path[60].velocity.x) / (2 * acceleration), 1, 0.01);
}

TEST_P(Physics, RoundBodiesRollDownASlopeByTheirInertia) {
  struct Roller {
    Shape shape;
    std::optional<Vec3> inertia;
    double about_axis;  // in units of m·r²
  };
  // The capsule is a cylinder and a ball in the ratio 3 : 2. The last is a hollow ball.
  for (const Roller& roller : {Roller{Shape::sphere(0.3), {}, 0.4},
                               {Shape::cylinder(0.3, 0.4), {}, 0.5},
                               {Shape::capsule(0.3, 0.3), {}, 0.46},
                               {Shape::sphere(0.3), Vec3{0.06, 0.06, 0.06}, 2 / 3.0}}) {
    Scene scene = slope_scene(12);
    const auto id =
        add(scene, roller.shape,
            {.position = {0, 0, 0.3}, .orientation = turn({1, 0, 0}, kPi / 2), .mass = 1.0, .inertia = roller.inertia});
    const Motion end = after(scene, 180)[id];
    EXPECT_NEAR(end.velocity.x / (3 * scene.settings.gravity.x / (1 + roller.about_axis)), 1, 0.01)
        << roller.about_axis;
    EXPECT_NEAR(end.spin.y * 0.3 / end.velocity.x, 1, 0.01) << roller.about_axis;
  }
}

TEST_P(Physics, ASkiddingBallEndsRollingAtFiveSeventhsOfItsSpeed) {
  Scene scene = ground_scene();
  const auto ball = add(scene, Shape::sphere(0.2), {.position = {0, 0, 0.2}, .velocity = {0, 7, 0}});
  EXPECT_LT(distance(after(scene, 90)[ball].velocity, {0, 5, 0}), 0.01);
}

TEST_P(Physics, AMovingPlatformDragsItsLoadUpToSpeed) {
  Scene scene = empty_scene();
  add(scene, Shape::box({4, 4, 0.2}),
      {.type = BodyType::kKinematic, .position = {0, 0, -0.2}, .velocity = {0, -1.5, 0}});
  add(scene, Shape::box({0.3, 0.3, 0.2}), {.position = {0, 0, 0.2}});
  const Frame end = after(scene, 120);
  EXPECT_LT(distance(end[1].velocity, {0, -1.5, 0}), 5e-3);
  EXPECT_NEAR(end[1].position.y - end[0].position.y, 1.5 * 1.5 / (2 * 0.5 * kG), 0.005);
}

TEST_P(Physics, ATurntableCarriesANearLoadAndThrowsAFarOne) {
  Scene scene = empty_scene();
  add(scene, Shape::cylinder(6, 0.2),
      {.type = BodyType::kKinematic, .position = {0, 0, -0.2}, .angular_velocity = {0, 0, 1.2}});
  // Friction holds out to μ·g/ω² = 3.4 m.
  for (const double x : {1.5, -4.0}) {
    add(scene, Shape::box({0.2, 0.2, 0.1}),
        {.position = {x, 0, 0.1}, .velocity = {0, 1.2 * x, 0}, .angular_velocity = {0, 0, 1.2}});
  }
  const Frame end = after(scene, 120);
  // Frozen lever arms send the load along the tangent in each step: outward by r·ω²·dt·t/2, or 36 mm. Friction then
  // needs time to turn it, and it slips by (r·ω²)²·dt·t/(2·μ·g), or 16 mm more.
  EXPECT_LT(distance(end[1].position, {1.5 * std::cos(2.4), 1.5 * std::sin(2.4), 0.1}), 0.06);
  EXPECT_NEAR(end[1].spin.z, 1.2, 0.01);
  EXPECT_GT(length(end[2].position), 5);
}

// A capsule on a smooth floor is a top: the floor's force, m·g, acts on its axis at the half height from its centre.
TEST_P(Physics, ATopPrecessesSteadily) {
  const double lean = 0.4;
  const double arm = 0.2;
  const double across = 0.05;
  const double along = 0.08;
  const double spin = 40;
  // The slow root of across·cos(lean)·rate² - along·spin·rate + m·g·arm = 0.
  const double inertia = across * std::cos(lean);
  const double rate = (along * spin - std::sqrt(std::pow(along * spin, 2) - 4 * inertia * kG * arm)) / (2 * inertia);
  const auto axis_at = [&](double t) {
    return dvec3(std::sin(lean) * std::cos(rate * t), std::sin(lean) * std::sin(rate * t), std::cos(lean));
  };
  Scene scene = ground_scene({.friction = 0});
  const auto top = add(scene, Shape::capsule(0.1, arm),
                       {.position = {0, 0, 0.1 + arm * std::cos(lean)},
                        .orientation = turn({0, 1, 0}, lean),
                        .angular_velocity = vec(dvec3(0, 0, rate) + (spin - rate * std::cos(lean)) * axis_at(0)),
                        .mass = 1.0,
                        .inertia = Vec3{across, across, along}});
  const std::vector<Motion> path = track(scene, top, 240);
  for (std::size_t i = 0; i < path.size(); ++i) {
    ASSERT_LT(distance(path[i].orientation * dvec3(0, 0, 1), axis_at(static_cast<double>(i) / 60)), 0.03) << i;
  }
}

}  // namespace
}  // namespace scree::test
