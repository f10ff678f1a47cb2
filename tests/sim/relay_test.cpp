#include "tests/io/checkpoint/relay.h"

#include "scree/scene_file.h"

namespace scree::test {
namespace {

// It has a volume fill, which a resumed world does not place.
TEST(ResumeWithCudaIfPresent, APouredPileThatSleepsAndWakesGoesOnFromAnyStep) {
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

// A grid of this size is solved in several colours.
TEST(ResumeWithCudaIfPresent, JointsGoOnThroughBreaksAndChanges) {
  const Scene scene = parse_scene(R"({
    "settings": {"steps": 90},
    "bodies": [{"type": "static", "shape": {"type": "plane"}},
               {"shape": {"type": "sphere", "radius": 0.4}, "position": [1, -3, 1], "velocity": [0, 9, 0], "mass": 500}],
    "fills": [{"type": "grid", "shape": {"type": "box", "half_extents": [0.2, 0.1, 0.1]}, "count": [8, 1, 8],
               "spacing": [0.401, 1, 0.2], "position": [0, 0, 0.1], "joints": {"type": "fixed", "break_force": 5000}}]})");
  expect_relay_matches(scene, varied_legs(), 5);

  const file_testing::Folder folder;
  World world(scene, {.threads = 1});
  world.step(30);
  world.remove_joint(3);
  const std::uint32_t winch =
      world.add_joint({.name = "winch", .type = JointType::kDistance, .a = 1, .anchor_b = Vec3{0, 0, 9}});
  world.set_motor(winch, Motor{.velocity = -1});
  world.save(folder / "saved");
  World resumed(Checkpoint(folder / "saved"), {.backend = Backend::kCpu, .threads = 1, .simd_width = 1});
  EXPECT_EQ(resumed.find_joint("winch"), winch);
  EXPECT_THROW(resumed.remove_joint(3), InputError);
  for (World* each : {&world, &resumed}) {
    EXPECT_EQ(each->add_joint({.a = 2}), winch + 1);
    each->step(30);
  }
  EXPECT_EQ(state_hash(resumed.state()), state_hash(world.state()));
  const auto events = [](const World& of) {
    std::vector<std::pair<std::uint64_t, std::uint32_t>> breaks;
    for (const JointState& joint : of.joint_breaks()) breaks.emplace_back(joint.ended_at, joint.id);
    return breaks;
  };
  EXPECT_GT(events(world).size(), 10);
  EXPECT_TRUE(std::ranges::is_sorted(events(world)));
  EXPECT_EQ(events(resumed), events(world));
}

TEST(ResumeWithCudaIfPresent, SpringsKeepTheirLengthsAndOutliveTheirParticles) {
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
