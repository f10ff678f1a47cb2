#include <algorithm>
#include <map>
#include <numeric>

#include "scree/worlds.h"
#include "tests/physics/harness.h"

namespace scree::test {
namespace {

constexpr double kRadius = 0.1;

Emitter ball_emitter(Scene& scene, const Shape& region, const Vec3& position, std::uint32_t count, double rate) {
  return {.shapes = {scene.add(Shape::sphere(kRadius))},
          .region = {scene.add(region), position},
          .count = count,
          .rate = rate};
}

TEST_P(Kernels, AnEmitterKeepsItsRateWithinItsRegionAndNeverOverlaps) {
  Scene scene = bin_scene(1.5);
  scene.emitters.push_back(ball_emitter(scene, Shape::cylinder(1, 0.3), {0, 0, 2}, 200, 120));
  scene.emitters[0].start = 0.5;
  scene.emitters[0].body.velocity = {0, 0, -2};
  scene.emitters[0].sizes = {.law = SizeLaw::kUniform, .min = 0.5, .max = 1.5};
  World world = start(scene);
  std::map<std::uint32_t, float> seen;  // the scales
  for (int step = 1; step <= 150; ++step) {
    world.step();
    const State state = world.state();
    const Frame frame = frame_of(world);
    for (std::size_t i = 5; i < state.size(); ++i) {
      if (!seen.emplace(state.id[i], state.scale[i]).second) continue;
      EXPECT_LE(std::hypot(frame[i].position.x, frame[i].position.y), 1);
      EXPECT_LE(std::abs(frame[i].position.z - 2), 0.3);
      EXPECT_EQ(frame[i].velocity, dvec3(0, 0, -2));
      for (std::size_t j = 5; j < state.size(); ++j) {
        ASSERT_TRUE(i == j ||
                    distance(frame[i].position, frame[j].position) >= kRadius * (state.scale[i] + state.scale[j]));
      }
    }
    const int due = std::clamp(2 * (step - 30), 0, 200);
    ASSERT_LE(seen.size(), due);
    ASSERT_GE(static_cast<int>(seen.size()), due - 5);
    ASSERT_EQ(world.flows().emitted, std::vector<std::uint64_t>{seen.size()});
  }
  const State end = world.state();
  ASSERT_EQ(end.size(), 205);
  for (std::uint32_t id = 5; id < 205; ++id) EXPECT_EQ(end.scale[id], seen.at(id));
}

TEST_P(Kernels, AFullEmitterWaitsAndGoesOnWhenThereIsRoom) {
  Scene scene = empty_scene({});
  scene.emitters.push_back(ball_emitter(scene, cube(0.01), {}, 10, 600));
  scene.sinks.push_back({.region = {scene.add(Shape::sphere(1))}, .start = 1});
  World world = start(scene);
  world.step(59);
  EXPECT_EQ(world.flows().emitted[0], 1);
  EXPECT_EQ(world.flows().removed[0], 0);
  world.step(30);
  EXPECT_EQ(world.flows().emitted[0], 10);
  EXPECT_EQ(world.flows().removed[0], 10);
  EXPECT_EQ(world.state().size(), 0);
}

// Two streams fall past a sleeping stack and a plane whose ids lie after bodies that are soon gone.
Scene stream_scene() {
  Scene scene = empty_scene();
  scene.settings.sleep = true;
  for (int i = 0; i < 20; ++i) add(scene, Shape::sphere(kRadius), {.position = {10.0 + i, 0, 1}});
  add(scene, Shape::box({1, 1, 0.1}), {.type = BodyType::kStatic, .position = {0, 5, 0}});
  for (const double z : {0.6, 1.6}) add(scene, cube(0.5), {.position = {0, 5, z}});
  add(scene, Shape::plane({1, 0, 1}), {.type = BodyType::kStatic, .position = {-2, 0, 0}});
  scene.emitters.push_back(ball_emitter(scene, cube(0.5), {-2, 0, 2}, 1000000, 60));
  scene.emitters.push_back(ball_emitter(scene, cube(0.5), {0, 0, 2}, 1000000, 45));
  scene.sinks.push_back({.region = {scene.add(Shape::plane({0, 0, 1})), {0, 0, -1}}});
  return scene;
}

TEST_P(Kernels, AnEndlessStreamKeepsItsIdsItsCountsAndItsMemory) {
  World world = start(stream_scene());
  world.step(200);
  const std::size_t memory = world.profile().memory_bytes;
  world.step(800);
  const State state = world.state();
  const Flows flows = world.flows();
  EXPECT_EQ(state.size(), 24 + flows.emitted[0] + flows.emitted[1] - flows.removed[0]);
  EXPECT_NEAR(static_cast<double>(flows.emitted[0]), 1000, 3);
  EXPECT_NEAR(static_cast<double>(flows.emitted[1]), 750, 3);
  EXPECT_TRUE(std::ranges::adjacent_find(state.id, std::greater_equal{}) == state.id.end());
  EXPECT_EQ(state.id[0], 20);
  EXPECT_NEAR(state.id.back(), 24 + 1000000 + 750, 3);
  EXPECT_EQ(world.summary().sleeping, 2);
  EXPECT_EQ(world.contacts().at(0).a, 20);
  EXPECT_LT(world.profile().memory_bytes, 2 * memory);
}

// The sinks overlap, and some open late. In a pack, the other world's lie in the same place.
TEST_P(Kernels, OfManySinksTheFirstThatHoldsABodyTakesIt) {
  Random random(6);
  Scene scene = empty_scene({});
  const std::array regions{scene.add(Shape::box({1, 0.5, 0.2})), scene.add(Shape::sphere(0.6)),
                           scene.add(Shape::plane({0, 0, 1}))};
  const std::uint32_t grain = scene.add(Shape::sphere(0.01));
  for (std::size_t i = 0; i < 300; ++i) {
    const bool is_plane = i % 50 == 49;
    const dquat rotation = i % 100 == 49 ? dquat(1, 0, 0, 0) : random.rotation();
    const dvec3 position = is_plane ? rotation * dvec3(0, 0, random.uniform(-4, -3)) : random.in_cube(-4, 4);
    scene.sinks.push_back(
        {.region = {regions.at(is_plane ? 2 : i % 2), vec(position), quat(rotation)}, .start = i % 7 == 0 ? 1.0 : 0.0});
  }
  const auto takes = [&](const Sink& sink, const dvec3& point) {
    const auto [x, y, z, w] = sink.region.orientation;
    const dvec3 local = conjugate(dquat(w, x, y, z)) * (point - from(sink.region.position));
    if (sink.start > 0) return false;
    if (sink.region.shape == regions[0]) return all(lessThanEqual(abs(local), dvec3(1, 0.5, 0.2)));
    return sink.region.shape == regions[1] ? length(local) <= 0.6 : local.z <= 0;
  };
  std::vector<std::uint64_t> expected(scene.sinks.size());
  for (int i = 0; i < 2000; ++i) {
    const dvec3 point = random.in_cube(-4, 4);
    scene.add(Body{.shape = grain, .position = vec(point), .mask = 0});
    const auto first = std::ranges::find_if(scene.sinks, [&](const Sink& sink) { return takes(sink, point); });
    if (first != scene.sinks.end()) ++expected[first - scene.sinks.begin()];
  }
  EXPECT_GT(std::ranges::count_if(expected, [](std::uint64_t count) { return count > 0; }), 150);

  World world = start(scene);
  world.step();
  EXPECT_EQ(world.flows().removed, expected);
  Worlds worlds(scene, 2, {.backend = GetParam()});
  worlds.step();
  EXPECT_EQ(worlds.flows(0).removed, expected);
  EXPECT_EQ(worlds.flows(1).removed, expected);
}

// More bodies elsewhere change when the host adds and drops bodies.
TEST_P(Kernels, AStreamHasTheSameBitsHoweverItIsBatchedAndStocked) {
  World plain = start(stream_scene());
  plain.step(150);
  World tight(stream_scene(), {.backend = GetParam(), .threads = 1, .initial_capacity = 1});
  for (int step = 0; step < 150; ++step) tight.step();
  EXPECT_EQ(state_hash(tight.state()), state_hash(plain.state()));

  Scene crowded = stream_scene();
  crowded.fills.push_back({.body = {.type = BodyType::kStatic, .position = {100, 0, 0}},
                           .shapes = {0},
                           .count = {40, 40, 1},
                           .spacing = {1, 1, 1}});
  const Frame other = after(crowded, 150);
  const Frame expected = frame_of(plain);
  ASSERT_EQ(other.size(), expected.size() + 1600);
  for (std::size_t i = 4; i < expected.size(); ++i) EXPECT_EQ(other[i + 1600].position, expected[i].position);
}

}  // namespace
}  // namespace scree::test
