#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "scree/error.h"
#include "scree/frames.h"
#include "tests/io/frames/file_testing.h"
#include "tests/io/frames/states.h"

namespace scree::file_testing {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::Key;

// A folder with a scene, and an earlier run of three frames in `run` and `old.csv`.
class Outputs : public testing::Test {
 public:
  Outputs() {
    folder.write("scene.json", "{}");
    scene.source = folder / "scene.json";
    record(3, {.dump = folder / "run", .csv = folder / "old.csv"});
  }

  void record(std::uint64_t frames, const RecorderOptions& options) const {
    Recorder recorder(scene, {}, options);
    for (std::uint64_t step = 0; step < frames; ++step) recorder.record(random_state(step, 2));
    recorder.flush();
  }

  void expect_refused(const RecorderOptions& options, const std::string& cause) const {
    const auto before = folder.contents();
    EXPECT_THAT([&] { record(1, options); }, testing::ThrowsMessage<InputError>(testing::HasSubstr(cause)));
    EXPECT_EQ(folder.contents(), before) << cause;
  }

  // With every other output ready to replace the earlier run.
  void expect_file_refused(const fs::path& file, const std::string& cause) const {
    expect_refused({.dump = folder / "run", .csv = folder / "old.csv", .overwrite = true, .other_outputs = {file}},
                   cause);
    expect_refused({.dump = folder / "run", .csv = folder / "old.csv", .series = file, .overwrite = true}, cause);
    if (cause != "two outputs") expect_refused({.dump = folder / "run", .csv = file, .overwrite = true}, cause);
  }

  Folder folder;
  Scene scene;
};

TEST_F(Outputs, AFolderThatIsNotEmptyNeedsOverwrite) {
  expect_refused({.dump = folder / "run", .csv = folder / "old.csv"}, "holds another run");
  expect_refused({.dump = folder.path(), .csv = folder / "new.csv"}, "holds other files");
}

TEST_F(Outputs, OverwriteRemovesOnlyTheEarlierDump) {
  for (const char* name : {"notes.txt", "frames/000001.png", "frames/best.npz", "frames/000003.npz.tmp"}) {
    folder.write(fs::path("run") / name, "text");
  }
  record(1, {.dump = folder / "run", .overwrite = true});
  EXPECT_THAT(folder.contents(),
              ElementsAre(Key("old.csv"), Key("run"), Key("run/frames"), Key("run/frames/000000.npz"),
                          Key("run/frames/000001.png"), Key("run/frames/best.npz"), Key("run/manifest.json"),
                          Key("run/notes.txt"), Key("scene.json")));
}

TEST_F(Outputs, AnotherProgramsFilesOfTheSameNamesAreNeverReplaced) {
  folder.write("site/manifest.json", R"({"name": "a web app"})");
  folder.write("film/frames/000000.npz", "theirs");
  expect_refused({.dump = folder / "site", .overwrite = true}, "not those of a scree run");
  expect_refused({.dump = folder / "film", .overwrite = true}, "not those of a scree run");
}

TEST_F(Outputs, TwoRunsCannotShareAFolder) {
  const Recorder first(scene, {}, {.dump = folder / "busy"});
  expect_refused({.dump = folder / "busy", .csv = folder / "old.csv", .overwrite = true}, "another run is writing");
}

TEST_F(Outputs, TheSceneIsSafeUnderAnyName) {
  fs::create_symlink("scene.json", folder / "soft");
  fs::create_hard_link(folder / "scene.json", folder / "hard");
  for (const char* name : {"scene.json", "run/../scene.json", "soft", "hard"}) {
    expect_file_refused(folder / name, "is an input of this run");
  }
}

TEST_F(Outputs, OutputsMayNotCollide) {
  expect_file_refused(folder / "./old.csv", "two outputs");
  fs::create_symlink("new.csv", folder / "dangling");
  expect_refused({.csv = folder / "new.csv", .other_outputs = {folder / "dangling"}}, "two outputs");
  expect_refused({.csv = "-", .other_outputs = {"-"}}, "two outputs");
  for (const char* name : {"run/manifest.json", "run/frames/000009.npz"}) {
    expect_file_refused(folder / name, "is needed by the frames");
  }
  expect_refused({.dump = folder / "new/", .csv = folder / "new"}, "is needed by the frames");
  expect_refused({.dump = folder / "new/run", .csv = folder / "new"}, "is needed by the frames");
}

TEST_F(Outputs, WhatCannotBeWrittenIsFoundFirst) {
  fs::create_symlink("loop", folder / "loop");
  expect_file_refused(folder / "missing/a", "its folder does not exist");
  fs::create_directory(folder / "other");
  expect_file_refused(folder / "other", "is a folder");
  expect_file_refused(folder / "old.csv/a", "old.csv is a file, not a folder");
  expect_file_refused(folder / "loop", "symbolic links");
  expect_file_refused(folder / std::string(300, 'a'), "too long");
  expect_refused({.dump = folder / "scene.json/run", .csv = folder / "old.csv"}, "is a file, not a folder");
}

TEST_F(Outputs, FilesMayLieInTheDumpsNewFolderOrBeDiscarded) {
  record(2, {.dump = folder / "new/run", .csv = folder / "new/run/a.csv", .other_outputs = {"/dev/null", "/dev/null"}});
  EXPECT_EQ(csv_rows(folder.read("new/run/a.csv")).size(), 4);
}

}  // namespace
}  // namespace scree::file_testing
