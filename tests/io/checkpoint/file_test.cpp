#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "host/base/input_file.h"
#include "host/io/checkpoint/checkpoint_file.h"
#include "host/io/checkpoint/scene_columns.h"
#include "host/model/model.h"
#include "host/sim/staging/staged_world.h"
#include "scree/world.h"
#include "tests/cuda_offline/small_scenes.h"
#include "tests/geometry/refusal.h"
#include "tests/io/frames/file_testing.h"

namespace scree::test {
namespace {

using testing::HasSubstr;

class CheckpointFile : public testing::Test {
 protected:
  CheckpointFile() {
    world_.step(22);
    world_.save(file_, {.last_step = 44, .overrides = {"a=1", ""}, .fps = 5});
    bytes_ = folder_.read("saved");
  }

  std::string refusal_of_bytes(std::string_view bytes) {
    folder_.write("other", bytes);
    return refusal_of([&] { World(Checkpoint(folder_ / "other"), {.threads = 1}); });
  }

  static std::string resealed(std::string bytes) {
    bytes.resize(bytes.size() - 8);
    return bytes + fmt::format("{:08x}", extend_crc(0, bytes));
  }

  file_testing::Folder folder_;
  std::filesystem::path file_ = folder_ / "saved";
  Scene scene_ = small_scene("sleep_and_flow");
  World world_{scene_, {.threads = 1}};
  std::string bytes_;
};

TEST_F(CheckpointFile, HoldsTheSceneTheStepAndTheNotes) {
  const Checkpoint checkpoint(file_);
  EXPECT_EQ(checkpoint.step(), 22);
  EXPECT_EQ(checkpoint.scene().source, scene_.source);
  EXPECT_EQ(checkpoint.scene().settings.steps, 44);
  EXPECT_EQ(checkpoint.scene().shapes.at(1).name, "spot");
  EXPECT_EQ(checkpoint.scene().emitters.at(1).rate, 8);
  EXPECT_THAT(checkpoint.notes().overrides, testing::ElementsAre("a=1", ""));
  EXPECT_EQ(checkpoint.notes().fps, 5);
  EXPECT_EQ(checkpoint.notes().every, std::nullopt);
}

TEST_F(CheckpointFile, OpensInNumPy) {
  const nlohmann::json columns = file_testing::read_with_numpy(file_);
  EXPECT_EQ(columns["state.step"]["values"], 22);
  EXPECT_EQ(columns["scene.bodies[].position.x"]["values"], nlohmann::json::parse("[0, 0, 0, 3, 6]"));
  EXPECT_EQ(columns["state.bodies.position[].z"]["values"][2].get<float>(), world_.state().position[2][2]);
}

TEST_F(CheckpointFile, AnyChangedByteIsNoticed) {
  for (std::size_t from_end = 1; from_end <= bytes_.size(); from_end += from_end < 80 ? 1 : 499) {
    std::string changed = bytes_;
    changed[bytes_.size() - from_end] ^= 1;
    EXPECT_THAT(refusal_of_bytes(changed), HasSubstr("damaged")) << from_end;
  }
}

TEST_F(CheckpointFile, WhatIsNotAWholeCheckpointIsRefusedWithTheCause) {
  EXPECT_THAT(refusal_of_bytes(bytes_.substr(0, bytes_.size() / 2)), HasSubstr("other: is damaged or cut short"));
  EXPECT_THAT(refusal_of_bytes(bytes_ + '\n'), HasSubstr("other: is damaged or cut short"));
  EXPECT_THAT(refusal_of_bytes(""), HasSubstr("other: is empty"));
  EXPECT_THAT(refusal_of_bytes(R"({"bodies": []})"), HasSubstr("other: is not a checkpoint"));
  EXPECT_THAT(refusal_of([&] { Checkpoint(folder_ / "none"); }), HasSubstr("none: cannot be read: No such file"));
  EXPECT_THAT(refusal_of([&] { Checkpoint{folder_.path()}; }), HasSubstr("is a folder"));
}

TEST_F(CheckpointFile, ALaterVersionIsNamed) {
  bytes_.replace(bytes_.rfind("0003 "), 4, "0004");
  EXPECT_THAT(refusal_of_bytes(resealed(bytes_)), HasSubstr("version 4, and this scree reads up to version 3; use a"));
}

TEST_F(CheckpointFile, AColumnThatWouldInflateHugelyIsRefusedFirst) {
  const std::size_t header = bytes_.rfind("state.step.npy") - 46;  // in the ZIP directory
  bytes_[header + 10] = 8;                                         // deflated
  bytes_[header + 27] = 0x40;                                      // to 1 GiB
  EXPECT_THAT(refusal_of_bytes(resealed(bytes_)), HasSubstr("state.step is longer than a file of this size can hold"));
}

TEST_F(CheckpointFile, AStateThatDoesNotFitItsSceneNeverReachesAKernel) {
  const Scene scene = small_scene("stack_and_pusher");
  const SavedState sound{.bodies = stage_world(build_model(scene)).bodies,
                         .last_step = {},
                         .dormant = {},
                         .prepared = {},
                         .flow_counts = {}};
  const auto refusal_after = [&](const std::function<void(SavedState&)>& spoil) {
    SavedState state = sound;
    spoil(state);
    checkpoint::Saver(scene).save(file_, state, {}, true);
    return refusal_of_bytes(folder_.read("saved"));
  };
  const auto add_contact = [](kernels::Index b, kernels::Index points) {
    return [=](SavedState& state) {
      kernels::CachedContact& contact = state.last_step.contacts.emplace_back();
      contact.key = {1, b, 0};
      contact.points = kernels::PointRange::of(0, points);
    };
  };
  EXPECT_THAT(refusal_after([](SavedState&) {}), testing::Not(HasSubstr("damaged")));
  EXPECT_THAT(refusal_after([](SavedState& s) { s.bodies.velocity.pop_back(); }), HasSubstr("lengths of its arrays"));
  EXPECT_THAT(refusal_after([](SavedState& s) { s.bodies.traits[1].shape = 99; }), HasSubstr("shapes"));
  EXPECT_THAT(refusal_after([](SavedState& s) { s.added = {{.first_id = 1}}; }), HasSubstr("added bodies"));
  EXPECT_THAT(refusal_after([](SavedState& s) { s.bodies.traits[1].flags |= kernels::kWaiting; }), HasSubstr("types"));
  EXPECT_THAT(refusal_after([](SavedState& s) { s.bodies.id.back() = 9999; }), HasSubstr("added bodies"));
  EXPECT_THAT(refusal_after([](SavedState& s) { s.flow_counts = {1}; }), HasSubstr("emitters and sinks"));
  EXPECT_THAT(refusal_after(add_contact(9999, 0)), HasSubstr("contacts"));
  EXPECT_THAT(refusal_after(add_contact(2, 1)), HasSubstr("contacts"));
}

TEST_F(CheckpointFile, AFailedWriteLeavesTheOldFileAndALinkIsFollowed) {
  world_.step();
  std::filesystem::create_directory(folder_ / "saved.scree-tmp");
  EXPECT_THAT([&] { world_.save(file_); }, testing::ThrowsMessage<RunError>(HasSubstr("cannot write")));
  EXPECT_EQ(folder_.read("saved"), bytes_);
  EXPECT_THAT([&] { world_.save(folder_ / "saved.scree-tmp"); },
              testing::ThrowsMessage<RunError>(HasSubstr("regular file")));
  std::filesystem::create_symlink("target", folder_ / "link");
  world_.save(folder_ / "link");
  world_.save(folder_ / "link");
  EXPECT_TRUE(is_symlink(folder_ / "link"));
  EXPECT_EQ(Checkpoint(folder_ / "target").step(), 23);
}

TEST_F(CheckpointFile, ASaveSparesTheUsersTmpFileAndClearsWhatAKillLeft) {
  folder_.write("saved.tmp", "mine");
  folder_.write("saved.scree-tmp", "half");
  world_.step();
  world_.save(file_);
  EXPECT_EQ(Checkpoint(file_).step(), 23);
  EXPECT_EQ(folder_.read("saved.tmp"), "mine");
  EXPECT_FALSE(exists(folder_ / "saved.scree-tmp"));
}

TEST(SceneHash, FollowsTheSceneButNotItsFileOrItsSteps) {
  Scene scene = small_scene("sleep_and_flow");
  const std::string hash = scene_hash(scene);
  scene.source = "elsewhere";
  ++scene.settings.steps;
  EXPECT_EQ(scene_hash(scene), hash);
  scene.settings.approximate_nets = true;
  EXPECT_NE(scene_hash(scene), hash);
  scene.settings.approximate_nets = false;
  scene.emitters[1].seed = 1;
  EXPECT_NE(scene_hash(scene), hash);
}

}  // namespace
}  // namespace scree::test
