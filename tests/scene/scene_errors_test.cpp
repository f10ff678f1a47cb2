#include <gtest/gtest.h>

#include "tests/scene/scene_refusal.h"

namespace scree::test {
namespace {

// These fields go in bodies[1], or in fills[0].
std::string body_refusal(const std::string& fields) {
  return refusal(R"({"shapes": {"brick": {"type": "box", "half_extents": [1, 1, 1]}},
                     "bodies": [{"shape": "brick"}, {)" +
                 fields + "}]}");
}

std::string fill_refusal(const std::string& fields) {
  return refusal(R"({"fills": [{"shape": {"type": "sphere", "radius": 1}, )" + fields + "}]}");
}

std::string shape_refusal(const std::string& fields) { return body_refusal(R"("shape": {)" + fields + "}"); }

TEST(SceneErrors, MisspeltKeyGetsTheNearestOne) {
  EXPECT_EQ(shape_refusal(R"("type": "sphere", "raduis": 1)"),
            R"(a.json: bodies[1].shape: unknown key "raduis"; did you mean "radius"?)");
  EXPECT_CONTAINS(shape_refusal(R"("radius": 1, "tpye": "sphere")"), R"(did you mean "type"?)");
  EXPECT_CONTAINS(shape_refusal(R"("type": "box", "halfExtents": [1, 1, 1])"), R"(did you mean "half_extents"?)");
  EXPECT_CONTAINS(body_refusal(R"("pos": 1)"), R"(bodies[1]: unknown key "pos"; did you mean "position"?)");
  EXPECT_CONTAINS(refusal(R"({"Bodies": []})"), R"(top level: unknown key "Bodies"; did you mean "bodies"?)");
  EXPECT_CONTAINS(refusal(R"({"materials": {"a": {"colour": 1}}})"), R"(did you mean "color"?)");
  EXPECT_CONTAINS(refusal(R"({"materials": {"a": {"texture": 1}}})"), R"(out of "density", "friction", "restitution")");
  EXPECT_CONTAINS(refusal("{\"" + std::string(1'000'000, 'x') + "\": 1}"), "key \"" + std::string(80, 'x') + "...\";");
}

TEST(SceneErrors, RepeatedKey) {
  EXPECT_EQ(body_refusal(R"("mass": 1, "shape": "brick", "mass": 1)"),
            R"(a.json: bodies[1].mass: the key "mass" is repeated; keep one)");
  EXPECT_CONTAINS(refusal(R"({"materials": {"a": {}, "\u0061": {}}})"), "materials.a: the key");
  EXPECT_CONTAINS(refusal(R"({"bodies": [], "bodies": []})"), "a.json: bodies: the key");
}

TEST(SceneErrors, MissingKey) {
  EXPECT_CONTAINS(body_refusal(""), R"(bodies[1]: the key "shape" is missing)");
  EXPECT_CONTAINS(shape_refusal(R"("radius": 1)"), R"(bodies[1].shape: the key "type" is missing)");
  EXPECT_CONTAINS(shape_refusal(R"("type": "capsule", "radius": 1)"), R"("half_height" is missing)");
  EXPECT_CONTAINS(fill_refusal(R"("type": "grid", "count": [1, 1, 1])"), R"(fills[0]: the key "spacing" is missing)");
}

TEST(SceneErrors, WrongKindOfValue) {
  EXPECT_EQ(body_refusal(R"("mass": "2.5")"),
            R"(a.json: bodies[1].mass: expected a number, but found the text "2.5"; write it without quotes)");
  EXPECT_CONTAINS(body_refusal(R"("mass": null)"), "bodies[1].mass: expected a number, but found null; for a default");
  EXPECT_CONTAINS(body_refusal(R"("position": [1, 2])"), "expected 3 numbers [x, y, z], but found an array of 2");
  EXPECT_CONTAINS(body_refusal(R"("position": [1, true, 2])"), "bodies[1].position[1]: expected a number");
  EXPECT_CONTAINS(body_refusal(R"("orientation": [0, 0, 0])"), "[x, y, z, w]");
  EXPECT_CONTAINS(body_refusal(R"("shape": 0)"), "bodies[1].shape: expected a name");
  EXPECT_CONTAINS(refusal(R"({"settings": {"sleep": 1}})"), "settings.sleep: expected true or false");
  EXPECT_CONTAINS(refusal(R"({"bodies": {}})"), "bodies: expected an array");
  EXPECT_CONTAINS(refusal("[]"), "top level: expected an object");
  for (const std::string steps : {"600.5", "-1", "1e30", "18446744073709551616"}) {
    EXPECT_CONTAINS(refusal(R"({"settings": {"steps": )" + steps + "}}"), "settings.steps: expected a whole number");
  }
  EXPECT_CONTAINS(refusal(R"({"settings": {"substeps": 4294967297}})"), "from 1 to the limit of 1024");
}

TEST(SceneErrors, BadValueIsNamedWhereItWasWritten) {
  EXPECT_EQ(shape_refusal(R"("type": "sphere", "radius": -1)"),
            "a.json: bodies[1].shape.radius: -1 is out of range; it must be from 1e-06 to 1e+06 m");
  EXPECT_CONTAINS(refusal(R"({"shapes": {"ball": {"type": "sphere", "radius": 0}}})"), "a.json: shapes.ball.radius:");
  EXPECT_CONTAINS(body_refusal(R"("shape": "brick", "material": {"friction": -1})"), "bodies[1].material.friction:");
  EXPECT_CONTAINS(body_refusal(R"("shape": "brick", "orientation": [0, 0, 0, 0])"), "a.json: bodies[1].orientation:");
  EXPECT_CONTAINS(body_refusal(R"("velocity": [0, -1e999, 0])"),
                  R"(bodies[1].velocity[1]: the number "-1e999" is too)");
  EXPECT_CONTAINS(shape_refusal(R"("type": "hull", "points": [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]])"),
                  "bodies[1].shape.points: the points are coplanar");
}

TEST(SceneErrors, UnknownName) {
  EXPECT_CONTAINS(body_refusal(R"("shape": "brik")"),
                  R"(bodies[1].shape: unknown shape "brik"; did you mean "brick"?)");
  EXPECT_CONTAINS(body_refusal(R"("material": "rock")"), R"(unknown material "rock"; the scene names no material)");
  EXPECT_CONTAINS(body_refusal(R"("type": "fixed")"), R"(out of "dynamic", "static", "kinematic")");
  EXPECT_CONTAINS(shape_refusal(R"("type": "Sphere")"), R"(did you mean "sphere"?)");
  EXPECT_CONTAINS(refusal(R"({"materials": {"": {}}})"), "a name must not be empty");
}

TEST(SceneErrors, FeaturesOfLaterVersions) {
  EXPECT_CONTAINS(refusal(R"({"new": 1, "version": 2})"),
                  "version: version 2 is not supported; this scree reads version 1");
  EXPECT_CONTAINS(refusal(R"({"joints": [{}]})"), "joints[0]");
}

TEST(SceneErrors, Fills) {
  const std::string grid = R"("type": "grid", "spacing": 1, )";
  EXPECT_CONTAINS(fill_refusal(grid + R"("count": [1e4, 1e4, 1e4])"),
                  "fills[0].count: this brings the scene to 1000000000000 bodies; the limit is 67108864");
  EXPECT_CONTAINS(fill_refusal(grid + R"("count": [1e12, 1, 1])"), "limit of 67108864");
  EXPECT_CONTAINS(fill_refusal(grid + R"("count": 8)"), "fills[0].count: expected 3 whole numbers");
  EXPECT_CONTAINS(fill_refusal(grid + R"("count": [1, 1, 1], "shapes": [])"), "not both");
  EXPECT_CONTAINS(fill_refusal(R"("type": "static")"), "body_type");
  // At the limit, and not expanded by loading.
  EXPECT_EQ(fill_refusal(grid + R"("count": [1024, 1024, 64])"), "accepted");
}

}  // namespace
}  // namespace scree::test
