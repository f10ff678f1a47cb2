#include <gmock/gmock.h>

#include <array>
#include <csignal>

#include "scree/checkpoint.h"
#include "scree/dump.h"
#include "scree/error.h"
#include "scree/frames.h"
#include "scree/scene_file.h"
#include "tests/apps/cli/program.h"

namespace scree::file_testing {
namespace {

using testing::HasSubstr;

constexpr std::array kFileFlags{" --csv ", " --series ", " --events ", " --stats ", " --checkpoint "};

class StoredFiles : public Program {
 protected:
  StoredFiles() {
    folder.write("floor.obj", "v -5 -5 0\nv 5 -5 0\nv 0 5 0\nf 1 2 3\n");
    folder.write("meshed.json", R"({"settings": {"steps": 2}, "bodies": [
      {"type": "static", "shape": {"type": "mesh", "file": "floor.obj"}},
      {"shape": {"type": "sphere", "radius": 0.1}, "position": [0, 0, 1]}]})");
  }

  void expect_save_refused(const World& world, const std::string& name, bool overwrite,
                           const std::string& cause) const {
    const auto before = folder.contents();
    EXPECT_THAT([&] { world.save(folder / name, {}, overwrite); },
                testing::ThrowsMessage<InputError>(HasSubstr(cause)));
    EXPECT_TRUE(folder.contents() == before) << name;
  }
};

TEST_F(StoredFiles, NoOutputReplacesWhatTheSceneIsReadFrom) {
  succeed("run meshed.json --out pile --checkpoint saved");
  std::filesystem::create_hard_link(folder / "floor.obj", folder / "link");
  for (const std::string flag : kFileFlags) {
    expect_refused("run meshed.json --overwrite" + flag + "link", "link: ");
    expect_refused("run --resume saved --overwrite" + flag + "floor.obj", "floor.obj: ");
  }
  expect_refused("bench meshed.json --json floor.obj", "is an input");
  folder.write("next.json", R"({"from_frame": {"dump": "pile"}})");
  expect_refused("run next.json --out ./pile/ --overwrite", "holds an input");
}

TEST_F(StoredFiles, NorInACopyOfItsFolder) {
  succeed("run meshed.json --checkpoint saved");
  std::filesystem::create_directory(folder / "copy");
  for (const char* name : {"meshed.json", "floor.obj"}) std::filesystem::copy(folder / name, folder / "copy");
  expect_refused("run copy/meshed.json --resume saved --stats copy/floor.obj", "is an input");
  Launch within = launch("run --resume ../saved --stats floor.obj");
  within.folder = folder / "copy";
  EXPECT_THAT(Process(within).wait().err, HasSubstr("is an input"));
}

TEST_F(StoredFiles, ARunWhoseFolderIsMovedLeavesTheNextOneAlone) {
  const Scene scene = load_scene(folder / "scene.json");
  const World world(scene);
  Recorder first(scene, world.info(), {.dump = folder / "run"});
  std::filesystem::rename(folder / "run", folder / "aside");
  succeed("run meshed.json --out run");
  const auto before = folder.contents();
  first.record(world);
  EXPECT_THAT([&] { first.flush(); }, testing::ThrowsMessage<RunError>(HasSubstr("was moved or removed")));
  EXPECT_TRUE(folder.contents() == before);
}

TEST_F(StoredFiles, LaterContactsAreNotDropped) {
  succeed("run meshed.json --out run --checkpoint saved");
  succeed("run --resume saved --out run --steps 4 --contacts");
  expect_refused("run --resume saved --out run --steps 4", "with contacts");
}

TEST_F(StoredFiles, NoOutputReplacesAnotherKind) {
  succeed("run scene.json --steps 2 --out pile --checkpoint saved");
  folder.write("sweep.json", R"({"scene": "meshed.json", "vary": {"settings.dt": [0.01]}})");
  succeed("batch sweep.json --out batch --dumps");
  for (const std::string flag : kFileFlags) {
    const std::string run = "run scene.json --overwrite" + flag;
    for (const std::string name : {"pile/manifest.json", "pile/frames/000001.npz", "batch/batch.journal"})
      expect_refused(run + name, name + ": ");
    if (flag != " --checkpoint ") expect_refused(run + "saved", "holds a checkpoint");
  }
  expect_refused("run scene.json --overwrite --checkpoint floor.obj", "something other than a checkpoint");
  expect_refused("run scene.json --overwrite --out batch/runs/000000", "a dump that a batch made");
}

TEST_F(StoredFiles, ACheckpointIsReplacedOnlyByItselfOrWithLeave) {
  const std::string run = "run scene.json --csv a.csv --checkpoint saved --steps ";
  succeed(run + "50");
  const auto before = folder.contents();
  succeed(run + "50");
  EXPECT_TRUE(folder.contents() == before);
  for (const char* steps : {"3", "60"}) expect_refused(run + steps, "holds step 50 of this scene; go on from it");
  expect_refused(run + "50 --set settings.dt=0.01", "of another scene");
  succeed(run + "3 --overwrite");
  EXPECT_EQ(Checkpoint(folder / "saved").step(), 3);
}

TEST_F(StoredFiles, ARepeatedRunThatStopsEarlyLeavesTheCheckpoint) {
  const std::string run = "run scene.json --threads 1 --steps 2000 --checkpoint saved --checkpoint-interval ";
  succeed(run + "100");
  Launch limited = launch(run + "1e-9 --csv a.csv");
  limited.max_file_bytes = 100'000;
  EXPECT_THAT(Process(limited).wait().err, HasSubstr("a.csv: cannot write"));
  EXPECT_EQ(Checkpoint(folder / "saved").step(), 2000);
}

TEST_F(StoredFiles, EachOutputHasOneWriterUntilThatDies) {
  std::string all = "run scene.json --threads 1 --steps 1e12 --every 1000 --checkpoint-interval 1e-9 --out run";
  for (const std::string flag : kFileFlags) all += flag + flag.substr(3, flag.size() - 4);
  Process first(launch(all));
  first.wait_for_file(folder / "checkpoint");
  std::filesystem::create_symlink("csv", folder / "link");
  std::filesystem::create_hard_link(folder / "csv", folder / "hard");
  for (const std::string output :
       {"--csv link", "--csv hard", "--stats hard", "--csv series", "--series stats", "--checkpoint checkpoint"}) {
    const Exit second = scree("run scene.json --overwrite --out new/run " + output);
    EXPECT_EQ(second.status, 2);
    EXPECT_THAT(second.err, HasSubstr("another run is writing"));
  }
  EXPECT_FALSE(std::filesystem::exists(folder / "new"));
  first.send(SIGKILL);
  first.wait();
  succeed("run scene.json --csv csv --overwrite --checkpoint checkpoint");
}

TEST_F(StoredFiles, AWorldSavesOverItsOwnCheckpointsAlone) {
  const Scene scene = load_scene(folder / "meshed.json");
  World world(scene);
  {
    const Recorder recorder(scene, world.info(), {.other_outputs = {folder / "saved"}});
    world.save(folder / "saved");
    world.step(5);
    world.save(folder / "saved");
  }
  for (const char* input : {"meshed.json", "floor.obj"}) expect_save_refused(world, input, true, "is an input");
  expect_save_refused(world, "scene.json", true, "something other than a checkpoint");

  World again(scene);
  expect_save_refused(again, "saved", false, "this world did not save");
  again.step(5);
  again.save(folder / "saved");
  World resumed{Checkpoint(folder / "saved")};
  resumed.step();
  resumed.save(folder / "saved");
  expect_save_refused(world, "saved", false, "this world did not save");
  world.save(folder / "saved", {}, true);
  EXPECT_EQ(Checkpoint(folder / "saved").step(), 5);
}

// Each has a mass of its own, so the manifest grows far longer than a frame, and frames wait for it.
TEST_F(StoredFiles, EveryFrameInPlaceIsDescribedAndNoneIsLost) {
  constexpr std::uint32_t kAdded = 1500;
  const Scene scene = load_scene(folder / "scene.json");
  World world(scene, {.backend = Backend::kCpu, .threads = 1});
  {
    Recorder recorder(scene, world.info(), {.dump = folder / "run"});
    for (std::uint32_t i = 1; i <= kAdded; ++i) {
      const std::uint32_t id = world.add_body({.shape = 1, .position = {9, 9, 9}, .mass = i});
      recorder.record(world);
      world.remove_body(id);
      if (i % 301 != 0) continue;
      const DumpReader live(folder / "run");
      EXPECT_EQ(live.manifest().range_of(live.read(live.frame_count() - 1).id.back()).body.mass, live.frame_count());
      recorder.flush();
      EXPECT_EQ(DumpReader(folder / "run").frame_count(), i);
    }
  }
  const DumpReader dump(folder / "run");
  ASSERT_EQ(dump.frame_count(), kAdded);
  for (std::uint32_t i = 0; i < kAdded; ++i)
    ASSERT_EQ(dump.manifest().range_of(dump.read(i).id.back()).body.mass, i + 1);
}

}  // namespace
}  // namespace scree::file_testing
