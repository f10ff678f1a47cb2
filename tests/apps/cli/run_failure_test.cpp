#include <gmock/gmock.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "tests/apps/cli/program.h"

namespace scree::file_testing {
namespace {

using testing::HasSubstr;

using RunFailure = Program;

// The steps are more than could ever be taken, so a test passes only if the run really stops.
std::string endless(const std::string& flags) { return "run scene.json --threads 1 --steps 1e12 " + flags; }

void expect_failure(const Exit& exit, const std::string& cause) {
  EXPECT_EQ(exit.status, 1) << exit.err;
  EXPECT_THAT(exit.err, HasSubstr(cause));
}

TEST_F(RunFailure, ANonFiniteStateLeavesTheFramesUpToTheLastGoodStep) {
  // Float32 ends at 3.4e38 m, which the ball passes in the fourth step.
  const Exit exit = scree(
      endless("--set settings.dt=1 --set settings.gravity=[0,0,0] --set bodies.ball.velocity=[0,0,1e38] --backend cpu "
              "--every 2 --out run --csv a.csv --series b.csv --stats s.json"));
  expect_failure(exit, "ball");
  EXPECT_THAT(exit.err, HasSubstr("step 4"));
  EXPECT_THAT(csv_steps("a.csv"), testing::ElementsAre(0, 2, 3));
  EXPECT_THAT(dump_steps("run"), testing::ElementsAre(0, 2, 3));
  EXPECT_EQ(csv_rows(folder.read("b.csv")).at(2).at(0), 3);
  EXPECT_EQ(read_json("s.json")["outcome"], "failed");
}

TEST_F(RunFailure, SignalsStopAfterAWholeStepWithEveryOutputFinished) {
  for (const auto& [signal, name] : {std::pair{SIGINT, "SIGINT"}, std::pair{SIGTERM, "SIGTERM"}}) {
    const std::string out = name;
    Process process(launch(endless("--every 50 --csv a.csv --stats s.json --out " + out)));
    process.wait_for_file(folder / out / "frames/000001.npz");
    process.send(signal);
    expect_failure(process.wait(), "stopped by " + out);
    const nlohmann::json stats = read_json("s.json");
    const std::vector<int> steps = dump_steps(out);
    EXPECT_EQ(stats["outcome"], "interrupted");
    EXPECT_EQ(stats["steps"], steps.back());
    EXPECT_EQ(csv_steps("a.csv"), steps);
    const std::string unbroken = succeed("run scene.json --stats - --steps " + std::to_string(steps.back())).out;
    EXPECT_EQ(stats["state_hash"], nlohmann::json::parse(unbroken)["state_hash"]);
  }
}

TEST_F(RunFailure, EveryFrameOpensAfterAKillAndTheFolderCanBeUsedAgain) {
  Process process(launch(endless("--out run")));
  process.wait_for_file(folder / "run/frames/000005.npz");
  process.send(SIGKILL);
  EXPECT_EQ(process.wait().status, -SIGKILL);
  EXPECT_GE(dump_steps("run").size(), 6);
  succeed("run scene.json --steps 1 --out run --overwrite");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder / "run/frames"), {}), 2);
}

TEST_F(RunFailure, AFullDiskIsNamed) {
  expect_failure(scree(endless("--csv /dev/full")), "/dev/full: cannot write: No space left");
  expect_failure(scree("run scene.json --stats /dev/full"), "/dev/full: cannot write: No space left");
}

TEST_F(RunFailure, ACsvThatOutgrowsItsRoomEndsWithAWholeFrame) {
  Launch limited = launch(endless("--csv a.csv --stats s.json"));
  limited.max_file_bytes = 5000;
  expect_failure(Process(limited).wait(), "a.csv: cannot write: File too large");
  EXPECT_GT(csv_steps("a.csv").size(), 3);
  EXPECT_EQ(read_json("s.json")["frames"], csv_steps("a.csv").size());
}

TEST_F(RunFailure, ASeriesThatOutgrowsItsRoomEndsWithAWholeRow) {
  Launch limited = launch(endless("--series a.csv --stats s.json"));
  limited.max_file_bytes = 5000;
  expect_failure(Process(limited).wait(), "a.csv: cannot write: File too large");
  EXPECT_THAT(folder.read("a.csv"), testing::EndsWith("\n"));
  EXPECT_EQ(read_json("s.json")["frames"], csv_rows(folder.read("a.csv")).size());
}

TEST_F(RunFailure, AFrameThatDoesNotFitStopsTheRunLongBeforeTheNext) {
  Launch limited = launch(endless("--every 1e11 --out run"));
  limited.max_file_bytes = 1500;
  expect_failure(Process(limited).wait(), "cannot write: File too large");
  EXPECT_TRUE(is_empty(folder / "run/frames"));
}

TEST_F(RunFailure, AClosedPipeIsNamed) {
  for (const std::string& arguments : {endless("--csv -"), std::string("check scene.json")}) {
    Launch unread = launch(arguments);
    unread.reader_has_gone = true;
    expect_failure(Process(unread).wait(), "standard output: cannot write: Broken pipe");
  }
}

TEST_F(RunFailure, TooLittleMemoryIsNamedAndTouchesNoOutput) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "ASan cannot start under a limit on address space";
#endif
  folder.write("big.json", R"({"fills": [
      {"type": "grid", "shape": {"type": "sphere", "radius": 0.5}, "count": [1000, 1000, 20], "spacing": 2}]})");
  Launch limited = launch("run big.json --backend cpu --threads 1 --out run");
  limited.max_memory_bytes = 500'000'000;
  expect_failure(Process(limited).wait(), "memory");
  EXPECT_FALSE(exists(folder / "run"));

  limited.command = launch("check big.json --backend cpu --threads 1").command;
  const Exit checked = Process(limited).wait();
  expect_failure(checked, "memory");
  EXPECT_THAT(checked.out, HasSubstr("20,000,000 dynamic"));
}

}  // namespace
}  // namespace scree::file_testing
