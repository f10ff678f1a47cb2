#include <string>

#include "tests/physics/harness.h"

namespace scree::test {
namespace {

// A shape in a pose that reaches 0.25 above and below its origin.
struct Piece {
  std::string name;
  Shape shape;
  Quat orientation{};
  bool flat = true;  // above and below
};

std::vector<Piece> pieces() {
  const Quat lying = turn({0, 1, 0}, kPi / 2);
  return {{"box", Shape::box({0.4, 0.35, 0.25}), turn({0, 0, 1}, 0.3)},
          {"hull", box_hull({0.35, 0.4, 0.25})},
          {"standing cylinder", Shape::cylinder(0.4, 0.25)},
          {"sphere", Shape::sphere(0.25), {}, false},
          {"lying capsule", Shape::capsule(0.25, 0.3), lying, false},
          {"lying cylinder", Shape::cylinder(0.25, 0.3), lying, false}};
}

Body placed(const Piece& piece, const dvec3& position, BodyType type = BodyType::kDynamic) {
  return {.type = type, .position = vec(position), .orientation = piece.orientation};
}

TEST_P(Physics, EveryShapeComesToRestOnEveryFloor) {
  for (const Shape& floor :
       {Shape::plane({0, 0, 1}), Shape::box({9, 9, 1}), box_hull({9, 9, 1}), Shape::cylinder(9, 1)}) {
    for (const Piece& piece : pieces()) {
      SCOPED_TRACE(piece.name + " on " + type_name(floor.type));
      Scene scene = empty_scene();
      add(scene, floor, {.type = BodyType::kStatic, .position = {0, 0, floor.type == ShapeType::kPlane ? 0.0 : -1.0}});
      add(scene, piece.shape, placed(piece, {3, -1.3, 0.6}));
      const Motion end = after(scene, 180)[1];
      EXPECT_LT(distance(end.position, {3, -1.3, 0.25}), 5e-3);
      EXPECT_LT(length(end.velocity), 2e-3);
    }
  }
}

TEST_P(Physics, EveryShapeRestsOnEveryFlatToppedBody) {
  for (const Piece& below : pieces()) {
    if (!below.flat) continue;
    for (const Piece& above : pieces()) {
      SCOPED_TRACE(above.name + " on " + below.name);
      Scene scene = ground_scene();
      add(scene, below.shape, placed(below, {0, 0, 0.25}));
      add(scene, above.shape, placed(above, {0.04, 0.02, 0.75}));
      const Frame end = after(scene, 120);
      // A round body rolls on the slight tilt that its own weight gives the soft contacts below.
      EXPECT_LT(distance(end[2].position, {0.04, 0.02, 0.75}), 5e-3);
      EXPECT_LT(fastest(end), 5e-3);
    }
  }
}

// Round bodies hold a load only in twos and fours: flat shapes bridge them, and round ones lie in the groove.
TEST_P(Physics, EveryShapeRestsOnRoundSupports) {
  for (const Piece& below : pieces()) {
    if (below.flat) continue;
    for (const Piece& above : pieces()) {
      SCOPED_TRACE(above.name + " on " + below.name);
      const bool on_balls = below.shape.type == ShapeType::kSphere;
      Scene scene = empty_scene();
      for (const double y : {-0.2, 0.2}) {
        for (const double x : on_balls ? std::vector{-0.2, 0.2} : std::vector{0.0}) {
          add(scene, below.shape, placed(below, {x, y, 0}, BodyType::kStatic));
        }
      }
      const bool in_pocket = on_balls && above.shape.type == ShapeType::kSphere;
      const double height = above.flat ? 0.5 : std::sqrt(0.5 * 0.5 - (in_pocket ? 2 : 1) * 0.2 * 0.2);
      const auto load = add(scene, above.shape, placed(above, {0, 0, height + 0.02}));
      const Motion end = after(scene, 120)[load];
      EXPECT_LT(distance(end.position, {0, 0, height}), 3e-3);
      EXPECT_LT(length(end.velocity), 2e-3);
    }
  }
}

TEST_P(Physics, AnOffCentreHullRestsOnItsOwnFace) {
  Scene scene = ground_scene();
  const auto hull = add(scene, box_hull({0.3, 0.3, 0.2}, {5, -1, 2}), {.position = {0, 0, -1.6}});
  const Motion end = after(scene, 90)[hull];
  EXPECT_LT(distance(end.position, {0, 0, -1.8}), 3e-3);
}

TEST_P(Physics, ABoxOnALedgeStaysOnlyIfItsCentreIsOverIt) {
  for (const double x : {0.95, 1.05}) {
    Scene scene = empty_scene();
    add(scene, cube(1), {.type = BodyType::kStatic, .position = {0, 0, -1}});
    add(scene, Shape::box({0.5, 0.3, 0.1}), {.position = {x, 0, 0.1}});
    EXPECT_EQ(after(scene, 120)[1].position.z > 0.095, x < 1);
  }
}

TEST_P(Physics, ASlabLandsDeadOnManyStuds) {
  Scene scene = empty_scene();
  const auto slab = add(scene, Shape::box({0.6, 0.6, 0.04}), {.position = {0, 0, 0.13}, .mass = 15.0});
  scene.fills.push_back({.body = {.type = BodyType::kStatic, .position = {-0.55, -0.55, 0}},
                         .shapes = {scene.add(Shape::sphere(0.03))},
                         .count = {12, 12, 1},
                         .spacing = {0.1, 0.1, 0.1}});
  const std::vector<Motion> path = track(scene, slab, 90);
  for (const Motion& now : path) ASSERT_LT(now.velocity.z, 0.1);
  EXPECT_NEAR(path.back().position.z, 0.07, 2e-3);
}

TEST_P(Physics, ATinyBoxRestsFarOutOnAHugeHull) {
  Scene scene = empty_scene();
  add(scene, box_hull({150, 150, 2}), {.type = BodyType::kStatic, .position = {0, 0, -2}});
  add(scene, cube(0.01), {.position = {-120, 110, 0.035}, .orientation = turn({0, 0, 1}, 0.5)});
  const Motion end = after(scene, 300)[1];
  EXPECT_NEAR(end.position.z, 0.01, 3e-4);
  EXPECT_LT(glm::degrees(angle_between(end.orientation, angleAxis(0.5, dvec3(0, 0, 1)))), 0.5);
}

TEST_P(Physics, ContactForcesCarryTheWeightAbove) {
  Scene scene = slope_scene(10);
  add(scene, Shape::box({0.6, 0.6, 0.2}), {.position = {0, 0, 0.2}, .mass = 30.0});
  add(scene, Shape::cylinder(0.4, 0.2), {.position = {0, 0, 0.6}, .mass = 20.0});
  add(scene, box_hull({0.2, 0.2, 0.1}), {.position = {0, 0, 0.9}, .mass = 5.0});
  World world = start(scene);
  world.step(180);
  std::array<dvec3, 3> forces{};
  for (const ContactPoint& point : world.contacts()) {
    ASSERT_EQ(point.b, point.a + 1);
    EXPECT_NEAR(point.normal.z, 1, 1e-4);
    EXPECT_NEAR(point.position.z, 0.4 * point.a, 3e-3);
    EXPECT_NEAR(point.separation, 0, 2e-3);
    forces.at(point.a) += from(point.force);
  }
  const std::array<double, 3> above{55, 25, 5};
  for (std::size_t i = 0; i < 3; ++i)
    EXPECT_LT(length(forces.at(i) / above.at(i) + from(scene.settings.gravity)), 0.005 * kG) << i;
}

}  // namespace
}  // namespace scree::test
