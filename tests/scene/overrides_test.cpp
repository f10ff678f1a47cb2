#include <gtest/gtest.h>

#include "tests/scene/scene_refusal.h"

namespace scree::test {
namespace {

constexpr const char* kScene = R"({
  "materials": {"rock": {}, "rock.v2": {}},
  "shapes": {"ball": {"type": "sphere", "radius": 1}},
  "bodies": [{"shape": "ball", "material": "rock", "position": [1, 2, 3]}, {"name": "door.1", "shape": "ball"}]
})";

Scene with(const std::vector<std::string>& overrides) { return parse_scene(kScene, "a.json", overrides); }
std::string set_refusal(const std::string& assignment) { return refusal(kScene, {assignment}); }

TEST(Overrides, MakeMissingObjectsAndApplyInOrder) {
  const Scene scene = with({"settings.dt=0.5", "settings.sleep=false", "settings.dt=0.01", "materials.ice={}",
                            "materials.ice.friction=0.02", "bodies.1.material=ice"});
  EXPECT_EQ(scene.settings.dt, 0.01);
  EXPECT_FALSE(scene.settings.sleep);
  EXPECT_EQ(scene.materials.at(scene.bodies[1].material.value()).friction, 0.02);
}

TEST(Overrides, FindElementsByIndexOrName) {
  EXPECT_EQ(with({"bodies.1.velocity=[1,0,0]"}).bodies[1].velocity, (Vec3{1, 0, 0}));
  EXPECT_EQ(with({"bodies.0.position.2=-9"}).bodies[0].position, (Vec3{1, 2, -9}));
  EXPECT_EQ(with({"bodies[0].position[0]=9"}).bodies[0].position, (Vec3{9, 2, 3}));
  EXPECT_EQ(with({"bodies.door.1.mass=4"}).bodies[1].mass, 4);
}

TEST(Overrides, NamesMayHoldDots) {
  const Scene scene = with({"materials.rock.v2.friction=0.2", "materials.rock.friction=0.1", "materials[a.b]={}"});
  EXPECT_EQ(scene.materials.at(0).friction, 0.1);
  EXPECT_EQ(scene.materials.at(1).friction, 0.2);
  EXPECT_EQ(scene.materials.at(2).name, "a.b");
}

TEST(Overrides, TextNeedsNoQuotes) {
  EXPECT_EQ(with({"bodies.0.type=static"}).bodies[0].type, BodyType::kStatic);
  EXPECT_EQ(with({"bodies.0.name=\"a=b\""}).bodies[0].name, "a=b");
  for (const std::string path : {"../pile", "./pile", "..", "."}) {
    EXPECT_EQ(with({"bodies.0.name=" + path}).bodies[0].name, path);
  }
}

TEST(Overrides, BareWordIsTakenAsItIs) {
  for (const std::string word : {R"(a\tb)", R"(C:\new\)", R"(a"b)", R"(a\u0041)", "a\tb", "3mm.obj", "2024-01-31", "-x",
                                 ".hidden", "1/60", "1//2", "inf", "nullable"}) {
    EXPECT_EQ(with({"bodies.0.name=" + word}).bodies[0].name, word);
  }
  EXPECT_EQ(with({R"(bodies.0.name="a\tb")"}).bodies[0].name, "a\tb");
  EXPECT_CONTAINS(set_refusal("bodies.0.name=caf\xE9"), "not valid UTF-8");
  EXPECT_CONTAINS(set_refusal("settings.dt=1/60"), R"(expected a number, but found the text "1/60")");
}

TEST(Overrides, ComeBeforeValidation) {
  EXPECT_EQ(refusal(R"({"settings": {"dt": -1}})", {"settings.dt=1"}), "accepted");
  EXPECT_EQ(
      set_refusal("settings.dt=-1"),
      R"(a.json: settings.dt: -1 is out of range; it must be from 1e-09 to 1000 s (from --set "settings.dt=-1"))");
  EXPECT_CONTAINS(set_refusal("settings.dtt=1"), R"(did you mean "dt"? (from --set "settings.dtt=1"))");
  EXPECT_CONTAINS(set_refusal("setings.dt=1"), R"(did you mean "settings"? (from --set)");
  EXPECT_EQ(refusal(R"({"settings": {"dt": -1}})", {"settings.steps=1"}).find("--set"), std::string::npos);
}

TEST(Overrides, BadPathIsRefused) {
  EXPECT_EQ(set_refusal("materials.rokc.friction=1"),
            R"(a.json: --set "materials.rokc.friction=1": unknown material "rokc"; did you mean "rock"?)");
  EXPECT_CONTAINS(set_refusal("bodies.2.mass=1"), "bodies has no element 2; it has 2");
  EXPECT_CONTAINS(set_refusal("bodies.dor.mass=1"), R"(unknown body "dor")");
  EXPECT_CONTAINS(set_refusal("bodies.0.position.x=1"), "must be an index from 0");
  EXPECT_CONTAINS(set_refusal("bodies.0.material.friction=1"), R"(bodies[0].material is the text "rock")");
  EXPECT_CONTAINS(set_refusal("settings.gravity.2=1"), "no array settings.gravity; set it whole");
  for (const char* path : {"=1", "settings..dt=1", "settings.=1", "bodies[0=1"}) {
    EXPECT_CONTAINS(set_refusal(path), "empty part");
  }
  std::string deep;
  for (int i = 0; i < 100'000; ++i) deep += "a.";
  EXPECT_CONTAINS(set_refusal(deep + "a=1"), "limit of 64");
}

TEST(Overrides, BadValueIsRefused) {
  EXPECT_CONTAINS(set_refusal("settings.dt"), "expected KEY=VALUE");
  EXPECT_CONTAINS(set_refusal("settings.dt="), "expected KEY=VALUE");
  EXPECT_CONTAINS(set_refusal("settings.dt=fast"), R"(expected a number, but found the text "fast")");
  EXPECT_CONTAINS(set_refusal("settings.dt=.5"), R"(".5" is not JSON)");
  EXPECT_CONTAINS(set_refusal("settings.gravity=[0,"), "in single quotes");
}

}  // namespace
}  // namespace scree::test
