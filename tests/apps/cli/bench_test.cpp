#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "host/apps/cli/bench_scenes.h"
#include "scree/devices.h"
#include "scree/scene_file.h"
#include "tests/apps/cli/program.h"

namespace scree::file_testing {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class BenchCommand : public Program {
 public:
  // The rows of the first scene.
  [[nodiscard]] nlohmann::json rows(const std::string& arguments) {
    table = succeed("bench --threads 1 --json b.json " + arguments).out;
    return read_json("b.json")["scenes"][0]["rows"];
  }

  [[nodiscard]] std::string hash_of_run(const std::string& arguments) const {
    return nlohmann::json::parse(succeed("run --threads 1 --stats - " + arguments).out)["state_hash"];
  }

  std::string table;
};

TEST_F(BenchCommand, GivesEachBackEndTheHashOfItsRun) {
  const std::string scene = "scene.json --steps 7 --set settings.dt=0.01";
  const auto measured = rows(scene + " --threads 3");
  ASSERT_EQ(measured.size(), 3);
  const auto& cpu = measured[1];
  const auto& reference = measured[2];
  EXPECT_EQ(cpu["state_hash"], hash_of_run(scene + " --backend cpu"));
  EXPECT_EQ(reference["state_hash"], hash_of_run(scene + " --backend reference"));
  EXPECT_EQ(cpu["threads"], 3);
  EXPECT_EQ(cpu["speedup"], reference["step_seconds"].get<double>() / cpu["step_seconds"].get<double>());
  EXPECT_GT(cpu["memory_bytes"], 0);
  EXPECT_EQ(cpu["bytes_per_body"], cpu["memory_bytes"].get<double>() / kBodies);
  EXPECT_THAT(table, ContainsRegex("cpu +1 to 7 +3 .*" + cpu["state_hash"].get<std::string>()));
  ASSERT_FALSE(cpu["stages"].empty());
  for (const auto& stage : cpu["stages"].items()) EXPECT_THAT(table, HasSubstr(stage.key()));
}

TEST_F(BenchCommand, SaysWhyCudaWasNotMeasured) {
  const DeviceInfo cuda = devices().front();
  if (cuda.usable) GTEST_SKIP() << "CUDA works here";
  const nlohmann::json expected{{"backend", "cuda"}, {"outcome", "not measured"}, {"reason", cuda.detail}};
  EXPECT_EQ(rows("scene.json")[0], expected);
  EXPECT_THAT(table, HasSubstr("not measured: " + cuda.detail));
  EXPECT_EQ(scree("bench scene.json --backend cuda").status, 1);
}

TEST_F(BenchCommand, TimesAFewStepsOfBothFromTheLastStateOfALongRun) {
  folder.write("fall.json", R"({"settings": {"steps": 120}, "fills": [
      {"type": "grid", "shape": {"type": "sphere", "radius": 0.5}, "count": [25, 20, 1], "spacing": 2}]})");
  const auto measured = rows("fall.json --backend cpu");
  ASSERT_EQ(measured.size(), 3);
  EXPECT_TRUE(measured[0]["speedup"].is_null());
  // Bodies that touch nothing go on from a state exactly as they would have.
  EXPECT_EQ(measured[1]["state_hash"], hash_of_run("fall.json --backend cpu --steps 125"));
  EXPECT_EQ(measured[1]["speedup"],
            measured[2]["step_seconds"].get<double>() / measured[1]["step_seconds"].get<double>());
  EXPECT_THAT(table, ContainsRegex("cpu +123 to 125 .*\nreference +123 to 125 .*\nnote .* state at step 120"));

  EXPECT_EQ(rows("scene.json --backend cpu --reference-steps 4")[2]["steps"], 4);
  EXPECT_EQ(rows("scene.json --backend cpu --reference-steps 0")[1]["outcome"], "not measured");
  EXPECT_EQ(rows("scene.json --backend reference").size(), 1);
}

TEST_F(BenchCommand, ASceneThatTheReferenceRefusesGetsTheReason) {
  folder.write("pour.json", R"({"settings": {"steps": 10}, "emitters": [{"shape": {"type": "sphere", "radius": 0.1},
      "region": {"shape": {"type": "sphere", "radius": 20}}, "count": 4, "rate": 100}]})");
  for (const std::string steps : {"2", "10"}) {
    const auto measured = rows("pour.json --backend cpu --reference-steps " + steps);
    ASSERT_EQ(measured.size(), 2);
    EXPECT_EQ(measured[0]["bytes_per_body"], measured[0]["memory_bytes"].get<double>() / 4);
    EXPECT_THAT(table, ContainsRegex("reference +not measured: .*does not cover emitters"));
  }
}

TEST_F(BenchCommand, AFailureIsARowAndTheOtherScenesStillRun) {
  folder.write("crowd.json", R"({"settings": {"max_pairs": 100}, "fills": [
      {"type": "grid", "shape": {"type": "sphere", "radius": 0.5}, "count": [5, 5, 2], "spacing": 0}]})");
  const Exit exit = scree("bench crowd.json scene.json --backend cpu --json -");
  EXPECT_EQ(exit.status, 1);
  EXPECT_THAT(exit.err, ContainsRegex("scree: crowd.json on cpu: .*max_pairs"));
  const auto scenes = nlohmann::json::parse(exit.out)["scenes"];
  EXPECT_EQ(scenes[0]["rows"][0]["outcome"], "failed");
  EXPECT_EQ(scenes[1]["rows"][0]["outcome"], "measured");
}

TEST_F(BenchCommand, WithNoSceneItTimesTheFourWorkloadsAndWritesNothing) {
  const auto before = folder.contents();
  EXPECT_THAT(succeed("bench --threads 1 --steps 1 --reference-steps 0").out,
              ContainsRegex("built-in spheres, 1,029 .*built-in boxes.*built-in rocks.*built-in pyramids, 1,051"));
  EXPECT_EQ(folder.contents(), before);
}

TEST_F(BenchCommand, BadInputIsRefusedBeforeAnythingIsTimed) {
  folder.write("b.json", "earlier");
  folder.write("other.json", "{}");
  const std::string bench = "bench --json b.json scene.json ";
  expect_refused(bench + "missing.json", "missing.json");
  expect_refused(bench + "--steps 0", "--steps: expected a whole number from 1");
  expect_refused(bench + "--set settings.steps=0", "no steps to time");
  expect_refused(bench + "--threads 5000", "threads");
  expect_refused(bench + "--every 2", "unexpected \"--every\"");
  expect_refused(bench + "--json missing/b.json", "missing/b.json");
  expect_refused(bench + "other.json --json ./other.json", "an input of this run");
  expect_refused("bench --set settings.dt=-1", "settings.dt");
}

TEST(SceneFromState, KeepsEachBodysShapeSizeMassAndMotion) {
  const Scene scene = parse_scene(R"({"materials": {"lead": {"density": 11000}},
    "bodies": [{"type": "static", "shape": {"type": "plane"}},
               {"shape": {"type": "hull", "points": [[1, 1, 1], [2, 1, 1], [1, 2, 1], [1, 1, 2]]}, "mass": 700,
                "position": [-9, 0, 3], "angular_velocity": [1, 2, 3]}],
    "fills": [{"type": "grid", "shape": {"type": "sphere", "radius": 0.5}, "count": [0, 1, 1], "spacing": 2},
              {"type": "grid", "shapes": [{"type": "sphere", "radius": 0.3}, {"type": "box", "half_extents": [0.3, 0.2, 0.1]}],
               "count": [3, 3, 1], "spacing": 2, "position": [0, 0, 4], "material": "lead",
               "sizes": {"law": "uniform", "min": 0.5, "max": 2}},
              {"type": "grid", "shape": {"type": "sphere", "radius": 0.5}, "count": [2, 1, 1], "spacing": 2,
               "position": [0, 0, 9]}]})");
  World first(scene, {.backend = Backend::kCpu});
  first.step(10);
  const World second(cli::scene_from_state(scene, first.state()), {.backend = Backend::kCpu});
  EXPECT_EQ(second.state().shape, first.state().shape);
  EXPECT_EQ(second.state().scale, first.state().scale);
  EXPECT_NEAR(second.summary().kinetic_energy / first.summary().kinetic_energy, 1, 1e-5);
  EXPECT_NEAR(second.summary().potential_energy / first.summary().potential_energy, 1, 1e-5);
}

}  // namespace
}  // namespace scree::file_testing
