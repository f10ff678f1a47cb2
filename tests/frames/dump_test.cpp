#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "host/frames/npz_writer.h"
#include "scree/error.h"
#include "scree/frames.h"
#include "tests/frames/file_testing.h"
#include "tests/frames/states.h"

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

json manifest_of(const Scene& scene, double frame_rate = 0) {
  const Folder folder;
  Recorder(scene, {.substeps = 12}, {.dump = folder.path(), .frame_rate = frame_rate}).flush();
  return json::parse(folder.read("manifest.json"));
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

TEST(Manifest, HoldsTheFormatTheRateAndTheSettings) {
  Scene scene;
  scene.settings = {.dt = 0.01, .steps = 70, .gravity = {0, -2, 0}};
  const json manifest = manifest_of(scene, 25);
  EXPECT_EQ(manifest["format"], "scree-frames");
  EXPECT_EQ(manifest["version"], 1);
  EXPECT_EQ(manifest["frame_rate"], 25);
  EXPECT_EQ(manifest["settings"], json::parse(R"({"dt": 0.01, "steps": 70, "gravity": [0, -2, 0], "sleep": true,
      "substeps": 12, "linear_damping": 0, "angular_damping": 0})"));
  EXPECT_EQ(manifest_of(scene)["frame_rate"], 100);
}

TEST(Manifest, HoldsEveryShapesGeometry) {
  Scene scene;
  scene.shapes = {Shape::sphere(1), Shape::capsule(1, 2), Shape::box({1, 2, 3}), Shape::cylinder(3, 4),
                  Shape::plane({0, 5, 0})};
  scene.shapes[0].name = "ball";
  EXPECT_EQ(manifest_of(scene)["shapes"], json::parse(R"([
      {"name": "ball", "type": "sphere", "radius": 1},
      {"name": "", "type": "capsule", "radius": 1, "half_height": 2},
      {"name": "", "type": "box", "half_extents": [1, 2, 3]},
      {"name": "", "type": "cylinder", "radius": 3, "half_height": 4},
      {"name": "", "type": "plane", "normal": [0, 1, 0]}])"));
}

TEST(Manifest, HoldsAHullAsFacesInTheShapesOwnFrame) {
  Scene scene;
  scene.add(Shape::hull({{5, 0, 0}, {7, 0, 0}, {7, 2, 0}, {5, 2, 0}, {6, 1, 3}, {6, 1, 1}}));
  const json hull = manifest_of(scene)["shapes"][0];
  using Point = std::array<double, 3>;
  EXPECT_THAT(
      hull["vertices"].get<std::vector<Point>>(),
      testing::UnorderedElementsAre(Point{5, 0, 0}, Point{7, 0, 0}, Point{7, 2, 0}, Point{5, 2, 0}, Point{6, 1, 3}));
  std::vector<std::size_t> corners;
  for (const json& face : hull["faces"]) corners.push_back(face.size());
  EXPECT_THAT(corners, testing::UnorderedElementsAre(3, 3, 3, 3, 4));
}

TEST(Manifest, GivesEachBodysTypeMaterialAndName) {
  Scene scene;
  const std::uint32_t rock = scene.add(Material{.name = "rock", .density = 2600});
  scene.add(Body{.type = BodyType::kStatic});
  scene.add(Body{.name = "=\"<a>\",\n\\ \xFF", .type = BodyType::kKinematic});
  scene.add(Body{});
  scene.add(Body{.material = rock});
  scene.fills.push_back({.body = {.material = rock}, .count = {2, 3, 4}});
  scene.fills.push_back({.body = {.type = BodyType::kStatic}, .count = {0, 1, 1}});
  scene.fills.push_back({.body = {.name = "not read"}, .count = {5, 1, 1}});
  const json manifest = manifest_of(scene);
  EXPECT_EQ(manifest["materials"], json::parse(R"([
      {"name": "rock", "density": 2600, "friction": 0.5, "restitution": 0},
      {"name": "", "density": 1000, "friction": 0.5, "restitution": 0}])"));
  EXPECT_EQ(manifest["bodies"], json::parse(R"([
      {"first_id": 0, "count": 1, "type": "static", "material": 1, "name": ""},
      {"first_id": 1, "count": 1, "type": "kinematic", "material": 1, "name": "=\"<a>\",\n\\ \ufffd"},
      {"first_id": 2, "count": 1, "type": "dynamic", "material": 1, "name": ""},
      {"first_id": 3, "count": 25, "type": "dynamic", "material": 0, "name": ""},
      {"first_id": 28, "count": 5, "type": "dynamic", "material": 1, "name": ""}])"));
}

}  // namespace
}  // namespace scree::file_testing
