#include <gmock/gmock.h>

#include "tests/apps/cli/program.h"

namespace scree::file_testing {
namespace {

using testing::HasSubstr;

class EventFile : public Program {
 protected:
  EventFile() {
    std::filesystem::copy_file(SCREE_SOURCE_DIR "/tests/cuda_offline/scenes/small/driven.json", folder / "driven.json");
  }
};

TEST_F(EventFile, HasARowOfThirteenCellsForEachKindOfEvent) {
  const std::string text = succeed("run driven.json --events -").out;
  EXPECT_THAT(text, testing::StartsWith("step,event,a,b,impulse_x,"));
  for (const char* row : {"\n1,contact_begin,0,1,", ",contact_end,0,3,", "\n1,sensor_enter,0,2,,", ",sensor_exit,1,5,,",
                          "\n37,joint_break,0,,"}) {
    EXPECT_THAT(text, HasSubstr(row));
  }
  EXPECT_EQ(std::ranges::count(text, ','), 12 * std::ranges::count(text, '\n'));
  EXPECT_THAT(succeed("run scene.json --steps 1 --events -").err, HasSubstr("--set contact_events=true"));
  expect_refused("run driven.json --events driven.json", "driven.json");
}

TEST_F(EventFile, GoesOnWithAResumedRunUnlessStepsWereMissed) {
  succeed("run driven.json --events whole.csv");
  succeed("run driven.json --steps 20 --events parts.csv --checkpoint early");
  succeed("run --resume early --steps 40 --events parts.csv");
  succeed("run --resume early --events parts.csv");
  EXPECT_EQ(folder.read("parts.csv"), folder.read("whole.csv"));

  succeed("run --resume early --steps 30 --checkpoint later");
  succeed("run --resume later --events parts.csv");
  EXPECT_EQ(folder.read("parts.csv.old"), folder.read("whole.csv"));
  EXPECT_THAT(folder.read("parts.csv"), testing::Not(HasSubstr("\n1,")));
}

}  // namespace
}  // namespace scree::file_testing
