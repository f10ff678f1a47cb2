#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "scree/frames.h"
#include "tests/io/frames/file_testing.h"

namespace scree::file_testing {
namespace {

using nlohmann::json;

json manifest_of(const Scene& scene, double frame_rate = 0) {
  const Folder folder;
  Recorder(scene, {.substeps = 12}, {.dump = folder.path(), .frame_rate = frame_rate}).flush();
  return json::parse(folder.read("manifest.json"));
}

TEST(Manifest, HoldsTheFormatTheRateAndTheSettings) {
  Scene scene;
  scene.settings = {.dt = 0.01,
                    .steps = 70,
                    .gravity = {0, -2, 0},
                    .sleep_speed = 0.5,
                    .contact_model = ContactModel::kHertz,
                    .integrator = Integrator::kRk4,
                    .wind = {1, 0, 0},
                    .drag = 2};
  const json manifest = manifest_of(scene, 25);
  EXPECT_EQ(manifest["format"], "scree-frames");
  EXPECT_EQ(manifest["version"], 1);
  EXPECT_EQ(manifest["frame_rate"], 25);
  EXPECT_EQ(manifest["settings"], json::parse(R"({"dt": 0.01, "steps": 70, "gravity": [0, -2, 0], "sleep": true,
      "substeps": 12, "linear_damping": 0, "angular_damping": 0, "sleep_speed": 0.5, "continuous": true,
      "contact_model": "hertz", "integrator": "rk4", "wind": [1, 0, 0], "drag": 2, "quadratic_drag": 0})"));
  EXPECT_EQ(manifest_of(scene)["frame_rate"], 100);
}

TEST(Manifest, HoldsEveryShapesGeometry) {
  Scene scene;
  scene.shapes = {Shape::sphere(1),
                  Shape::capsule(1, 2),
                  Shape::box({1, 2, 3}),
                  Shape::cylinder(3, 4),
                  Shape::plane({0, 5, 0}),
                  Shape::mesh({{0.1, 0, -1e-7}, {1e6, 0, 0}, {0, 1.5, 0}}, {{0, 1, 2}, {2, 1, 0}}),
                  Shape::heightfield({{0, 1, 2}, {3, 4, 5.5}}, {0.5, 2}),
                  Shape::compound({{.shape = 2, .position = {1, 0, 0}, .orientation = {0, 0, 3, 0}}})};
  scene.shapes[0].name = "ball";
  EXPECT_EQ(manifest_of(scene)["shapes"], json::parse(R"([
      {"name": "ball", "type": "sphere", "radius": 1},
      {"name": "", "type": "capsule", "radius": 1, "half_height": 2},
      {"name": "", "type": "box", "half_extents": [1, 2, 3]},
      {"name": "", "type": "cylinder", "radius": 3, "half_height": 4},
      {"name": "", "type": "plane", "normal": [0, 1, 0]},
      {"name": "", "type": "mesh", "vertices": [[0.1, 0, -1e-7], [1e6, 0, 0], [0, 1.5, 0]],
       "triangles": [[0, 1, 2], [2, 1, 0]]},
      {"name": "", "type": "heightfield", "heights": [[0, 1, 2], [3, 4, 5.5]], "spacing": [0.5, 2]},
      {"name": "", "type": "compound", "parts": [{"shape": 2, "position": [1, 0, 0], "orientation": [0, 0, 1, 0]}]}])"));
}

TEST(Manifest, HoldsAHullAsFacesInTheShapesOwnFrame) {
  Scene scene;
  scene.add(Shape::hull({{5, 0, 0}, {7, 0, 0}, {7, 2, 0}, {5, 2, 0}, {6, 1, 3}, {6, 1, 1}}));
  const json hull = manifest_of(scene)["shapes"][0];
  using Point = std::array<double, 3>;
  EXPECT_THAT(
      hull["vertices"].get<std::vector<Point>>(),
      testing::UnorderedElementsAre(Point{5, 0, 0}, Point{7, 0, 0}, Point{7, 2, 0}, Point{5, 2, 0}, Point{6, 1, 3}));
  std::vector<std::size_t> corners;
  for (const json& face : hull["faces"]) corners.push_back(face.size());
  EXPECT_THAT(corners, testing::UnorderedElementsAre(3, 3, 3, 3, 4));
}

TEST(Manifest, GivesEachBodysTypeMaterialAndName) {
  Scene scene;
  const std::uint32_t rock =
      scene.add(Material{.name = "rock", .density = 2600, .rolling_resistance = 0.1, .cohesion = 3, .damping = 50});
  scene.add(Body{.type = BodyType::kStatic});
  scene.add(Body{.name = "=\"<a>\",\n\\ \xFF", .type = BodyType::kKinematic});
  scene.add(Body{});
  scene.add(Body{.material = rock});
  scene.fills.push_back({.body = {.material = rock}, .count = {2, 3, 4}});
  scene.fills.push_back({.body = {.type = BodyType::kStatic}, .count = {0, 1, 1}});
  scene.fills.push_back({.body = {.name = "not read"}, .count = {5, 1, 1}});
  scene.fills.push_back({.type = FillType::kVolume, .body = {.type = BodyType::kParticle}, .bodies = 7});
  scene.emitters = {{.body = {.type = BodyType::kParticle}, .count = 4}, {}, {.count = 9}};
  const json manifest = manifest_of(scene);
  EXPECT_EQ(manifest["materials"], json::parse(R"([
      {"name": "rock", "density": 2600, "friction": 0.5, "restitution": 0, "rolling_resistance": 0.1,
       "spinning_resistance": 0, "cohesion": 3, "stiffness": 1e5, "youngs_modulus": 1e7, "poisson_ratio": 0.3,
       "damping": 50, "color": [0.8, 0.45, 0.28]},
      {"name": "", "density": 1000, "friction": 0.5, "restitution": 0, "rolling_resistance": 0,
       "spinning_resistance": 0, "cohesion": 0, "stiffness": 1e5, "youngs_modulus": 1e7, "poisson_ratio": 0.3,
       "color": [0.82, 0.7, 0.52]}])"));
  EXPECT_EQ(manifest["bodies"], json::parse(R"([
      {"first_id": 0, "count": 1, "type": "static", "material": 1, "name": ""},
      {"first_id": 1, "count": 1, "type": "kinematic", "material": 1, "name": "=\"<a>\",\n\\ \ufffd"},
      {"first_id": 2, "count": 1, "type": "dynamic", "material": 1, "name": ""},
      {"first_id": 3, "count": 25, "type": "dynamic", "material": 0, "name": ""},
      {"first_id": 28, "count": 5, "type": "dynamic", "material": 1, "name": ""},
      {"first_id": 33, "count": 7, "type": "particle", "material": 1, "name": ""},
      {"first_id": 40, "count": 4, "type": "particle", "material": 1, "name": "", "emitter": 0},
      {"first_id": 44, "count": 9, "type": "dynamic", "material": 1, "name": "", "emitter": 2}])"));
}

}  // namespace
}  // namespace scree::file_testing
