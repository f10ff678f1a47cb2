#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "scree/error.h"
#include "scree/frames.h"
#include "tests/io/frames/file_testing.h"
#include "tests/io/frames/states.h"

namespace scree::file_testing {
namespace {

std::vector<float> expected_row(const State& state, std::size_t body) {
  std::vector<float> row{static_cast<float>(state.step), static_cast<float>(state.id[body])};
  const auto append = [&row](const auto& values) { row.insert(row.end(), values.begin(), values.end()); };
  append(state.position[body]);
  append(state.orientation[body]);
  append(state.velocity[body]);
  append(state.angular_velocity[body]);
  return row;
}

TEST(Csv, ReplacesItsFileWithTheHeaderAndTheShortestDigits) {
  const Folder folder;
  folder.write("a.csv", std::string(1000, 'x'));
  Recorder recorder({}, {}, {.csv = folder / "a.csv"});
  recorder.record(State{.step = 5'000'000'000,
                        .id = {7},
                        .shape = {0},
                        .position = {{0.1F, -2, 1e-45F}},
                        .orientation = {{0, -0.0F, 0, 1}},
                        .velocity = {{3.4028235e38F, 1.0F / 3, 100}},
                        .angular_velocity = {{4, 5, 6}},
                        .scale = {}});
  recorder.flush();
  EXPECT_EQ(folder.read("a.csv"),
            "step,id,x,y,z,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz\n"
            "5000000000,7,0.1,-2,1e-45,0,-0,0,1,3.4028235e+38,0.33333334,100,4,5,6\n");
}

TEST(Csv, RestoresEveryFloatOfEveryFrameInOrder) {
  constexpr std::uint32_t kBodies = 2000;  // more than one block of rows
  constexpr std::uint64_t kFrames = 8;     // more than the pool of buffers
  const Folder folder;
  {
    Recorder recorder({}, {}, {.csv = folder / "a.csv"});
    for (std::uint64_t step = 0; step < kFrames; ++step) recorder.record(random_state(step, kBodies));
  }  // The destructor alone must finish the queue.
  const auto rows = csv_rows(folder.read("a.csv"));
  ASSERT_EQ(rows.size(), kFrames * kBodies);
  for (std::uint64_t step = 0; step < kFrames; ++step) {
    const State state = random_state(step, kBodies);
    for (std::size_t body = 0; body < kBodies; ++body)
      ASSERT_EQ(rows[step * kBodies + body], expected_row(state, body));
  }
}

TEST(Csv, RefusesAStateWithRaggedArrays) {
  Recorder recorder({}, {}, {.csv = "/dev/null"});
  State state = random_state(0, 4);
  state.velocity.pop_back();
  EXPECT_THROW(recorder.record(state), InputError);
  recorder.flush();
  EXPECT_EQ(recorder.frames_written(), 0);
}

TEST(Csv, NamesAFullDisk) {
  EXPECT_THAT([] { Recorder({}, {}, {.csv = "/dev/full"}).flush(); },
              testing::ThrowsMessage<RunError>(testing::HasSubstr("/dev/full: cannot write: No space left")));
}

}  // namespace
}  // namespace scree::file_testing
