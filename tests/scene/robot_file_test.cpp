// What the files mean is checked against MuJoCo, in tests/apps/python/test_robot_files.py.
#include <gtest/gtest.h>

#include "tests/io/frames/file_testing.h"
#include "tests/scene/scene_refusal.h"

namespace scree::test {
namespace {

class RobotFiles : public testing::Test {
 protected:
  Scene load(const std::string& text, const std::string& keys = "") {
    folder_.write("robots/r.xml", text);
    return parse_scene(R"({"robots": [{"file": "robots/r.xml")" + keys + "}]}", folder_ / "scene.json");
  }
  std::string refusal(const std::string& text, const std::string& keys = "") {
    return refusal_of([&] { load(text, keys); });
  }

  file_testing::Folder folder_;
};

// What is given is on line 2, and on line 4.
std::string mjcf(const std::string& in_body, const std::string& sections = "") {
  return R"(<mujoco><worldbody><body name="b"><joint name="j"/><geom name="g" size="0.1"/><site name="s"/>)"
         "\n" +
         in_body + "\n</body></worldbody>\n" + sections + "</mujoco>";
}

std::string urdf(const std::string& geometry, const std::string& more = "") {
  return R"(<robot name="r"><link name="a"/><link name="b"><collision><geometry>)" + geometry +
         R"(</geometry></collision></link><joint name="j" type="continuous"><parent link="a"/><child link="b"/></joint>)" +
         more + "</robot>";
}

constexpr const char* kTetrahedron = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

TEST_F(RobotFiles, WhatIsNotSupportedIsRefusedByNameAndLine) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {mjcf(R"(<composite type="grid"/>)"), "r.xml:2: <composite>: this is not supported"},
           {mjcf(R"(<geom type="hfield"/>)"), R"(r.xml:2: <geom>: type="hfield" is not supported)"},
           {mjcf(R"(<joint type="ball" range="0 1"/>)"), "r.xml:2: <joint>: range is not supported"},
           {mjcf(R"(<joint dampng="1"/>)"), R"(r.xml:2: <joint>: unknown attribute "dampng")"},
           {mjcf("", "<tendon><spatial/></tendon>"), "r.xml:4: <spatial>"},
           {mjcf("", R"(<actuator><muscle joint="j"/></actuator>)"), "r.xml:4: <muscle>"},
           {mjcf("", R"(<actuator><motor site="s"/></actuator>)"), "r.xml:4: <motor>: an actuator on a site"},
           {mjcf("", R"(<actuator><general joint="j" dyntype="filter"/></actuator>)"),
            "r.xml:4: <general>: an actuator with a dyntype"},
           {mjcf("", R"(<contact><pair geom1="g" geom2="g"/></contact>)"), "r.xml:4: <pair>"},
           {mjcf("", R"(<option density="1" wind="1 0 0"/>)"), "r.xml:4: <option>: wind"},
           {mjcf("", R"(<equality><joint joint1="j" polycoef="0 1 1"/></equality>)"),
            "r.xml:4: <joint>: a polycoef that is not linear"},
           {urdf("<cone/>"), "r.xml:1: <cone>"}})
    EXPECT_CONTAINS(refusal(text), message);
}

TEST_F(RobotFiles, MistakesAreNamed) {
  const std::string ball = R"(<sphere radius="1"/>)";
  EXPECT_CONTAINS(refusal("<mujoco>\n<worldbody>\n</mujoco>"), "not well-formed XML");
  EXPECT_CONTAINS(refusal(mjcf(R"(<inertial mass="1" fullinertia="1 1 1 2 0 0"/>)")), "no body has this inertia");
  EXPECT_EQ(refusal(mjcf(R"(<inertial mass="1" fullinertia="0 0 0 1e-20 0 0"/>)")), "accepted");
  EXPECT_CONTAINS(refusal("<sdf/>"), "expected the <robot> of a URDF file");
  EXPECT_CONTAINS(refusal(mjcf(R"(<geom size="1,5"/>)")), R"(r.xml:2: <geom>: size: "1,5" is not a number)");
  EXPECT_CONTAINS(refusal(mjcf(R"(<geom class="c"/>)")), R"(there is no class "c")");
  EXPECT_CONTAINS(refusal(mjcf(""), R"(, "joint_positions": {"k": 1})"), R"(unknown hinge or slider "k")");
  EXPECT_CONTAINS(refusal(mjcf(""), R"(, "keyframe": "home")"), R"(unknown keyframe "home")");
  EXPECT_CONTAINS(refusal(mjcf(R"(<joint name="k" range="0 90"/>)"), R"(, "joint_positions": {"k": 45})"),
                  "angles are in radians");
  EXPECT_CONTAINS(refusal(urdf(ball, R"(<link name="c"><colision/></link>)")), R"(did you mean "collision")");
  EXPECT_CONTAINS(refusal(urdf(ball, R"(<joint><limit uper="inf"/></joint>)")), R"(did you mean "upper")");
  EXPECT_CONTAINS(refusal(urdf(R"(<sphere radius="${r}"/>)")), "run xacro");
  EXPECT_CONTAINS(refusal(urdf(ball, R"(<link name="c"/>)")), "a URDF has one root");
  EXPECT_CONTAINS(refusal(urdf(ball, R"(<joint name="k" type="fixed"><parent link="b"/><child link="a"/></joint>)")),
                  "make a loop");
}

TEST_F(RobotFiles, IncludesEntitiesAndNestingHaveLimits) {
  EXPECT_CONTAINS(refusal(R"(<mujoco><include file="r.xml"/></mujoco>)"), "has been included before");
  EXPECT_CONTAINS(refusal(R"(<!DOCTYPE a [<!ENTITY b "c">]><mujoco model="&b;"/>)"), "entities are not expanded");
  std::string deep;
  std::string many;
  std::string includes;
  for (int i = 0; i < 100; ++i) deep.insert(0, "<body>").append("</body>");
  for (int i = 0; i < 2048; ++i) many += "<body/>";
  for (int i = 0; i < 257; ++i) {
    folder_.write("robots/" + std::to_string(i), "<mujoco/>");
    includes += R"(<include file=")" + std::to_string(i) + R"("/>)";
  }
  EXPECT_CONTAINS(refusal(mjcf(deep)), "over the limit of 96 deep");
  EXPECT_CONTAINS(refusal(mjcf(many)), "the limit is 2048 links");
  EXPECT_CONTAINS(refusal(mjcf("", includes)), "the limit is 256 included files");
}

TEST_F(RobotFiles, APackageIsFoundAboveTheFileOrWhereTheSceneSays) {
  const std::string text = urdf(R"(<mesh filename="package://parts/t.obj" scale="2 2 2"/>)");
  EXPECT_CONTAINS(refusal(text), R"(give the folder of "parts" in the robot's "packages")");
  folder_.write("elsewhere/t.obj", kTetrahedron);
  const Scene scene = load(text, R"(, "packages": {"parts": "elsewhere"})");
  EXPECT_NEAR(scene.shapes[scene.bodies.back().shape].inertial.value().mass, 8000.0 / 6, 1e-6);
  EXPECT_EQ(scene.source_files.size(), 2);
  folder_.write("parts/t.obj", kTetrahedron);
  EXPECT_EQ(refusal(text), "accepted");
}

TEST_F(RobotFiles, TwoCopiesNeedNamesAndAFailedOneLeavesTheScene) {
  Scene scene = load(mjcf(""));
  RobotFile second{.file = folder_ / "robots/r.xml"};
  EXPECT_CONTAINS(refusal_of([&] { add_robot(scene, second); }), "already the name");
  EXPECT_EQ(scene.bodies.size(), 1);
  second.name = "left";
  EXPECT_EQ(add_robot(scene, second), 1);
  EXPECT_EQ(scene.bodies.back().name, "left/b");
  EXPECT_EQ(scene.joints.back().name, "left/j");
}

}  // namespace
}  // namespace scree::test
