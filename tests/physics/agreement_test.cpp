#include "tests/physics/harness.h"

// Short runs against the reference, which follows the same scheme in double precision. Where the two must find the
// same contact points, only rounding parts them. Where a manifold leaves a choice of points or of their order, two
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

TEST_P(Agreement, EveryShapeStrikesEveryShape) {
  Random random(2);
  for (const ShapeType first : kConvexTypes) {
    for (const ShapeType second : kConvexTypes) {
      SCOPED_TRACE(testing::Message() << type_name(first) << " and " << type_name(second));
      Scene scene = empty_scene({});
      add(scene, random.shape(first, 0.5, 0.7), {.orientation = quat(random.rotation())}, {.restitution = 0.5});
      add(scene, random.shape(second, 0.5, 0.7),
          {.position = {3, 0.2, 0.1}, .orientation = quat(random.rotation()), .velocity = {-3, 0, 0}});
      // The comparison is made just after the first impact, before a second can magnify the difference.
      World reference = start(scene, Backend::kReference);
      while (reference.steps_done() < 60 && length(frame_of(reference)[0].velocity) == 0) reference.step();
      ASSERT_LT(reference.steps_done(), 60U);
      expect_agreement(scene, reference.steps_done() + 1, kResiduals);
    }
  }
}

TEST_P(Agreement, ABoxSlidesAndTurns) {
  Scene scene = slope_scene(10, {.friction = 0.2});
  add(scene, Shape::box({0.6, 0.4, 0.2}),
      {.position = {0, 0, 0.2}, .velocity = {1, 3, 0}, .angular_velocity = {0, 0, 3}});
  expect_agreement(scene, 45, kResiduals);
}

TEST_P(Agreement, ABoxTopplesOverItsEdge) {
  Scene scene = ground_scene({.friction = 1});
  const double lean = 0.5;
  add(scene, Shape::box({0.3, 0.5, 1}),
      {.position = {0, 0, std::cos(lean) + 0.3 * std::sin(lean)}, .orientation = turn({0, 1, 0}, lean)});
  expect_agreement(scene, 45, kResiduals);
  expect_agreement(scene, 180, kResiduals);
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
