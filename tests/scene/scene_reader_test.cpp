#include <gtest/gtest.h>

#include <fstream>
#include <sstream>

#include "tests/scene/scene_refusal.h"

namespace scree::test {
namespace {

TEST(SceneReader, EmptyObjectGivesTheDefaults) {
  const Scene scene = parse_scene(R"({"joints": []})", "a.json");
  EXPECT_EQ(scene.source, "a.json");
  EXPECT_EQ(scene.settings.dt, 1.0 / 60);
  EXPECT_EQ(scene.settings.steps, 600);
  EXPECT_FALSE(scene.settings.substeps);
  EXPECT_TRUE(scene.bodies.empty());
}

TEST(SceneReader, ReadsEverySetting) {
  const Settings settings = parse_scene(R"({"settings": {"dt": 0.01, "steps": 1e3, "gravity": [1, -2, 3.5],
      "sleep": false, "substeps": 4.0, "bounce_threshold": 0.2, "linear_damping": 0.3, "angular_damping": 0.4,
      "max_pairs": 99}})")
                                .settings;
  EXPECT_EQ(settings.dt, 0.01);
  EXPECT_EQ(settings.steps, 1000);
  EXPECT_EQ(settings.gravity, (Vec3{1, -2, 3.5}));
  EXPECT_FALSE(settings.sleep);
  EXPECT_EQ(settings.substeps, 4);
  EXPECT_EQ(settings.bounce_threshold, 0.2);
  EXPECT_EQ(settings.linear_damping, 0.3);
  EXPECT_EQ(settings.angular_damping, 0.4);
  EXPECT_EQ(settings.max_pairs, 99);
}

TEST(SceneReader, ReadsEveryFieldOfABody) {
  const Scene scene = parse_scene(R"({"bodies": [{"name": "=a,\"<b>", "type": "kinematic",
      "shape": {"type": "sphere", "radius": 1}, "material": {"density": 2, "friction": 3, "restitution": 0.25},
      "position": [1, 2, 3], "orientation": [4, 5, 6, 7], "velocity": [8, 9, 10], "angular_velocity": [11, 12, 13],
      "mass": 14, "inertia": [15, 16, 17], "linear_damping": 18, "angular_damping": 19}]})");
  const Body& body = scene.bodies.at(0);
  EXPECT_EQ(body.name, "=a,\"<b>");
  EXPECT_EQ(body.type, BodyType::kKinematic);
  EXPECT_EQ(body.position, (Vec3{1, 2, 3}));
  EXPECT_EQ(body.orientation, (Quat{4, 5, 6, 7}));
  EXPECT_EQ(body.velocity, (Vec3{8, 9, 10}));
  EXPECT_EQ(body.angular_velocity, (Vec3{11, 12, 13}));
  EXPECT_EQ(body.mass, 14);
  EXPECT_EQ(body.inertia, (Vec3{15, 16, 17}));
  EXPECT_EQ(body.linear_damping, 18);
  EXPECT_EQ(body.angular_damping, 19);
  const Material& material = scene.materials.at(body.material.value());
  EXPECT_EQ((Vec3{material.density, material.friction, material.restitution}), (Vec3{2, 3, 0.25}));
}

TEST(SceneReader, ReadsEveryShapeInTheOrderWritten) {
  const Scene scene = parse_scene(R"({"bodies": [{"shape": "c"}], "shapes": {
      "z": {"radius": 1, "type": "sphere"}, "y": {"type": "capsule", "radius": 2, "half_height": 3},
      "c": {"type": "box", "half_extents": [4, 5, 6]}, "d": {"type": "cylinder", "radius": 7, "half_height": 8},
      "b": {"type": "hull", "points": [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 9]]},
      "a": {"type": "plane", "normal": [0, 1, 0]}}})");
  ASSERT_EQ(scene.shapes.size(), 6);
  for (std::size_t i = 0; i < 6; ++i) {
    EXPECT_EQ(scene.shapes[i].name, std::string(1, "zycdba"[i]));
    EXPECT_EQ(scene.shapes[i].type, static_cast<ShapeType>(i));
  }
  EXPECT_EQ(scene.shapes[0].radius, 1);
  EXPECT_EQ(scene.shapes[1].half_height, 3);
  EXPECT_EQ(scene.shapes[2].half_extents, (Vec3{4, 5, 6}));
  EXPECT_EQ(scene.shapes[3].radius, 7);
  EXPECT_EQ(scene.shapes[4].points.at(3), (Vec3{0, 0, 9}));
  EXPECT_EQ(scene.shapes[5].normal, (Vec3{0, 1, 0}));
  EXPECT_EQ(scene.bodies.at(0).shape, 2);
}

TEST(SceneReader, SharesOnlyEqualEntriesWrittenInPlace) {
  const Scene scene = parse_scene(R"({"bodies": [
      {"shape": {"type": "capsule", "radius": 1, "half_height": 2}, "material": {}},
      {"shape": {"half_height": 2.0, "radius": 1e0, "type": "capsule"}, "material": {"friction": 0.5}},
      {"shape": {"type": "cylinder", "radius": 1, "half_height": 2}, "material": {"restitution": 0.5}},
      {"shape": {"type": "hull", "points": [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]}},
      {"shape": {"type": "hull", "points": [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 2]]}}]})");
  std::vector<std::uint32_t> shapes;
  shapes.reserve(scene.bodies.size());
  for (const Body& body : scene.bodies) shapes.push_back(body.shape);
  EXPECT_EQ(shapes, (std::vector<std::uint32_t>{0, 0, 1, 2, 3}));
  EXPECT_EQ(scene.materials.size(), 2);
  EXPECT_EQ(scene.bodies[1].material, 0);
}

TEST(SceneReader, ReadsFills) {
  const Scene scene = parse_scene(R"({"shapes": {"a": {"type": "sphere", "radius": 1}}, "fills": [
      {"type": "grid", "shape": "a", "count": [2, 3.0, 4], "spacing": 2.5},
      {"type": "grid", "body_type": "static", "shapes": [{"type": "sphere", "radius": 2}, "a"], "count": [1, 1, 1],
       "spacing": [1, 2, 3], "jitter": 1, "position": [4, 5, 6], "random_rotation": true,
       "seed": 18446744073709551615}]})");
  const Fill& plain = scene.fills.at(0);
  EXPECT_EQ(plain.count, (std::array<std::uint32_t, 3>{2, 3, 4}));
  EXPECT_EQ(plain.spacing, (Vec3{2.5, 2.5, 2.5}));
  EXPECT_FALSE(plain.random_rotation);
  const Fill& full = scene.fills.at(1);
  EXPECT_EQ(full.body.type, BodyType::kStatic);
  EXPECT_EQ(full.shapes, (std::vector<std::uint32_t>{1, 0}));
  EXPECT_EQ(full.spacing, (Vec3{1, 2, 3}));
  EXPECT_EQ(full.jitter, (Vec3{1, 1, 1}));
  EXPECT_EQ(full.body.position, (Vec3{4, 5, 6}));
  EXPECT_TRUE(full.random_rotation);
  EXPECT_EQ(full.seed, UINT64_MAX);
}

TEST(SceneReader, ReadsTheExamplesInTheReference) {
  std::stringstream stream;
  stream << std::ifstream(SCREE_SOURCE_DIR "/docs/scene.md").rdbuf();
  const std::string page = stream.str();
  int examples = 0;
  for (auto at = page.find("```json"); at != std::string::npos; at = page.find("```json", at + 1), ++examples) {
    const std::size_t start = page.find('\n', at);
    EXPECT_EQ(refusal(page.substr(start, page.find("```", start) - start)), "accepted");
  }
  EXPECT_GT(examples, 0);
}

}  // namespace
}  // namespace scree::test
