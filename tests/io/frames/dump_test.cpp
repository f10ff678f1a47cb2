#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "host/base/npz_writer.h"
#include "scree/error.h"
#include "scree/frames.h"
#include "tests/io/frames/file_testing.h"
#include "tests/io/frames/states.h"

namespace scree::file_testing {
namespace {

using nlohmann::json;

json array_of(const char* dtype, const std::vector<std::size_t>& shape, const json& values) {
  return {{"dtype", dtype}, {"shape", shape}, {"values", values}};
}

json arrays_of(const State& state) {
  const std::size_t n = state.size();
  return {{"step", array_of("uint64", {}, state.step)},
          {"time", array_of("float64", {}, state.time)},
          {"id", array_of("uint32", {n}, state.id)},
          {"shape", array_of("uint32", {n}, state.shape)},
          {"position", array_of("float32", {n, 3}, state.position)},
          {"orientation", array_of("float32", {n, 4}, state.orientation)},
          {"scale", array_of("float32", {n, 3}, std::vector<std::array<float, 3>>(n, {1, 1, 1}))},
          {"velocity", array_of("float32", {n, 3}, state.velocity)},
          {"angular_velocity", array_of("float32", {n, 3}, state.angular_velocity)}};
}

TEST(Dump, NumPyReadsBackEveryArrayExactly) {
  const Folder folder;
  Recorder recorder({}, {}, {.dump = folder / "new/run"});
  json expected = json::array();
  std::uint64_t step = 5'000'000'000;
  for (const std::uint32_t bodies : {40, 0, 1, 300, 7}) {
    const State state = random_state(step++, bodies);
    recorder.record(state);
    expected.push_back(arrays_of(state));
  }
  recorder.flush();
  EXPECT_EQ(recorder.frames_written(), 5);
  EXPECT_EQ(read_with_numpy(folder / "new/run"), expected);
  EXPECT_NEAR(folder.read("new/run/frames/000003.npz").size(), estimate_frame_bytes(300).dump, 200);
}

// A real file of 4 GiB would be too slow, so the threshold comes down: to before every entry, and to between two.
TEST(Dump, NumPyReadsZip64) {
  const State state = random_state(1, 50);
  for (const std::uint64_t zip64_from : {0, 400}) {
    const Folder folder;
    write_whole(folder / "a.npz", [&](OutputFile& file) {
      NpzWriter npz(file, zip64_from);
      npz.add("id", state.id);
      npz.add("position", state.position);
      npz.add_scalar("step", state.step);
      npz.finish();
    });
    EXPECT_THAT(folder.read("a.npz"), testing::HasSubstr("PK\x06\x06"));
    const json all = arrays_of(state);
    EXPECT_EQ(read_with_numpy(folder / "a.npz"),
              (json{{"id", all["id"]}, {"position", all["position"]}, {"step", all["step"]}}));
  }
}

TEST(Dump, AWritersFailureSurfacesAndSticks) {
  const Folder folder;
  Recorder recorder({}, {}, {.dump = folder.path()});
  folder.write("frames/000001.npz/in the way", "");
  recorder.record(random_state(0, 3));
  recorder.record(random_state(1, 3));
  EXPECT_THAT([&] { recorder.flush(); }, testing::ThrowsMessage<RunError>(testing::HasSubstr("000001.npz")));
  EXPECT_THROW(recorder.throw_if_failed(), RunError);
  EXPECT_THROW(recorder.record(random_state(2, 3)), RunError);
  EXPECT_EQ(recorder.frames_written(), 1);
  EXPECT_FALSE(exists(folder / "frames/000001.npz.tmp"));
}

TEST(Dump, HoldsEachBodysScaleAlongEveryAxis) {
  const Folder folder;
  Recorder recorder({}, {}, {.dump = folder.path()});
  State state = random_state(0, 2);
  state.scale = {0.5F, 3};
  recorder.record(state);
  recorder.record(random_state(1, 1));
  state.scale.pop_back();
  EXPECT_THROW(recorder.record(state), InputError);
  recorder.flush();
  const json frames = read_with_numpy(folder.path());
  EXPECT_EQ(frames[0]["scale"]["values"], json::parse("[[0.5, 0.5, 0.5], [3, 3, 3]]"));
  EXPECT_EQ(frames[1]["scale"]["values"], json::parse("[[1, 1, 1]]"));
}

TEST(Dump, HoldsContactsWhenAsked) {
  EXPECT_THROW(Recorder({}, {}, {.contacts = true}), InputError);
  const Folder folder;
  Recorder recorder({}, {}, {.dump = folder.path(), .contacts = true});
  recorder.record(Snapshot{});
  recorder.record(Snapshot{
      .contacts = {
          {.a = 3, .b = 8, .position = {1, 2, 3}, .normal = {0, 1, 0}, .separation = -0.5, .force = {4, 5, 6}}}});
  recorder.flush();
  const json frames = read_with_numpy(folder.path());
  EXPECT_EQ(frames[0]["contact_force"], array_of("float32", {0, 3}, json::array()));
  json expected = arrays_of({});
  expected["contact_a"] = array_of("uint32", {1}, json::array({3}));
  expected["contact_b"] = array_of("uint32", {1}, json::array({8}));
  expected["contact_position"] = array_of("float32", {1, 3}, json::parse("[[1, 2, 3]]"));
  expected["contact_normal"] = array_of("float32", {1, 3}, json::parse("[[0, 1, 0]]"));
  expected["contact_separation"] = array_of("float32", {1}, json::array({-0.5}));
  expected["contact_force"] = array_of("float32", {1, 3}, json::parse("[[4, 5, 6]]"));
  EXPECT_EQ(frames[1], expected);
}

}  // namespace
}  // namespace scree::file_testing
