#include <gmock/gmock.h>

#include "tests/cuda_offline/small_scenes.h"
#include "tests/io/checkpoint/relay.h"

namespace scree::test {
namespace {

TEST(Resume, EverySmallSceneGoesOnFromEveryStep) {
  for (const Scene& scene : small_scenes()) expect_relay_matches(scene, varied_legs(), 1);
}

TEST(Resume, TheReferenceRefusesByName) {
  const file_testing::Folder folder;
  const Scene scene = parse_scene(R"({"bodies": [{"shape": {"type": "sphere", "radius": 1}}]})");
  const auto refuses = testing::ThrowsMessage<InputError>(testing::HasSubstr("reference back end has no checkpoints"));
  const WorldOptions reference{.backend = Backend::kReference};
  EXPECT_THAT([&] { World(scene, reference).save(folder / "a"); }, refuses);
  World(scene).save(folder / "a");
  EXPECT_THAT([&] { World(Checkpoint(folder / "a"), reference); }, refuses);
}

}  // namespace
}  // namespace scree::test
