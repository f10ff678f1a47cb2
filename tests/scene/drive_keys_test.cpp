#include <gtest/gtest.h>

#include "tests/scene/scene_refusal.h"

namespace scree::test {
namespace {

std::string with_path(const std::string& path, const std::string& type = "kinematic") {
  return R"({"shapes": {"s": {"type": "sphere", "radius": 1}}, "bodies": [{"shape": "s"},
    {"name": "lift", "shape": "s", "type": ")" +
         type + R"(", "path": )" + path + "}]}";
}

TEST(DriveKeys, APathsKeysSayItsType) {
  const Scene scene = parse_scene(with_path(R"({"keyframes": [{"time": 2, "position": [1, 2, 3]}], "smooth": true,
    "sines": [{"shift": [0, 0, 1], "frequency": 2, "phase": 3, "duration": 4}]})"),
                                  "a.json", {"bodies.lift.path.keyframes.0.time=5"});
  const auto& [body, path] = scene.paths.at(0);
  EXPECT_EQ(std::tie(body, path.type, path.smooth, path.keyframes.at(0).time),
            std::tuple(1, PathType::kKeyframes, true, 5));
  EXPECT_EQ(std::tie(path.sines.at(0).frequency, path.sines.at(0).phase, path.sines.at(0).duration),
            std::tuple(2, 3, 4));
  EXPECT_EQ(parse_scene(with_path(R"({"arrival": {"time": 1}})")).paths.at(0).path.type, PathType::kParabola);
  EXPECT_EQ(parse_scene(with_path(R"({"target": {}, "frequency": 3})")).paths.at(0).path.frequency, 3);
}

TEST(DriveKeys, SensorsBlastsAndTheFilterAreRead) {
  const Scene scene = parse_scene(R"({"sensors": [{"name": "s", "shape": {"type": "sphere", "radius": 2}, "mask": 6,
    "reports_stays": true}], "blasts": [{"time": 1, "radius": 2, "speed": 3, "fades": false}], "contact_events": {"min_impulse": 4}})");
  EXPECT_EQ(std::tie(scene.sensors.at(0).mask, scene.sensors.at(0).reports_stays), std::tuple(6, true));
  EXPECT_EQ(std::tie(scene.blasts.at(0).time, scene.blasts.at(0).blast.speed, scene.blasts.at(0).blast.fades),
            std::tuple(1, 3, false));
  EXPECT_EQ(scene.contact_events.value_or(ContactFilter{}).min_impulse, 4);
  EXPECT_FALSE(parse_scene(R"({"contact_events": false})").contact_events);
}

TEST(DriveKeys, FaultsAreNamed) {
  for (const auto& [json, cause] : std::vector<std::pair<std::string, std::string>>{
           {with_path("{}", "dynamic"), R"(bodies[1].path: a dynamic body cannot follow a path)"},
           {with_path(R"({"keyframe": []})"), R"(did you mean "keyframes")"},
           {with_path(R"({"type": "parabola"})"), "arrival"},
           {with_path(R"({"keyframes": [{"position": [0, 0, 1]}]})"), "time"},
           {with_path(R"({"keyframes": [{"time": -1}]})"), "bodies[1].path.keyframes[0].time: -1 is out of range"},
           {with_path(R"({"keyframes": [{"time": 1}], "loop": true})"), "a keyframe at time 0"},
           {with_path(R"({"target": {"orientation": [0, 0, 0, 0]}})"), "bodies[1].path.target.orientation"},
           {with_path(R"({"arrival": {"time": 1e9}})"), "the arc would be"},
           {R"({"blasts": [{"radius": 1}]})", R"(blasts[0]: give an "impulse")"},
           {R"({"sensors": [{"shape": {"type": "plane"}}]})", "sensors[0].shape: a plane has no inside"},
           {R"({"contact_events": 1})", "contact_events"},
           {R"({"contact_events": {"min_impulse": -1}})", "contact_events.min_impulse"}}) {
    EXPECT_CONTAINS(refusal(json), cause);
  }
}

}  // namespace
}  // namespace scree::test
