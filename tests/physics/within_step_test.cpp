// What a step must not miss, and what rounding and sleep must not stop.
#include <algorithm>
#include <cmath>

#include "tests/physics/harness.h"

namespace scree::test {
namespace {

const Material kSlippery{.friction = 0};

TEST_P(Kernels, ALoadKeepsItsRadiusOnATurntable) {
  for (const Shape& deck : {Shape::cylinder(0.4, 0.05), terrain(0.4, 4)}) {
    Scene scene = empty_scene();
    add(scene, deck,
        {.type = BodyType::kKinematic, .position = {0, 0, -deck.half_height}, .angular_velocity = {0, 0, 3.5}});
    add(scene, cube(0.02),
        {.position = {0.1, 0.01, 0.02}, .velocity = {-0.035, 0.35, 0}, .angular_velocity = {0, 0, 3.5}});
    const dvec3 end = after(scene, 300)[1].position;
    EXPECT_NEAR(std::hypot(end.x, end.y), std::hypot(0.1, 0.01), 2e-4);
  }
}

TEST_P(Kernels, ALoadKeepsItsRadiusOnAHingedTurntable) {
  for (const double mass : {1.0, 50.0}) {
    Scene scene = empty_scene();
    add(scene, Shape::cylinder(1, 0.05), {.angular_velocity = {0, 0, 3}, .mass = mass});
    add(scene, cube(0.05),
        {.position = {0.3, 0, 0.1}, .velocity = {0, 0.9, 0}, .angular_velocity = {0, 0, 3}, .mass = 1});
    scene.add(
        Joint{.type = JointType::kHinge, .a = 0, .axis = Vec3{0, 0, 1}, .settings = {.motor = Motor{.velocity = 3}}});
    const dvec3 place = after(scene, 600)[1].position;
    EXPECT_NEAR(std::hypot(place.x, place.y), 0.3, 3e-3) << mass;
  }
}

TEST_P(Kernels, ATopOnASlipperyFloorKeepsItsEnergy) {
  for (const Shape& floor : {Shape::plane({0, 0, 1}), terrain(1, 3)}) {
    Scene scene = empty_scene();
    add(scene, floor, {.type = BodyType::kStatic}, kSlippery);
    const Shape top =
        Shape::compound({{scene.add(Shape::cylinder(0.05, 0.004))}, {scene.add(Shape::capsule(0.005, 0.04))}});
    add(scene, top,
        {.position = {0, 0, 0.005 + 0.04 * std::cos(0.3)},
         .orientation = turn({0, 1, 0}, 0.3),
         .angular_velocity = {80 * std::sin(0.3), 0, 80 * std::cos(0.3)}});
    World world = start(scene);
    const double energy = total_energy(world);
    world.step(120);
    EXPECT_NEAR(total_energy(world) / energy, 1, 2e-3);
  }
}

TEST_P(Kernels, ABatAndItsBallArriveOnTime) {
  Scene scene = empty_scene({});
  add(scene, Shape::sphere(0.05), {.position = {0, 0.4, 0}, .velocity = {0, 0, 5}, .mass = 1});
  add(scene, Shape::box({0.5, 0.02, 0.02}), {.velocity = {0, 0, 5}, .angular_velocity = {0, 0, 60}, .mass = 1});
  const Frame end = after(scene, 60);
  EXPECT_GT(std::abs(end[0].velocity.x), 5);
  EXPECT_LT(distance((end[0].position + end[1].position) / 2.0, dvec3(0, 0.2, 5)), 1e-4);
}

enum class Tiles : std::uint8_t { kStatic, kLoose, kParts, kMeshes };

Scene tiled_floor(Tiles tiles) {
  Scene scene = empty_scene();
  Shape parts = Shape::compound({});
  for (int i = 0; i < 6; ++i) {
    const Vec3 place{1.0 * i, 0, tiles == Tiles::kMeshes ? 0 : -0.5};
    if (tiles == Tiles::kParts) {
      parts.parts.push_back({scene.add(cube(0.5)), place});
    } else {
      add(scene, tiles == Tiles::kMeshes ? terrain(0.5, 1) : cube(0.5),
          {.type = tiles == Tiles::kLoose ? BodyType::kDynamic : BodyType::kStatic, .position = place}, kSlippery);
    }
  }
  if (tiles == Tiles::kParts) add(scene, parts, {.type = BodyType::kStatic}, kSlippery);
  if (tiles == Tiles::kLoose) add(scene, Shape::plane({0, 0, 1}), {.type = BodyType::kStatic, .position = {0, 0, -1}});
  return scene;
}

TEST_P(Kernels, AThinPaddleThrowsAPartFromItsTip) {
  for (const Shape& part : {cube(0.006), Shape::cylinder(0.006, 0.006)}) {
    for (const double spin : {8, 12, 16, 20}) {
      Scene scene = ground_scene({.friction = 0});
      add(scene, Shape::box({0.3, 0.001, 0.02}),
          {.type = BodyType::kKinematic, .position = {0, 0, 0.01}, .angular_velocity = {0, 0, spin}});
      add(scene, part, {.position = {0.1 * std::cos(0.5), 0.1 * std::sin(0.5), 0.006}}, {.friction = 0});
      EXPECT_NEAR(length(after(scene, 30)[2].velocity) / spin, std::sqrt(2 * 0.3 * 0.3 - 0.1 * 0.1), 0.01) << spin;
    }
  }
}

TEST_P(Kernels, NothingTripsOnLevelTiles) {
  for (const Tiles tiles : {Tiles::kStatic, Tiles::kLoose, Tiles::kParts, Tiles::kMeshes}) {
    for (const Shape& shape : {cube(0.2), box_hull({0.2, 0.2, 0.2}), Shape::sphere(0.2), Shape::cylinder(0.2, 0.2)}) {
      for (const double speed : {1, 6}) {
        Scene scene = tiled_floor(tiles);
        const std::uint32_t slider = add(scene, shape, {.position = {0, 0, 0.2}, .velocity = {speed, 0, 0}});
        const Motion end = after(scene, static_cast<std::uint64_t>(150 / speed))[slider];
        EXPECT_LT(distance(end.velocity, dvec3(speed, 0, 0)), 0.01 * speed)
            << static_cast<int>(tiles) << " " << type_name(shape.type) << " " << speed;
      }
    }
  }
}

TEST_P(Kernels, AStepOfAMillimetreIsNoSeam) {
  Scene scene = empty_scene();
  for (const double i : {0, 1})
    add(scene, cube(0.5), {.type = BodyType::kStatic, .position = {i, 0, 1e-3 * i - 0.5}}, kSlippery);
  add(scene, cube(0.2), {.position = {0.2, 0, 0.2}, .velocity = {0.3, 0, 0}});
  EXPECT_LT(after(scene, 120)[2].position.x, 0.31);
}

TEST_P(Kernels, ASlowBodyMovesFarFromTheOrigin) {
  for (const ContactModel model : {ContactModel::kImpulse, ContactModel::kHertz}) {
    Scene scene = empty_scene({});
    scene.settings.contact_model = model;
    scene.settings.dt = 1e-4;
    add(scene, cube(0.01), {.type = BodyType::kKinematic, .position = {100, 0, 0}, .velocity = {1e-3, 0, 0}});
    add(scene, Shape::sphere(0.01), {.position = {100, 1, 0}, .velocity = {1e-3, 0, 0}});
    for (const Motion& body : after(scene, 5000)) EXPECT_NEAR(body.position.x, 100.0005, 1e-5);
  }
}

TEST_P(Kernels, APenaltyBodyKeepsWhatRoundingDropsOfItsFallAndItsTurn) {
  Scene scene = empty_scene();
  scene.settings.contact_model = ContactModel::kHertz;
  scene.settings.dt = 2e-7;
  add(scene, Shape::sphere(1e-3),
      {.orientation = turn({0, 0, 1}, 1), .velocity = {0, 0, -50}, .angular_velocity = {0, 0, 0.1}});
  const Motion end = after(scene, 5000)[0];
  EXPECT_NEAR(end.velocity.z, -50 - kG * 1e-3, 1e-5);
  EXPECT_NEAR(angle_between(end.orientation, angleAxis(1.0, dvec3(0, 0, 1))), 1e-4, 1e-6);
}

TEST_P(Kernels, BeadsStackAlikeAKilometreOut) {
  const auto top_of = [](double x) {
    Scene scene = ground_scene();
    for (int i = 0; i < 3; ++i) add(scene, cube(1e-3), {.position = {x + 9e-4 * (i % 2), 0, 1.1e-3 * (1 + 2 * i)}});
    return after(scene, 30).back();
  };
  EXPECT_NEAR(top_of(1000).position.z, top_of(0).position.z, 1e-6);
  EXPECT_LT(angle_between(top_of(1000).orientation, top_of(0).orientation), 1e-3);
}

TEST_P(Kernels, SleepSparesASlowPendulumAndABallAmongRestingBoxes) {
  Scene pendulum = empty_scene();
  pendulum.settings.sleep = true;
  pendulum.joints.push_back({.type = JointType::kBall,
                             .a = add(pendulum, Shape::sphere(0.5), {.position = {0.02, 0, -10}}),
                             .anchor = Vec3{}});
  const std::vector<Motion> swing = track(pendulum, 0, 760);
  EXPECT_NEAR(swing[570].position.x, -0.02, 1e-3);
  EXPECT_NEAR(swing[760].position.x, 0.02, 1e-3);

  Scene deck = ground_scene();
  deck.settings.sleep = true;
  add(deck, Shape::box({8, 4, 0.2}), {.position = {0, 0, 0.2}});
  const std::uint32_t ball = add(deck, Shape::sphere(0.5),
                                 {.position = {0, -3, 0.9}, .velocity = {0.1, 0, 0}, .angular_velocity = {0, 0.2, 0}});
  deck.fills.push_back({.body = {.position = {-6, -1, 0.9}},
                        .shapes = {deck.add(cube(0.5))},
                        .count = {10, 4, 1},
                        .spacing = {1.2, 1.2, 1.2}});
  EXPECT_NEAR(after(deck, 300)[ball].position.x, 0.5, 0.01);
}

// The gate is 2 cm thick. Behind it, a wall may send the balls back within the step.
TEST_P(Kernels, SensorsAndSinksSeeWhatCrossesThemInAStep) {
  for (const bool has_wall : {false, true}) {
    Scene scene = empty_scene({});
    for (int i = 0; i < 10; ++i)
      add(scene, Shape::sphere(0.02), {.position = {-1 - 0.05 * i, 0.1 * i, 0}, .velocity = {30, 0, 0}});
    if (has_wall)
      add(scene, Shape::plane({-1, 0, 0}), {.type = BodyType::kStatic, .position = {0.06, 0, 0}}, {.restitution = 1});
    const std::uint32_t gate = scene.add(Shape::box({0.01, 2, 2}));
    Scene sensed = scene;
    sensed.sensors.push_back({.shape = gate});
    World world = start(sensed);
    world.step(8);
    EXPECT_EQ(std::ranges::count(world.events().sensors, SensorChange::kEnter, &SensorEvent::change), 10);
    EXPECT_EQ(std::ranges::count(world.events().sensors, SensorChange::kExit, &SensorEvent::change), 10);
    scene.sinks.push_back({.region = {gate}});
    EXPECT_EQ(after(scene, 8).size(), has_wall ? 1 : 0);
  }
}

TEST_P(Kernels, GrainsThatFlyTogetherMakeNoPairsUntilTheyAreStruck) {
  Scene scene = ground_scene();
  scene.fills.push_back({.body = {.position = {0, 0, 1}, .velocity = {5, 5, -10}},
                         .shapes = {scene.add(Shape::sphere(5e-3))},
                         .count = {5, 5, 5},
                         .spacing = {0.02, 0.02, 0.02}});
  World world = start(scene);
  world.step(3);
  EXPECT_TRUE(world.contacts().empty());
  world.step(6);
  for (const ContactPoint& contact : world.contacts()) ASSERT_GT(contact.separation, -3e-3);
  for (const Motion& grain : frame_of(world)) ASSERT_GE(grain.position.z, 0);
}

}  // namespace
}  // namespace scree::test
