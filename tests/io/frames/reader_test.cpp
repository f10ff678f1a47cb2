#include <gmock/gmock.h>

#include <limits>

#include "host/base/npz_writer.h"
#include "host/base/zip_reader.h"
#include "scree/dump.h"
#include "scree/frames.h"
#include "tests/geometry/refusal.h"
#include "tests/io/frames/file_testing.h"
#include "tests/io/frames/states.h"

namespace scree::file_testing {
namespace {

class Reading : public testing::Test {
 protected:
  Reading() {
    for (const double radius : {1, 2, 3}) scene_.add(Shape::sphere(radius));
    scene_.fills.push_back({.shapes = {0}, .count = {10, 1, 1}});
    state_.scale = {1, 2, 3, 4};
    record();
  }

  void record() {
    Recorder recorder(scene_, {}, {.dump = folder_.path(), .overwrite = true});
    recorder.record(state_);
    recorder.flush();
  }

  void expect_state() const {
    const State read = DumpReader(folder_.path()).read(0);
    EXPECT_EQ(std::tie(read.step, read.time, read.id, read.shape, read.scale),
              std::tie(state_.step, state_.time, state_.id, state_.shape, state_.scale));
    EXPECT_EQ(std::tie(read.position, read.orientation, read.velocity, read.angular_velocity),
              std::tie(state_.position, state_.orientation, state_.velocity, state_.angular_velocity));
  }

  [[nodiscard]] std::string refusal() const {
    return test::refusal_of([&] { static_cast<void>(DumpReader(folder_.path()).read(0)); });
  }

  [[nodiscard]] std::string refusal_of_manifest(const std::string& from, const std::string& to) const {
    const std::string sound = folder_.read("manifest.json");
    folder_.write("manifest.json", std::string(sound).replace(sound.find(from), from.size(), to));
    std::string message = refusal();
    folder_.write("manifest.json", sound);
    return message;
  }

  Folder folder_;
  Scene scene_;
  State state_ = random_state(7, 4);
};

TEST_F(Reading, GivesBackEveryBit) { expect_state(); }

TEST_F(Reading, CountsOnlyFinishedFramesAndFromEitherEnd) {
  folder_.write("frames/000001.npz.tmp", "half");
  const DumpReader dump(folder_.path());
  EXPECT_EQ(dump.frame_count(), 1);
  EXPECT_EQ(dump.frame_number(-1), 0);
  EXPECT_THAT(test::refusal_of([&] { static_cast<void>(dump.frame_number(-2)); }),
              testing::HasSubstr("has no frame -2"));
}

TEST_F(Reading, TakesAFrameThatNumPySavedCompressedInOtherTypesAndOrder) {
  run_python(R"(
import sys, numpy as np
arrays = {name: a.astype(np.float64 if a.dtype.kind == "f" else np.int64, order="F") for name, a in np.load(sys.argv[1]).items()}
np.savez_compressed(sys.argv[1], extra=np.array(["text"]), **arrays))",
             folder_ / "frames/000000.npz");
  expect_state();
}

TEST_F(Reading, TakesAManifestWithAByteOrderMarkAndLaterKeys) {
  folder_.write("manifest.json", "\xEF\xBB\xBF{\r\n\"later\": [1]," + folder_.read("manifest.json").substr(1));
  expect_state();
}

TEST_F(Reading, TakesZip64) {
  write_whole(folder_ / "wide.npz", [](OutputFile& file) {
    NpzWriter npz(file, 0);
    npz.add_scalar("a", 2.5);
    npz.finish();
  });
  const std::string bytes = folder_.read("wide.npz");
  std::string storage;
  EXPECT_EQ(NpyArray("a", ZipReader(bytes).read("a.npy", storage)).at(0), 2.5);
}

TEST_F(Reading, ADamagedFrameIsRefusedOrReadRightly) {
  const std::string sound = folder_.read("frames/000000.npz");
  for (std::size_t at = 0; at < sound.size(); at += 3) {
    folder_.write("frames/000000.npz", sound.substr(0, at));
    ASSERT_THAT(refusal(), testing::HasSubstr("000000.npz: is damaged or cut short"));
    std::string changed = sound;
    changed[at] = static_cast<char>(~changed[at]);
    folder_.write("frames/000000.npz", changed);
    if (refusal().find("000000.npz: ") == std::string::npos) expect_state();
  }
}

TEST_F(Reading, AnArraysFaultsAreNamedAndItsSizeIsNotTrusted) {
  const std::string sound = folder_.read("frames/000000.npz");
  const std::size_t header = sound.rfind("position.npy") - 46;  // in the ZIP directory
  const auto refusal_with = [&](std::initializer_list<std::pair<std::size_t, char>> changes) {
    std::string changed = sound;
    for (const auto& [offset, byte] : changes) changed[header + offset] = byte;
    folder_.write("frames/000000.npz", changed);
    return refusal();
  };
  const std::pair<std::size_t, char> deflated{10, 8};
  const std::pair<std::size_t, char> two_gigabytes{27, 0x7F};
  EXPECT_THAT(refusal_with({{16, static_cast<char>(~sound[header + 16])}}),
              testing::HasSubstr("position.npy fails its checksum"));
  EXPECT_THAT(refusal_with({{10, 12}}), testing::HasSubstr("a method other than deflate"));
  EXPECT_THAT(refusal_with({deflated}), testing::HasSubstr("is damaged"));
  EXPECT_THAT(refusal_with({deflated, two_gigabytes}), testing::HasSubstr("is damaged"));

  const std::string swollen = folder_.read("frames/000000.npz");
  std::string storage;
  EXPECT_THROW(static_cast<void>(ZipReader(swollen).read("position.npy", storage)), InputError);
  EXPECT_EQ(storage.size(), 0);
}

TEST_F(Reading, RowsThatTheManifestCannotExplainAreRefused) {
  const State sound = state_;
  const auto refusal_after = [&](const std::function<void()>& spoil) {
    state_ = sound;
    spoil();
    record();
    return refusal();
  };
  EXPECT_THAT(refusal_after([&] { state_.id[3] = 10; }),
              testing::HasSubstr("body 10, in row 3: the manifest has no such id"));
  EXPECT_THAT(refusal_after([&] { state_.id[3] = 0; }), testing::HasSubstr("the ids must rise"));
  EXPECT_THAT(refusal_after([&] { state_.shape[0] = 3; }), testing::HasSubstr("no such shape"));
  EXPECT_THAT(refusal_after([&] { state_.position[1][2] = std::numeric_limits<float>::infinity(); }),
              testing::HasSubstr("position[1] is not finite"));
}

TEST_F(Reading, AManifestsFaultsAreNamed) {
  const std::string deep = std::string(100'000, '[') + std::string(100'000, ']');
  for (const auto& [from, to, cause] : std::vector<std::array<std::string, 3>>{
           {R"("version": 1)", R"("version": 2)", "has format version 2, and this scree reads version 1"},
           {"scree-frames", "other", "is not the manifest of a scree run"},
           {"\n}", "", "is damaged or cut short"},
           {R"("radius":2.0)", R"("radius":"2")", "shapes[1].radius: the value is of the wrong type"},
           {R"("radius":2.0)", R"("radius":)" + deep, "shapes[1].radius: the value is of the wrong type"},
           {R"("radius":2.0)", R"("radius":-2)", "radius: -2 is out of range"},
           {R"("sphere")", R"("torus")", R"(shapes[0].type: "torus" is not a type)"},
           {R"("first_id":0)", R"("first_id":1)", "bodies[0].first_id: it must be 0"},
           {R"("material":0)", R"("material":1)", "bodies[0].material"}}) {
    EXPECT_THAT(refusal_of_manifest(from, to),
                testing::AllOf(testing::HasSubstr("manifest.json: "), testing::HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace scree::file_testing
