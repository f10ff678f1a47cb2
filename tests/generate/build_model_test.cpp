#include <gtest/gtest.h>

#include "host/model/model.h"
#include "tests/geometry/point_sets.h"

namespace scree::test {
namespace {

Scene scene_with(const Shape& shape, const Body& body = {}) {
  Scene scene;
  scene.add(shape);
  scene.add(body);
  return scene;
}

ModelBody brick(const Body& body) { return build_model(scene_with(Shape::box({1.5, 3, 4.5}), body)).bodies.at(0); }

TEST(BuildModel, EmptySceneGetsDefaults) {
  const Model model = build_model({});
  EXPECT_TRUE(model.bodies.empty());
  EXPECT_EQ(model.settings.substeps, 8);
  EXPECT_FALSE(model.settings.bounce_threshold);
  EXPECT_EQ(model.settings.max_pairs, 1U << 20U);
}

TEST(BuildModel, MassComesFromDensityOrIsGiven) {
  EXPECT_EQ(brick({}).mass, 162'000);
  EXPECT_EQ(brick({.mass = 4}).inertia, glm::dvec3(39, 30, 15));
  EXPECT_FALSE(brick({.mass = 4}).inertia_given);
  const ModelBody given = brick({.inertia = Vec3{1, 2, 3}});
  EXPECT_EQ(given.mass, 162'000);
  EXPECT_EQ(given.inertia, glm::dvec3(1, 2, 3));
  EXPECT_TRUE(given.inertia_given);
  EXPECT_EQ(brick({.type = BodyType::kStatic, .mass = 4}).mass, 0);
  EXPECT_EQ(brick({.type = BodyType::kKinematic, .inertia = Vec3{1, 2, 3}}).inertia, glm::dvec3(1, 2, 3))
      << "for when it is made dynamic";
}

TEST(BuildModel, DefaultMaterialComesLast) {
  Scene scene = scene_with(Shape::box({1, 1, 1}));
  scene.add(Body{.name = "light", .material = scene.add(Material{.density = 2})});
  const Model model = build_model(scene);
  EXPECT_EQ(model.bodies[0].material, 1);
  EXPECT_EQ(model.materials.at(1).friction, 0.5);
  EXPECT_EQ(model.bodies[1].mass, 16);
  EXPECT_EQ(model.names, (std::vector<std::string>{"", "light"}));
}

TEST(BuildModel, CentreOfMassFollowsThePose) {
  const Shape hull = Shape::hull(moved(box_surface({1, 1, 1}), {1, 0, 0, 0}, {5, 0, 0}));
  const ModelBody body = build_model(scene_with(hull, {.position = {1, 2, 3}, .orientation = {0, 0, 7, 7}})).bodies[0];
  EXPECT_LT(glm::distance(body.centre, {1, 7, 3}), 1e-14);
  EXPECT_DOUBLE_EQ(body.orientation.z, std::sqrt(0.5));
}

TEST(BuildModel, BodyDampingOverridesTheScenes) {
  Scene scene = scene_with(Shape::sphere(1), {.linear_damping = 0});
  scene.settings.linear_damping = 2;
  scene.settings.angular_damping = 3;
  scene.add(Body{.type = BodyType::kKinematic});
  const Model model = build_model(scene);
  EXPECT_EQ(model.bodies[0].linear_damping, 0);
  EXPECT_EQ(model.bodies[0].angular_damping, 3);
  EXPECT_EQ(model.bodies[1].linear_damping, 2) << "for when it is made dynamic";
}

TEST(BuildModel, SubstepsFollowTheSmallestDynamicBody) {
  const auto substeps = [](const Scene& scene) { return build_model(scene).settings.substeps; };
  EXPECT_EQ(substeps(scene_with(Shape::sphere(0.5))), 8);
  EXPECT_EQ(substeps(scene_with(Shape::sphere(0.005))), 32);
  EXPECT_EQ(substeps(scene_with(Shape::sphere(1e-5))), 64);
  Scene scene = scene_with(Shape::sphere(0.005), {.type = BodyType::kStatic});
  EXPECT_EQ(substeps(scene), 8);
  scene.fills.push_back({.shapes = {0}});
  EXPECT_EQ(substeps(scene), 32);
}

TEST(BuildModel, ABulletDoesNotRaiseThePilesSubsteps) {
  Scene scene = scene_with(Shape::sphere(0.005), {.position = {-9, 0, 0}});
  scene.fills.push_back({.shapes = {scene.add(Shape::sphere(0.5))}, .count = {10, 10, 10}});
  EXPECT_EQ(build_model(scene).settings.substeps, 8);
  scene.add(scene.bodies.front());
  EXPECT_EQ(build_model(scene).settings.substeps, 32);
}

TEST(BuildModel, GivenSolverSettingsAreKept) {
  Scene scene = scene_with(Shape::sphere(1));
  EXPECT_EQ(build_model(scene).settings.max_pairs, (1U << 20U) + 128);
  scene.settings = {.substeps = 1, .bounce_threshold = 0, .max_pairs = 5};
  const ModelSettings settings = build_model(scene).settings;
  EXPECT_EQ(settings.substeps, 1);
  EXPECT_EQ(settings.bounce_threshold, 0);
  EXPECT_EQ(settings.max_pairs, 5);
}

}  // namespace
}  // namespace scree::test
