#include <gmock/gmock.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "scree/checkpoint.h"
#include "scree/dump.h"
#include "tests/apps/cli/program.h"

namespace scree::file_testing {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Resuming : public Program {
 protected:
  Resuming() {
    std::filesystem::copy_file(SCREE_SOURCE_DIR "/tests/io/checkpoint/version_1/scene.json", folder / "busy.json");
  }

  bool with_events_ = true;

  // Every output, in a folder of this name.
  [[nodiscard]] std::string outputs(const std::string& name) const {
    return " --threads 1 --contacts --out " + name + " --csv " + name + "/a.csv --series " + name +
           "/b.csv --checkpoint " + name + "/saved" + (with_events_ ? " --events " + name + "/c.csv" : "");
  }

  // Byte for byte, the last checkpoint too, which holds the outputs' paths.
  void expect_as_unbroken(const std::string& name, const std::string& flags) const {
    std::filesystem::rename(folder / name, folder / "pieces");
    succeed("run busy.json " + flags + outputs(name));
    std::map<std::string, std::string> expected;
    std::map<std::string, std::string> found;
    for (const auto& [path, bytes] : folder.contents()) {
      if (path.starts_with(name + "/")) expected[path.substr(path.find('/'))] = bytes;
      if (path.starts_with("pieces/")) found[path.substr(path.find('/'))] = bytes;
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
  succeed("run --resume run/saved --overwrite " + steps + outputs("run"));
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
  expect_refused("run --resume saved --stats saved", "holds a checkpoint");
  expect_refused("run --resume scene.json", "scene.json: is not a checkpoint");
  expect_refused("run --resume saved --backend reference", "no checkpoints");
  expect_refused("run scene.json --checkpoint scene.json", "other than a checkpoint");
  expect_refused("run scene.json --checkpoint a --csv a", "two outputs");
  expect_refused("run scene.json --checkpoint none/a", "its folder does not exist");
  expect_refused("run scene.json --checkpoint -", "needs a regular file");
  expect_refused("run scene.json --checkpoint-interval 5", "--checkpoint");
  std::filesystem::remove(folder / "run/frames/000004.npz");
  expect_refused("run --resume saved --out run --overwrite", "would leave a gap");
  std::filesystem::remove(folder / "run/frames/000000.npz");
  expect_refused("run --resume saved --out run --overwrite", "would leave a gap");
}

TEST_F(Resuming, OutputsThatWereLeftOutGoOnIfTheyMissedNoFrame) {
  with_events_ = false;  // every step has those
  succeed("run busy.json --steps 11 --every 10" + outputs("run"));
  const Exit exit = succeed("run --resume run/saved --steps 20 --threads 1 --checkpoint run/saved");
  for (const std::string flag : {"--out", "--csv", "--series"})
    EXPECT_THAT(exit.err, HasSubstr(flag + " is not given"));
  EXPECT_THAT(succeed("run --resume run/saved --steps 35" + outputs("run")).err, Not(HasSubstr("warning")));
  expect_as_unbroken("run", "--steps 35 --every 10");
}

TEST_F(Resuming, ThoseThatMissedOneAreKept) {
  succeed("run scene.json --steps 4 --every 2 --out run --csv a.csv --checkpoint saved");
  succeed("run --resume saved --steps 5 --every 100 --checkpoint saved");
  succeed("run --resume saved --steps 7 --series b.csv --checkpoint saved");
  expect_refused("run --resume saved --every 2 --out run",
                 "went on without it from step 6, so going on would leave a gap");
  expect_refused("run --resume saved --every 2 --out run --overwrite --csv a.csv", "would leave a gap");
  EXPECT_THAT(succeed("run --resume saved --every 2 --csv a.csv").err, HasSubstr("a.csv.old"));
  EXPECT_THAT(csv_steps("a.csv.old"), ElementsAre(0, 2, 4));
  EXPECT_THAT(csv_steps("a.csv"), ElementsAre(7, 8, 10));
}

TEST_F(Resuming, FilesThatDoNotFitAreSetAside) {
  succeed("run scene.json --steps 4 --every 2 --csv a.csv --series b.csv --checkpoint saved");
  folder.write("a.csv", "edited\r\n");
  folder.write("a.csv.old", "older");
  folder.write("b.csv", "edited too");
  succeed("run --resume saved --steps 6 --csv ./a.csv --series b.csv --stats b.csv.old");
  EXPECT_EQ(folder.read("a.csv.old"), "older");
  EXPECT_EQ(folder.read("a.csv.old2"), "edited\r\n");
  EXPECT_EQ(folder.read("b.csv.old2"), "edited too");
  EXPECT_THAT(csv_steps("a.csv"), ElementsAre(4, 6));

  folder.write("a.csv", "");
  folder.write("c.csv", "another program's");
  succeed("run --resume saved --steps 6 --csv a.csv --series c.csv");
  EXPECT_FALSE(std::filesystem::exists(folder / "a.csv.old3"));
  EXPECT_EQ(folder.read("c.csv.old"), "another program's");
}

TEST_F(Resuming, AnOlderCheckpointSaysWhatItDrops) {
  const std::string flags = " --every 2 --out run --csv a.csv --series b.csv";
  succeed("run scene.json --steps 4 --checkpoint saved" + flags);
  EXPECT_THAT(succeed("run --resume saved --steps 10" + flags).err, Not(HasSubstr("dropped")));
  for (const std::string output : {"--out run", "--csv a.csv", "--series b.csv"})
    expect_refused("run --resume saved --steps 9 " + output, "up to step 10, and this one ends at step 9");
  expect_refused("run --resume saved --steps 10 --every 5 --csv a.csv", "at another frame rate");
  succeed("run --resume saved --steps 10" + flags);
  const std::string report = succeed("run --resume saved --steps 6 --overwrite" + flags).err;
  for (const std::string start : {"run goes on from frame 3,", "a.csv goes on", "b.csv goes on"}) {
    EXPECT_THAT(report, HasSubstr(start + " after its frame of step 4; 3 later frames are dropped"));
  }
}

TEST_F(Resuming, TheLimitOnPairsMayBeRaised) {
  folder.write("heap.json", R"({"settings": {"steps": 60, "max_pairs": 4},
    "bodies": [{"type": "static", "shape": {"type": "plane"}}],
    "fills": [{"type": "grid", "shape": {"type": "sphere", "radius": 0.1}, "count": [3, 3, 1], "spacing": 2,
               "position": [0, 0, 2]}]})");
  const nlohmann::json hash = stats_of("run heap.json --set settings.max_pairs=1000")["state_hash"];
  for (const std::string scene : {"", "heap.json "}) {
    const Exit stopped = scree("run heap.json --threads 1 --out run --overwrite --checkpoint saved");
    ASSERT_THAT(stopped.err, HasSubstr("raise settings.max_pairs"));
    const std::string resume = "run " + scene + "--resume saved --out run --checkpoint saved";
    succeed(resume + " --threads 1 --steps 50 --set settings.max_pairs=1000");
    EXPECT_EQ(stats_of(resume)["state_hash"], hash);
    EXPECT_EQ(Checkpoint(folder / "saved").scene().settings.max_pairs, 1000U);
    EXPECT_EQ(dump_steps("run").size(), 61);
  }
  expect_refused("run --resume saved --set settings.max_pairs=0", "--set settings.max_pairs: expected a whole number");
}

TEST_F(Resuming, ContactsStayOn) {
  succeed("run scene.json --steps 2 --out run --contacts --checkpoint saved");
  succeed("run --resume saved --checkpoint saved --steps 2");
  succeed("run --resume saved --steps 3 --out run");
  EXPECT_TRUE(read_with_numpy(folder / "run").at(3).contains("contact_force"));
}

TEST_F(Resuming, TheSceneIsSparedFromAnotherFolder) {
  folder.write("sub/s.json", folder.read("scene.json"));
  Launch within = launch("run s.json --steps 2 --checkpoint saved");
  within.folder = folder / "sub";
  ASSERT_EQ(Process(within).wait().status, 0);
  succeed("run --resume sub/saved --checkpoint saved");
  expect_refused("run --resume saved --stats sub/s.json", "is an input of this run");
}

TEST_F(Resuming, AHangUpSavesAndStopsUnlessItIsIgnored) {
  for (const std::string handling : {"default", "ignore"}) {
    Launch endless =
        launch("run scene.json --threads 1 --steps 1e12 --every 50 --overwrite --checkpoint saved --out " + handling);
    endless.command.insert(endless.command.begin(), {"env", "--" + handling + "-signal=HUP"});
    Process process(endless);
    process.wait_for_file(folder / handling / "frames/000001.npz");
    process.send(SIGHUP);
    if (handling == "ignore") {
      const std::string frame = std::to_string(1'000'010 + DumpReader(folder / handling).frame_count()).substr(1);
      process.wait_for_file(folder / handling / "frames" / (frame + ".npz"));
      process.send(SIGTERM);
    }
    EXPECT_THAT(process.wait().err, HasSubstr(handling == "ignore" ? "stopped by SIGTERM" : "stopped by SIGHUP"));
    const DumpReader dump(folder / handling);
    EXPECT_EQ(Checkpoint(folder / "saved").step(), dump.read(dump.frame_number(-1)).step);
  }
}

}  // namespace
}  // namespace scree::file_testing
