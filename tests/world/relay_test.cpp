#include "tests/checkpoint/relay.h"

#include "scree/scene_file.h"

namespace scree::test {
namespace {

// It has a volume fill, which a resumed world does not place.
TEST(Resume, APouredPileThatSleepsAndWakesGoesOnFromAnyStep) {
  const Scene scene = parse_scene(R"({
    "settings": {"steps": 420},
    "materials": {"grit": {"friction": 0.8, "rolling_resistance": 0.3, "restitution": 0.1}},
    "shapes": {"ball": {"type": "sphere", "radius": 0.2}, "cube": {"type": "box", "half_extents": [0.2, 0.15, 0.1]},
               "room": {"type": "box", "half_extents": [1, 1, 0.6]}},
    "bodies": [{"type": "static", "shape": {"type": "plane"}, "material": "grit"}],
    "fills": [{"type": "volume", "region": {"shape": "room", "position": [0, 0, 0.6]}, "count": 20,
               "shapes": ["ball", "cube"], "material": "grit", "random_rotation": true}],
    "emitters": [{"shapes": ["ball", "cube"], "sizes": {"law": "uniform", "min": 0.7, "max": 1}, "material": "grit",
                  "region": {"shape": "room", "position": [0, 0, 2]}, "count": 60, "rate": 40, "start": 4, "seed": 3}],
    "sinks": [{"region": {"shape": "room", "position": [1, 0, 0]}, "start": 4.5}]})");
  World world(scene, {.backend = Backend::kCpu, .threads = 1});
  world.step(240);
  ASSERT_GT(world.summary().sleeping, 10);
  world.step(180);
  ASSERT_GT(world.flows().removed.at(0), 16);
  expect_relay_matches(scene, {{.backend = Backend::kCpu, .threads = 1}, {.threads = 1}}, 7);
}

TEST(Resume, SpringsKeepTheirLengthsAndOutliveTheirParticles) {
  expect_relay_matches(parse_scene(R"({
    "settings": {"steps": 60},
    "shapes": {"dot": {"type": "sphere", "radius": 0.05}, "room": {"type": "box", "half_extents": [1, 1, 1]}},
    "fills": [{"type": "volume", "region": {"shape": "room"}, "count": 40, "shape": "dot", "body_type": "particle"}],
    "springs": [{"a": 0, "b": 20, "stiffness": 5}, {"a": 39, "anchor": [0, 0, 3], "stiffness": 500}],
    "sinks": [{"region": {"shape": {"type": "plane"}, "position": [0, 0, -1.5]}}]})"),
                       varied_legs(), 3);
}

}  // namespace
}  // namespace scree::test
