#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "scree/scene_file.h"
#include "scree/world.h"
#include "tests/apps/cli/program.h"

namespace scree::file_testing {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

using RunCommand = Program;

TEST_F(RunCommand, WritesNothingUnaskedAndEndsWithASummary) {
  const auto before = folder.contents();
  const Exit exit = succeed("run scene.json");
  EXPECT_EQ(folder.contents(), before);
  EXPECT_EQ(exit.out, "");
  const World world(load_scene(folder / "scene.json"));
  EXPECT_THAT(exit.err, HasSubstr("auto took " + std::string(backend_name(world.info().backend))));
  EXPECT_THAT(exit.err, HasSubstr(world.info().fallback_reason));
  for (const char* part : {"at step 10", "contacts   1\n", "mm worst", "J kinetic", "steps/s"}) {
    EXPECT_THAT(exit.err, HasSubstr(part));
  }
}

TEST_F(RunCommand, FramesAndStatsAreThoseOfTheLibrary) {
  succeed("run scene.json --backend cpu --threads 2 --every 4 --out run --csv a.csv --stats s.json");
  World world(load_scene(folder / "scene.json"), {.backend = Backend::kCpu});
  world.step(10);
  const State state = world.state();

  EXPECT_THAT(csv_steps("a.csv"), ElementsAre(0, 4, 8, 10));
  EXPECT_EQ(csv_rows(folder.read("a.csv")).at(3 * kBodies + 1).at(4), state.position[1][2]);
  const json frames = read_with_numpy(folder / "run");
  ASSERT_EQ(frames.size(), 4);
  EXPECT_EQ(frames[3]["position"]["values"], json(state.position));
  EXPECT_EQ(frames[3]["time"]["values"], state.time);
  EXPECT_DOUBLE_EQ(read_json("run/manifest.json")["frame_rate"], 15);

  const json stats = read_json("s.json");
  const json expected{{"outcome", "finished"},
                      {"backend", "cpu"},
                      {"threads", 2},
                      {"bodies", kBodies},
                      {"steps", 10},
                      {"frames", 4},
                      {"substeps", world.info().substeps}};
  for (const auto& item : expected.items()) EXPECT_EQ(stats[item.key()], item.value()) << item.key();
  EXPECT_EQ(std::stoull(stats["state_hash"].get<std::string>(), nullptr, 16), state_hash(state));
  EXPECT_GT(stats["step_seconds"], 0);
  EXPECT_EQ(stats["stages"].size(), world.profile().stages.size());
  EXPECT_EQ(stats["summary"]["kinetic_energy"], world.summary().kinetic_energy);
}

TEST_F(RunCommand, OmpNumThreadsSetsTheDefaultIfItIsACount) {
  const auto threads_with = [this](const std::string& value) {
    Launch run = launch("run scene.json --backend cpu --stats s.json");
    run.command.insert(run.command.begin(), {"/usr/bin/env", "OMP_NUM_THREADS=" + value});
    EXPECT_EQ(Process(run).wait().status, 0);
    return read_json("s.json")["threads"];
  };
  EXPECT_EQ(threads_with("1"), 1);
  EXPECT_EQ(threads_with("-1"), threads_with(""));
}

TEST_F(RunCommand, HowOftenFramesAreTakenChangesNothing) {
  const json unbroken = json::parse(succeed("run scene.json --steps 90 --stats -").out);
  succeed("run scene.json --steps 90 --csv a.csv --stats s.json");
  EXPECT_EQ(read_json("s.json")["state_hash"], unbroken["state_hash"]);
}

TEST_F(RunCommand, FpsFollowsSimulatedTimeAndWarnsWhenUneven) {
  EXPECT_THAT(succeed("run scene.json --fps 24 --out run").err, HasSubstr("2 or 3 steps apart"));
  EXPECT_THAT(dump_steps("run"), ElementsAre(0, 3, 5, 8, 10));
  EXPECT_EQ(read_json("run/manifest.json")["frame_rate"], 24);
  EXPECT_THAT(succeed("run scene.json --fps 24 --csv a.csv --set settings.dt=0.010416666666666666").err,
              testing::Not(HasSubstr("warning")));
  EXPECT_THAT(csv_steps("a.csv"), ElementsAre(0, 4, 8, 10));
}

TEST_F(RunCommand, OverridesApplyInOrderOnEitherSideOfTheScene) {
  const Exit exit = succeed(
      "run --set bodies.1.velocity=[9,9,9] scene.json --set bodies.1.velocity=[1,0,0] --set settings.gravity=[0,0,0] "
      "--set settings.steps=5 --steps 7 --steps 030 --every 1e3 --backend reference --csv -");
  const std::vector<float> ball = csv_rows(exit.out).at(kBodies + 1);
  EXPECT_EQ(ball[0], 30);
  EXPECT_NEAR(ball[2], 0.5, 1e-6);
  EXPECT_EQ(ball[4], 5);
}

TEST_F(RunCommand, OverwriteLeavesNoFrameOfALongerRun) {
  succeed("run scene.json --out run --stats run/s.json");
  succeed("run scene.json --out run --stats run/s.json --overwrite --steps 0");
  EXPECT_THAT(dump_steps("run"), ElementsAre(0));
  EXPECT_EQ(read_json("run/s.json")["steps"], 0);
}

TEST_F(RunCommand, AnEmptySceneRuns) {
  folder.write("empty.json", "{}");
  succeed("run empty.json --steps 1 --out run");
  EXPECT_THAT(dump_steps("run"), ElementsAre(0, 1));
}

}  // namespace
}  // namespace scree::file_testing
