#include <gmock/gmock.h>

#include "scree/error.h"
#include "tests/sim/query/random_queries.h"

namespace scree::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(QueryApi, AHitHasItsBodyDistancePointAndNormal) {
  Scene scene = alone(Shape::plane({0, 0, 1}));
  scene.add(Body{.shape = scene.add(Shape::box({1, 1, 1})), .position = {5, 0, 1}});
  const World world = world_on_one_thread(scene);
  const Queries queries = world.queries();
  for (const double length : {1e-300, 1.0, 1e30}) {
    EXPECT_EQ(queries.cast({{0, 0.5, 1}, {length, 0, 0}}), (Hit{1, 0, 4, {4, 0.5, 1}, {-1, 0, 0}}));
  }
  EXPECT_TRUE(queries.any_hit({{0, 0.5, 1}, {1, 0, 0}, 4}));
  EXPECT_FALSE(queries.any_hit({{0, 0.5, 1}, {1, 0, 0}, 3.99}));
  EXPECT_EQ(queries.cast({{0, 0, 1}, {0, 0, 1}}), std::nullopt);
}

TEST(QueryApi, NumbersTrianglesAsTheSceneDoes) {
  Shape strip = Shape::mesh({}, {{0, 0, 1}, {0, 1, 2}, {2, 1, 0}});  // one with no area, and one twice
  for (std::uint32_t i = 0; i < 30; ++i) {
    const double x = 2.0 * (i * 7 % 30);
    strip.points.insert(strip.points.end(), {{x, 0, 0}, {x + 1, 0, 0}, {x, 1, 0}});
    if (i > 0) strip.triangles.push_back({3 * i, 3 * i + 1, 3 * i + 2});
  }
  const World world = world_on_one_thread(alone(strip));
  for (std::uint32_t i = 0; i < 30; ++i) {
    const Vec3 above{2.0 * (i * 7 % 30) + 0.2, 0.2, 1};
    const std::uint32_t number = i == 0 ? 1 : i + 2;
    EXPECT_EQ(world.queries().cast({above, {0, 0, -1}}).value().part, number);
    EXPECT_EQ(world.queries().sweep({Shape::sphere(0.1), above, {}, {0, 0, -1}}).value().part, number);
  }
}

TEST(QueryApi, FiltersByGroupTypeAndId) {
  Scene scene;
  scene.add(Shape::sphere(0.4));
  for (const BodyType type : {BodyType::kDynamic, BodyType::kStatic, BodyType::kKinematic, BodyType::kParticle}) {
    const auto id = static_cast<std::uint32_t>(scene.bodies.size());
    scene.add(Body{.type = type, .position = {1.0 * id, 0, 0}, .group = 1U << id, .mask = 0});
  }
  scene.add(Body{.type = BodyType::kKinematic, .shape = scene.add(Shape::plane({-1, 0, 0})), .position = {4, 0, 0}});
  const World world = world_on_one_thread(scene);
  const auto expect_only = [&](const QueryFilter& filter, const Queries::Ids& ids) {
    const Queries queries = world.queries();
    const Ray ray{{-1, 0, 0}, {1, 0, 0}, 9, filter};
    EXPECT_EQ(queries.overlap({.shape = Shape::sphere(9), .filter = filter}), ids);
    ASSERT_EQ(queries.any_hit(ray), !ids.empty());
    if (ids.empty()) return;
    EXPECT_EQ(queries.cast(ray).value().body, ids[0]);
    EXPECT_EQ(queries.sweep({Shape::sphere(0.1), ray.origin, {}, ray.direction, 9, filter}).value().body, ids[0]);
  };
  expect_only({}, {0, 1, 2, 3, 4});
  expect_only({.mask = 12}, {2, 3});
  expect_only({.mask = 0}, {});
  expect_only({.types = {BodyType::kDynamic}}, {0});
  expect_only({.types = {BodyType::kStatic, BodyType::kParticle}}, {1, 3});
  expect_only({.types = {BodyType::kKinematic}}, {2, 4});
  expect_only({.types = {BodyType::kKinematic}, .ignored = 2}, {4});
  expect_only({.ignored = 99}, {0, 1, 2, 3, 4});
}

// The rays are more than one portion.
TEST(QueryApi, AnswersAlikeSinglyInBatchesLaterAndOnThreads) {
  const Scene scene = scene_of_every_shape(5, 200, 8);
  const std::vector<Ray> rays = random_public_rays(5, 20000, 200, 8);
  const std::vector<Sweep> sweeps = random_sweeps(5, 600, 200, 8);
  const std::vector<Overlap> overlaps = at_their_starts(sweeps);
  const World one = world_on_one_thread(scene);
  const World two(scene, {.backend = Backend::kCpu, .threads = 2});
  const auto expect_alike = [&](const auto& batch, auto ask, auto later) {
    const auto answers = ask(two.queries(), batch);
    EXPECT_TRUE(later.get() == answers);
    for (std::size_t i = 0; i < batch.size(); ++i) ASSERT_TRUE(ask(one.queries(), batch[i]) == answers[i]) << i;
    EXPECT_TRUE(ask(one.queries(), std::span(batch).first(0)).empty());
  };
  const Queries queries = one.queries();
  expect_alike(
      rays, [](Queries q, const auto& what) { return q.cast(what); }, queries.cast_async(rays));
  expect_alike(
      rays, [](Queries q, const auto& what) { return q.any_hit(what); }, queries.any_hit_async(rays));
  expect_alike(
      sweeps, [](Queries q, const auto& what) { return q.sweep(what); }, queries.sweep_async(sweeps));
  expect_alike(
      overlaps, [](Queries q, const auto& what) { return q.overlap(what); }, queries.overlap_async(overlaps));
}

TEST(QueryApi, FindsNothingInAnEmptyWorld) {
  const World world = world_on_one_thread({});
  EXPECT_FALSE(world.queries().cast({{}, {1, 0, 0}}));
  EXPECT_FALSE(world.queries().sweep({.shape = Shape::sphere(1), .direction = {1, 0, 0}}));
  EXPECT_THAT(world.queries().overlap({Shape::sphere(1)}), ElementsAre());
}

template <class Ask>
void expect_refusal(Ask ask, const char* message) {
  EXPECT_THAT(ask, testing::ThrowsMessage<InputError>(HasSubstr(message)));
}

TEST(QueryApi, RefusesABadRayByItsIndex) {
  const World world = world_on_one_thread(alone(Shape::sphere(1)));
  const auto expect = [&](const Ray& bad, const char* message) {
    std::vector<Ray> rays(6000, {{}, {1, 0, 0}});
    rays[5000] = rays[5999] = bad;
    expect_refusal([&] { return world.queries().cast(rays); }, message);
    expect_refusal([&] { return world.queries().any_hit(rays); }, message);
    expect_refusal([&] { return world.queries().cast_async(rays); }, message);
    expect_refusal([&] { return world.queries().any_hit_async(rays); }, message);
  };
  expect({}, "rays[5000].direction: it must not be zero");
  expect({{}, {1, NAN, 0}}, "rays[5000].direction[1]: nan is out of range");
  expect({{}, {INFINITY, 0, 0}}, "rays[5000].direction[0]: inf");
  expect({{0, 0, 2e9}, {1, 0, 0}}, "rays[5000].origin[2]");
  expect({{}, {1, 0, 0}, -1}, "rays[5000].max_distance: -1");
  expect({{}, {1, 0, 0}, NAN}, "rays[5000].max_distance: nan");
}

TEST(QueryApi, RefusesABadShapeByItsIndex) {
  const World world = world_on_one_thread(alone(Shape::sphere(1)));
  const Sweep good{Shape::sphere(1), {}, {}, {1, 0, 0}};
  const auto expect = [&](const Sweep& bad, const std::string& message) {
    const std::vector<Sweep> sweeps{good, bad};
    expect_refusal([&] { return world.queries().sweep(sweeps); }, ("sweeps[1]." + message).c_str());
    expect_refusal([&] { return world.queries().sweep_async(sweeps); }, ("sweeps[1]." + message).c_str());
    if (bad.direction == Vec3{}) return;
    expect_refusal([&] { return world.queries().overlap(at_their_starts(sweeps)); },
                   ("overlaps[1]." + message).c_str());
  };
  const auto with = [&](const Shape& shape) { return Sweep{shape, {}, {}, good.direction}; };
  expect(with(Shape::mesh({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {{0, 1, 2}})), "shape: a mesh is not convex");
  expect(with(Shape::plane({0, 0, 1})), "shape: a plane");
  expect(with(Shape::compound({{}})), "shape: a compound");
  expect(with(Shape::sphere(NAN)), "shape.radius: nan is out of range");
  expect(with(Shape::hull({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}})), "shape.points: ");
  expect({good.shape, {NAN, 0, 0}, {}, good.direction}, "position[0]");
  expect({good.shape, {}, {0, 0, 0, 0}, good.direction}, "orientation");
  expect({good.shape}, "direction: it must not be zero");
}

TEST(QueryApi, IsRefusedByTheReference) {
  const World world(alone(Shape::sphere(1)), {.backend = Backend::kReference});
  expect_refusal([&] { return world.queries(); }, "the reference back end has no queries");
}

}  // namespace
}  // namespace scree::test
