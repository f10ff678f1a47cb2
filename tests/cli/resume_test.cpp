#include <gmock/gmock.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "scree/checkpoint.h"
#include "tests/cli/program.h"

namespace scree::file_testing {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Resuming : public Program {
 protected:
  Resuming() {
    std::filesystem::copy_file(SCREE_SOURCE_DIR "/tests/checkpoint/version_1/scene.json", folder / "busy.json");
  }

  // Every output, in a folder of this name.
  static std::string outputs(const std::string& name) {
    return " --threads 1 --contacts --out " + name + " --csv " + name + "/a.csv --series " + name +
           "/b.csv --checkpoint " + name + "/saved";
  }

  // Byte for byte, the last checkpoint too.
  void expect_as_unbroken(const std::string& name, const std::string& flags) const {
    succeed("run busy.json " + flags + outputs("unbroken"));
    std::map<std::string, std::string> expected;
    std::map<std::string, std::string> found;
    for (const auto& [path, bytes] : folder.contents()) {
      if (path.starts_with("unbroken/")) expected[path.substr(path.find('/'))] = bytes;
      if (path.starts_with(name + "/")) found[path.substr(path.find('/'))] = bytes;
    }
    ASSERT_EQ(found.size(), expected.size());
    for (const auto& [path, bytes] : expected) EXPECT_TRUE(found[path] == bytes) << path;
  }

  [[nodiscard]] nlohmann::json stats_of(const std::string& arguments) const {
    return nlohmann::json::parse(succeed(arguments + " --threads 1 --stats -").out);
  }
};

TEST_F(Resuming, ARunInPiecesLeavesTheFilesOfAnUnbrokenOne) {
  succeed("run busy.json --steps 0 --fps 24" + outputs("run"));
  for (const char* steps : {"37", "37", "100", "101", "203"}) {
    succeed(std::string("run --resume run/saved --steps ") + steps + outputs("run"));
  }
  expect_as_unbroken("run", "--steps 203 --fps 24");
}

TEST_F(Resuming, SoDoesOneThatIsKilledAndSignalledAgainAndAgain) {
  const std::string flags = "--steps 1e12 --every 7 --checkpoint-interval 0.002" + outputs("run");
  succeed("run busy.json --steps 1 --every 7" + outputs("run"));
  for (const int signal : {SIGKILL, SIGINT, SIGKILL, SIGKILL, SIGTERM, SIGKILL, SIGKILL, SIGKILL}) {
    const std::string frame = std::to_string(1'000'000 + dump_steps("run").size() + 2).substr(1);
    Process process(launch("run --resume run/saved " + flags));
    process.wait_for_file(folder / "run/frames" / (frame + ".npz"));
    process.send(signal);
    const Exit exit = process.wait();
    EXPECT_EQ(exit.status, signal == SIGKILL ? -SIGKILL : 1);
    if (signal == SIGKILL) continue;
    EXPECT_THAT(exit.err, HasSubstr("go on with --resume run/saved"));
    EXPECT_EQ(Checkpoint(folder / "run/saved").step(), dump_steps("run").back());
  }
  const std::string steps = "--steps " + std::to_string(Checkpoint(folder / "run/saved").step() + 20);
  succeed("run --resume run/saved " + steps + outputs("run"));
  expect_as_unbroken("run", steps + " --every 7");
}

TEST_F(Resuming, AndOneThatRanOutOfRoom) {
  succeed("run busy.json --steps 10" + outputs("run"));
  Launch limited = launch("run --resume run/saved --checkpoint-interval 1e-9" + outputs("run"));
  limited.max_file_bytes = 150'000;
  const Exit exit = Process(limited).wait();
  EXPECT_EQ(exit.status, 1);
  EXPECT_THAT(exit.err, HasSubstr("a.csv: cannot write"));
  EXPECT_GT(Checkpoint(folder / "run/saved").step(), 10);
  succeed("run --resume run/saved" + outputs("run"));
  expect_as_unbroken("run", "");
}

TEST_F(Resuming, ACheckpointThatDoesNotFitLeavesTheLastOne) {
  succeed("run busy.json --steps 10 --checkpoint saved");
  const auto before = folder.contents();
  Launch limited = launch("run --resume saved --checkpoint saved --steps 20");
  limited.max_file_bytes = 20'000;
  const Exit exit = Process(limited).wait();
  EXPECT_EQ(exit.status, 1);
  EXPECT_THAT(exit.err, HasSubstr("cannot write: File too large"));
  EXPECT_TRUE(folder.contents() == before);
}

TEST_F(Resuming, ItNeedsNoSceneFileAndTakesOtherThreads) {
  const nlohmann::json unbroken = stats_of("run busy.json");
  succeed("run busy.json --steps 45 --threads 3 --checkpoint saved");
  std::filesystem::remove(folder / "busy.json");
  const nlohmann::json resumed = stats_of("run --resume saved");
  EXPECT_EQ(resumed["first_step"], 45);
  for (const char* key : {"steps", "state_hash", "emitted", "removed", "summary"})
    EXPECT_EQ(resumed[key], unbroken[key]);
}

TEST_F(Resuming, ARunThatWasCutShortGoesToWhereItWasBound) {
  Process process(launch("run scene.json --threads 1 --steps 1e12 --every 50 --out run --checkpoint saved"));
  process.wait_for_file(folder / "run/frames/000001.npz");
  process.send(SIGTERM);
  process.wait();
  Process resumed(launch("run --resume saved --threads 1 --out more"));
  resumed.wait_for_file(folder / "more/frames/000001.npz");
  resumed.send(SIGTERM);
  EXPECT_THAT(resumed.wait().err, HasSubstr("of 1000000000000"));
}

TEST_F(Resuming, NewOutputsBeginAtTheCheckpointAndGoOnInTheirTurn) {
  succeed("run scene.json --steps 5 --every 4 --out old --checkpoint saved");
  folder.write("a.csv", "another program's");
  succeed("run --resume saved --steps 9 --out new --csv a.csv --checkpoint saved");
  succeed("run --resume saved --steps 13 --out new --csv a.csv --series b.csv");
  EXPECT_THAT(dump_steps("old"), ElementsAre(0, 4, 5));
  EXPECT_THAT(dump_steps("new"), ElementsAre(5, 8, 12, 13));
  EXPECT_THAT(csv_steps("a.csv"), ElementsAre(5, 8, 12, 13));
  EXPECT_EQ(csv_rows(folder.read("b.csv")).at(0).at(0), 9);
}

TEST_F(Resuming, TheWholeCommandMayBeRepeated) {
  const std::string flags = " --set bodies.ball.mass=3 --every 4 --out run --overwrite --checkpoint saved";
  succeed("run scene.json --steps 5" + flags);
  succeed("run scene.json --resume saved --steps 9" + flags);
  succeed("run --resume saved --set settings.steps=13" + flags);
  EXPECT_THAT(dump_steps("run"), ElementsAre(0, 4, 8, 12, 13));
}

TEST_F(Resuming, WhatWouldLoseOrMixRunsIsRefused) {
  succeed("run scene.json --steps 8 --every 2 --out run --checkpoint saved");
  succeed("run scene.json --steps 8 --every 2 --out other --set settings.sleep_speed=0.001");
  expect_refused("run --resume saved --out other", "other: holds another run");
  expect_refused("run --resume saved --out run --every 3 --overwrite", "holds this run at 30 frames a second, not 20");
  expect_refused("run --resume saved --steps 7", "saved is already at step 8");
  expect_refused("run --resume saved --set settings.dt=0.01", "a resumed run keeps its scene");
  expect_refused("run busy.json --resume saved", "was saved from another scene");
  expect_refused("run --resume saved --stats saved", "is an input of this run");
  expect_refused("run --resume scene.json", "scene.json: is not a checkpoint");
  expect_refused("run --resume saved --backend reference", "no checkpoints");
  expect_refused("run scene.json --checkpoint scene.json", "is the scene itself");
  expect_refused("run scene.json --checkpoint a --csv a", "two outputs");
  expect_refused("run scene.json --checkpoint none/a", "its folder does not exist");
  expect_refused("run scene.json --checkpoint -", "needs a regular file");
  expect_refused("run scene.json --checkpoint-interval 5", "--checkpoint");
  std::filesystem::remove(folder / "run/frames/000004.npz");
  expect_refused("run --resume saved --out run --overwrite", "would leave a gap");
}

}  // namespace
}  // namespace scree::file_testing
