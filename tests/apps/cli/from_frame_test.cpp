#include <gmock/gmock.h>

#include <cmath>

#include "scree/dump.h"
#include "scree/scene_file.h"
#include "scree/world.h"
#include "tests/apps/cli/program.h"

namespace scree::file_testing {
namespace {

class FromFrame : public Program {
 protected:
  FromFrame() {
    std::filesystem::copy(SCREE_SOURCE_DIR "/tests/io/checkpoint/version_1/dump", folder / "dump",
                          std::filesystem::copy_options::recursive);
  }

  [[nodiscard]] Scene scene_of(const std::string& json) const { return parse_scene(json, folder / "next.json"); }

  void expect_scene_refused(const std::string& json, const std::string& cause) const {
    folder.write("next.json", json);
    expect_refused("run next.json", cause);
  }
};

TEST_F(FromFrame, GivesEveryBodyAsItWas) {
  const Scene scene = scene_of(R"({"from_frame": {"dump": "dump"}})");
  const State was = DumpReader(folder / "dump").read(2);
  const State is = World(scene).state();
  ASSERT_EQ(is.size(), was.size());
  EXPECT_EQ(is.velocity, was.velocity);
  EXPECT_EQ(is.angular_velocity, was.angular_velocity);
  EXPECT_EQ(is.scale, was.scale);
  for (std::size_t body = 0; body < is.size(); ++body) {
    EXPECT_THAT(is.position[body], testing::Pointwise(testing::FloatNear(2e-6F), was.position[body]));
    EXPECT_THAT(is.orientation[body], testing::Pointwise(testing::FloatNear(1e-6F), was.orientation[body]));
  }
  EXPECT_EQ(scene.materials.at(scene.bodies[1].material.value_or(99)).density, 2600);
  EXPECT_EQ(scene.bodies[2].name, "high");
  EXPECT_EQ(scene.bodies[2].mass, 50);
  EXPECT_THAT(scene.bodies[3].lock_rotation, testing::Each(true));
  EXPECT_EQ(scene.shapes.at(scene.shapes.at(scene.bodies[7].shape).parts.at(1).shape).name, "ball");
  EXPECT_EQ(scene.bodies[9].type, BodyType::kParticle);
}

TEST_F(FromFrame, ChoosesMovesAndStopsThemAfterTheScenesOwn) {
  const Scene scene = scene_of(R"({
    "materials": {"rock": {"friction": 0.1}},
    "bodies": [{"name": "floor", "type": "static", "shape": {"type": "plane"}}],
    "from_frame": {"dump": "dump", "frame": 0, "body_types": ["dynamic"], "offset": [1, 2, 3], "at_rest": true}})");
  ASSERT_EQ(scene.bodies.size(), 8);
  EXPECT_EQ(scene.bodies[1].position, (Vec3{1, 2, 3.25}));
  EXPECT_EQ(scene.bodies[1].material, 0) << "the scene's own material of that name";
  EXPECT_EQ(scene.bodies[3].velocity, Vec3{});
}

TEST_F(FromFrame, ABodyThatHadNoMaterialHasNone) {
  succeed("run scene.json --out plain");
  const Scene scene = scene_of(R"({"from_frame": {"dump": "plain"}})");
  EXPECT_THAT(scene.materials, testing::IsEmpty());
  ASSERT_EQ(scene.bodies.size(), kBodies);
  for (const Body& body : scene.bodies) EXPECT_FALSE(body.material.has_value());
}

TEST_F(FromFrame, ASettledPileStaysSettled) {
  folder.write("pile.json", R"({"settings": {"steps": 300}, "bodies": [{"type": "static", "shape": {"type": "plane"}}],
    "fills": [{"type": "grid", "shape": {"type": "box", "half_extents": [0.5, 0.4, 0.2]}, "count": [3, 3, 6],
               "spacing": [1.1, 0.9, 0.5], "jitter": 0.04, "position": [0, 0, 0.3]}]})");
  succeed("run pile.json --threads 1 --every 300 --out pile");
  World world(scene_of(R"({"from_frame": {"dump": "pile"}})"), {.threads = 1});
  const State before = world.state();
  world.step(120);
  const State after = world.state();
  // A frame has no contact forces, so the pile takes up its load again. No box may shift by 1% of its height.
  for (std::size_t body = 0; body < before.size(); ++body) {
    EXPECT_THAT(after.position[body], testing::Pointwise(testing::FloatNear(4e-3F), before.position[body]));
  }
}

TEST_F(FromFrame, FaultsAreNamed) {
  expect_scene_refused(R"({"from_frame": {"dump": "none"}})", "from_frame: none: no such folder");
  expect_scene_refused(R"({"from_frame": {"dump": "dump", "frame": 3}})", "has no frame 3; its frames are 0 to 2");
  expect_scene_refused(R"({"from_frame": {"dump": "dump", "frame": 0.5}})", "from_frame.frame");
  expect_scene_refused(R"({"from_frame": {"dunp": "dump"}})", R"(did you mean "dump")");
  expect_scene_refused(
      R"({"from_frame": {"dump": "dump"}, "bodies": [{"name": "low", "shape": {"type": "sphere", "radius": 1}}]})",
      "from_frame: body 1");
}

}  // namespace
}  // namespace scree::file_testing
