#include "tests/physics/harness.h"

// Short runs against the reference, which follows the same scheme in double precision. Where the two must find the
// same contact points, only rounding parts them. Where a manifold leaves a choice of points, two
// passes a substep leave different residuals, and the bounds are a small share of the motion instead.
namespace scree::test {
namespace {

struct Bounds {
  double position = 0;  // m, and rad for the orientation
  double velocity = 0;  // m/s, and rad/s for the spin
};

// Rounding of 1e-7 m, over a substep of about 1e-3 s, is 1e-4 m/s. The bounds leave room for that to add up.
constexpr Bounds kRounding{.position = 5e-4, .velocity = 2e-3};
// About 1% of the sizes and speeds in these scenes.
constexpr Bounds kResiduals{.position = 0.01, .velocity = 0.04};

void expect_close(const Frame& found, const Frame& expected, const Bounds& bounds) {
  for (std::size_t i = 0; i < found.size(); ++i) {
    EXPECT_LT(distance(found[i].position, expected[i].position), bounds.position) << "body " << i;
    EXPECT_LT(angle_between(found[i].orientation, expected[i].orientation), bounds.position) << "body " << i;
    EXPECT_LT(distance(found[i].velocity, expected[i].velocity), bounds.velocity) << "body " << i;
    EXPECT_LT(distance(found[i].spin, expected[i].spin), bounds.velocity) << "body " << i;
  }
}

void expect_agreement(const Scene& scene, std::uint64_t steps, const Bounds& bounds) {
  expect_close(Agreement::after(scene, steps), Agreement::after(scene, steps, Backend::kReference), bounds);
}

void expect_tracking(const Scene& scene, std::uint64_t steps, const Bounds& bounds) {
  expect_close(Agreement::after(scene, steps), colliding_in_every_substep(scene, steps), bounds);
}

TEST_P(Agreement, EveryShapeTumblesInDampedFlight) {
  Random random(1);
  Scene scene = empty_scene();
  scene.settings.linear_damping = 0.3;
  scene.settings.angular_damping = 0.2;
  for (const ShapeType type : kConvexTypes) {
    add(scene, random.shape(type),
        {.position = {8.0 * static_cast<int>(type) - 16, 0, 0},
         .orientation = quat(random.rotation()),
         .velocity = vec(random.in_cube(-1, 1)),
         .angular_velocity = vec(random.in_cube(-5, 5))});
  }
  expect_agreement(scene, 60, kRounding);
}

TEST_P(Agreement, ASpinningBallBouncesAlongTheGround) {
  Scene scene = ground_scene({.friction = 0.2, .restitution = 0.6});
  add(scene, Shape::sphere(0.5), {.position = {0, 0, 1.3}, .velocity = {2, 0, 0}, .angular_velocity = {5, -3, 1}});
  expect_agreement(scene, 70, kRounding);
}

void expect_impacts_agree(double dt, const Bounds& bounds) {
  Random random(2);
  const auto most_steps = static_cast<std::uint64_t>(1 / dt);
  for (const ShapeType first : kConvexTypes) {
    for (const ShapeType second : kConvexTypes) {
      SCOPED_TRACE(testing::Message() << type_name(first) << " and " << type_name(second));
      Scene scene = empty_scene({});
      scene.settings.dt = dt;
      add(scene, random.shape(first, 0.5, 0.7), {.orientation = quat(random.rotation())}, {.restitution = 0.5});
      add(scene, random.shape(second, 0.5, 0.7),
          {.position = {3, 0.2, 0.1}, .orientation = quat(random.rotation()), .velocity = {-3, 0, 0}});
      World reference = Agreement::start(scene, Backend::kReference);
      while (reference.steps_done() < most_steps && length(frame_of(reference)[0].velocity) == 0) reference.step();
      ASSERT_LT(reference.steps_done(), most_steps);
      // From just before the impact to just after it, so that neither a long approach nor a second impact adds error.
      scene.bodies[1].position.x -= 3 * dt * (static_cast<double>(reference.steps_done()) - 3);
      expect_agreement(scene, 4, bounds);
    }
  }
}

// In so short a step only the deepest point is struck, and that is the same for both.
TEST_P(Agreement, EveryShapeStrikesEveryShapeAtOnePoint) { expect_impacts_agree(1e-3, kRounding); }

// Here the bodies turn by up to 0.06 rad in the step of the impact, which brings in neighbouring points, and those are
// a choice. The bounds are 3% of a body's size and of the spin that it takes.
TEST_P(Agreement, EveryShapeStrikesEveryShapeInALongStep) {
  expect_impacts_agree(1.0 / 60, {.position = 0.015, .velocity = 0.12});
}

TEST_P(Agreement, ABoxSlidesAndTurns) {
  Scene scene = slope_scene(10, {.friction = 0.2});
  add(scene, Shape::box({0.6, 0.4, 0.2}),
      {.position = {0, 0, 0.2}, .velocity = {1, 3, 0}, .angular_velocity = {0, 0, 3}});
  expect_tracking(scene, 45, kResiduals);
}

TEST_P(Agreement, ABoxTopplesOverItsEdge) {
  Scene scene = ground_scene({.friction = 1});
  const double lean = 0.5;
  add(scene, Shape::box({0.3, 0.5, 1}),
      {.position = {0, 0, std::cos(lean) + 0.3 * std::sin(lean)}, .orientation = turn({0, 1, 0}, lean)});
  expect_tracking(scene, 45, kResiduals);
  expect_tracking(scene, 180, kResiduals);
}

TEST_P(Agreement, ASmallStackSinksAlike) {
  Scene scene = ground_scene();
  for (int i = 0; i < 4; ++i) {
    add(scene, i % 2 == 0 ? cube(0.5) : box_hull({0.45, 0.45, 0.5}), {.position = {0.02 * i, 0, 0.5 + i}});
  }
  expect_agreement(scene, 120, kRounding);
}

TEST_P(Agreement, StartingOverlapClearsAtTheSameRate) {
  Scene scene = empty_scene({});
  add(scene, Shape::sphere(0.5));
  add(scene, Shape::sphere(0.3), {.position = {0.1, 0.2, 0}});
  expect_agreement(scene, 12, kRounding);
}

}  // namespace
}  // namespace scree::test
