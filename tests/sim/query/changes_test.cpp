// Queries on a world that steps, sleeps, gains and loses bodies, and is saved.
#include <gmock/gmock.h>

#include "tests/io/frames/file_testing.h"
#include "tests/sim/query/random_queries.h"

namespace scree::test {
namespace {

// Balls fall from an emitter into a sink, beside a box that goes to sleep and a kinematic one that stands still.
Scene fountain() {
  Scene scene = alone(Shape::plane({0, 0, 1}));
  const std::uint32_t box = scene.add(Shape::box({0.5, 0.5, 0.5}));
  scene.add(Body{.shape = box, .position = {5, 0, 0.5}});
  scene.add(Body{.type = BodyType::kKinematic, .shape = box, .position = {-5, 0, 0.5}});
  const std::uint32_t slab = scene.add(Shape::box({2, 2, 0.5}));
  scene.emitters.push_back(
      {.shapes = {scene.add(Shape::sphere(0.1))}, .region = {slab, {0, 0, 3}}, .count = 2000, .rate = 300});
  scene.sinks.push_back({.region = {slab, {0, 0, 0.5}}});
  return scene;
}

Queries::Ids everything_in(const World& world, BodyTypes types = {}) {
  return world.queries().overlap({.shape = Shape::sphere(100), .filter = {.types = types}});
}

std::vector<Ray> rain() {
  std::vector<Ray> rays = random_public_rays(1, 3000, 0, 3);
  for (Ray& ray : rays) ray = {{ray.origin.x, ray.origin.y, 5}, {0, 0, -1}};
  return rays;
}

TEST(ChangingWorld, QueriesSeeJustTheBodiesThatExistAndChangeNoBit) {
  World world = world_on_one_thread(fountain());
  World unasked = world_on_one_thread(fountain());
  const Queries queries = world.queries();
  for (int step = 0; step < 200; ++step) {
    const State state = world.state();
    ASSERT_EQ(everything_in(world), state.id) << step;
    for (std::size_t i = 3; i < state.size(); ++i) {
      const auto [x, y, z] = state.position[i];
      ASSERT_THAT(queries.overlap({Shape::sphere(1e-3), {x, y, z}}), testing::Contains(state.id[i])) << step;
    }
    if (step % 50 == 0) world.release_scratch();
    world.step();
  }
  unasked.step(200);
  EXPECT_EQ(state_hash(world.state()), state_hash(unasked.state()));
  EXPECT_GT(world.flows().removed.at(0), 500);
  EXPECT_TRUE(queries.cast(rain()) == unasked.queries().cast(rain())) << "a refitted tree and a new one";

  ASSERT_EQ(world.summary().sleeping, 1);
  EXPECT_EQ(queries.cast({{5, 0, 9}, {0, 0, -1}, 9, {.types = {BodyType::kDynamic}}}).value().body, 1);
  EXPECT_THAT(everything_in(world, {BodyType::kStatic}), testing::ElementsAre(0));
}

TEST(ChangingWorld, ABatchSeesTheMomentAtWhichItWasAsked) {
  std::vector<Queries::Hits> expected;
  std::vector<std::future<Queries::Hits>> batches;
  {
    World world = world_on_one_thread(fountain());
    const Queries queries = world.queries();
    World moved = std::move(world);
    for (int moment = 0; moment < 8; ++moment) {
      moved.step(10);
      expected.push_back(queries.cast(rain()));
      batches.push_back(queries.cast_async(rain()));
      if (moment == 4) moved.release_scratch();
    }
  }
  for (std::size_t moment = 0; moment < batches.size(); ++moment) {
    EXPECT_TRUE(batches[moment].get() == expected[moment]) << moment;
    EXPECT_FALSE(expected[moment] == expected[(moment + 1) % expected.size()]);
  }
}

TEST(ChangingWorld, AResumedOneGivesTheSameAnswers) {
  const file_testing::Folder folder;
  World world = world_on_one_thread(fountain());
  world.step(90);
  world.save(folder / "saved.npz");
  const World resumed(Checkpoint(folder / "saved.npz"), {.backend = Backend::kCpu, .threads = 1});
  EXPECT_TRUE(resumed.queries().cast(rain()) == world.queries().cast(rain()));
  EXPECT_EQ(everything_in(resumed), world.state().id);
  EXPECT_THAT(everything_in(resumed, {BodyType::kKinematic}), testing::ElementsAre(2));
}

}  // namespace
}  // namespace scree::test
