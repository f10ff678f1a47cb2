#include <gmock/gmock.h>

#include "scree/devices.h"
#include "tests/apps/cli/program.h"

namespace scree::file_testing {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

using Usage = Program;

TEST_F(Usage, HelpAndVersionGoToStandardOutput) {
  EXPECT_THAT(succeed("--help").out, AllOf(HasSubstr("devices"), HasSubstr("Examples:"), HasSubstr("Exit status")));
  EXPECT_THAT(succeed("run --help").out, AllOf(HasSubstr("--overwrite"), HasSubstr("Examples:")));
  EXPECT_THAT(succeed("check -h").out, AllOf(HasSubstr("--set"), HasSubstr("Examples:")));
  EXPECT_THAT(succeed("--version").out, testing::MatchesRegex("scree [0-9]+\\.[0-9]+\\.[0-9]+\n"));
}

TEST_F(Usage, DevicesListsEveryBackEnd) {
  EXPECT_THAT(succeed("devices").out, AllOf(ContainsRegex("cuda +(not )?usable"), ContainsRegex("cpu +usable"),
                                            ContainsRegex("reference +usable")));
}

TEST_F(Usage, MistakesInTheCommandAreNamed) {
  expect_refused("", "no command");
  expect_refused("rnu scene.json", "unknown command \"rnu\"");
  expect_refused("run", "SCENE");
  expect_refused("run scene.json --step 5", "unexpected \"--step\"");
  expect_refused("run scene.json other.json", "unexpected \"other.json\"");
  expect_refused("run scene.json --every 2 --fps 30", "excludes");
  expect_refused("run scene.json --contacts", "--out");
  expect_refused("run scene.json --csv --overwrite --out run", "--csv");
}

TEST_F(Usage, BadInputTouchesNoOutput) {
  succeed("run scene.json --out run --csv a.csv --stats s.json");
  const std::string run = "run --out run --overwrite --csv a.csv --stats s.json ";
  for (const char* steps : {"-1", "1.5", "0x10", "ten", "nan", "1e99"}) {
    expect_refused(run + "scene.json --steps=" + steps, "--steps: expected a whole number");
  }
  for (const char* fps : {"0", "-3", "inf", "nan"}) {
    expect_refused(run + "scene.json --fps=" + fps, "--fps: expected a number above 0");
  }
  expect_refused(run + "scene.json --every 0", "--every: expected a whole number from 1");
  expect_refused(run + "scene.json --fps 120", "60 steps a second");
  expect_refused(run + "scene.json --threads 4000000000", "threads");
  expect_refused(run + "scene.json --backend gpu", "auto, cuda, cpu or reference");
  expect_refused(run + "scene.json --set settings.dt=-1", "settings.dt");
  expect_refused(run + "scene.json --stats missing/s.json", "missing/s.json");
  expect_refused(run + "scene.json --stats a.csv", "two outputs");
  expect_refused(run + "scene.json --series s.json", "two outputs");
  expect_refused(run + "scene.json --csv ./scene.json", "an input of this run");
  expect_refused(run + "missing.json", "missing.json");
  expect_refused("run scene.json --out run --csv a.csv", "--overwrite");
}

TEST_F(Usage, CudaNeverFallsBack) {
  if (devices().front().usable) GTEST_SKIP() << "CUDA works here";
  const Exit exit = scree("run scene.json --backend cuda --csv a.csv");
  EXPECT_EQ(exit.status, 1);
  EXPECT_THAT(exit.err, ContainsRegex("CUDA|cuda"));
  EXPECT_FALSE(exists(folder / "a.csv"));
}

}  // namespace
}  // namespace scree::file_testing
