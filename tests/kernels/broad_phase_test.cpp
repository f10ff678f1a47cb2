#include "kernels/space/broad_phase.h"

#include <gtest/gtest.h>

#include <functional>

#include "host/reference/narrow_phase.h"
#include "host/sim/staging/upload.h"
#include "kernels/core/device/cpu/cpu_device.h"
#include "tests/support/random_shapes.h"

namespace scree {
namespace {

using kernels::GridEntry;
using kernels::Index;
using Pairs = std::vector<std::pair<Index, Index>>;

// The broad phase by itself.
class Search {
 public:
  explicit Search(const StagedWorld& staged) : world_(upload(device_, staged)) {
    record(0);
    if (counter(kernels::kPairs) > 0) record(counter(kernels::kPairs));
  }

  [[nodiscard]] Pairs pairs() const {
    Pairs pairs;
    const kernels::PairKeys keys = world_.view().keys;
    for (Index i = 0; i < counter(kernels::kPairs); ++i)
      pairs.emplace_back(keys.low(phase_.pairs()[i]), keys.high(phase_.pairs()[i]));
    return pairs;
  }

  [[nodiscard]] Pairs brute_force() const {
    Pairs pairs;
    for (Index a = 0; a < world_.layout.bodies; ++a) {
      for (Index b = a + 1; b < world_.layout.bodies; ++b) {
        if (may_touch(a, b)) pairs.emplace_back(a, b);
      }
    }
    return pairs;
  }

  [[nodiscard]] std::size_t pair_tests() const {
    const kernels::PairSearch search{world_.view(), phase_.grid()};
    std::size_t tests = std::size_t{world_.layout.planes} * counter(kernels::kGridEntries);
    for (Index i = 0; i < counter(kernels::kGridEntries); ++i) {
      search.runs(search.grid.sorted[i], [&](Index first, Index end, kernels::PairSearch::Claim /*claim*/) {
        constexpr Index kWidth = kernels::Lanes<kernels::ScanLane>::kWidth;
        for (; first < end && search.skip_ahead(i, first, end); first += kWidth) tests += std::min(end - first, kWidth);
        return true;
      });
    }
    return tests;
  }

  [[nodiscard]] bool has_few_moved() const { return kernels::PairSearch{world_.view(), phase_.grid()}.has_few_moved(); }
  [[nodiscard]] GridEntry entry(Index body) const { return phase_.grid().by_body[body]; }
  [[nodiscard]] std::size_t bytes() const { return device_.bytes_held(); }

 private:
  void record(Index pairs) {
    scratch_.release();
    phase_.ask_for(scratch_, world_.layout, {.pairs = pairs, .slot_tree = 1});
    scratch_.allocate(device_);
    world_.counters.span().set(kernels::kStatus, kernels::kRunning);
    device_.once(kernels::BeginStep{world_.counters.span()});
    device_.for_each(world_.view().world_count(), kernels::ClearWorldCounts{world_.world_counts.span()});
    phase_.record(device_, world_.view());
  }

  [[nodiscard]] Index counter(kernels::Counter which) const { return world_.counters.span()[which]; }

  // Planes come first in these scenes, and stand still.
  [[nodiscard]] bool may_touch(Index a, Index b) const {
    const kernels::BodyTraits of_a = world_.bodies.traits.span()[a];
    const kernels::BodyTraits of_b = world_.bodies.traits.span()[b];
    if (of_a.world != of_b.world || !(of_a.has(kernels::kDynamicBody) || of_b.has(kernels::kDynamicBody))) return false;
    const kernels::Surface surface_a = world_.surfaces.span()[of_a.surface];
    const kernels::Surface surface_b = world_.surfaces.span()[of_b.surface];
    if ((surface_a.group & surface_b.mask) == 0 || (surface_b.group & surface_a.mask) == 0) return false;
    const GridEntry one = entry(a);
    const GridEntry other = entry(b);
    if (!one.has_moved() && !other.has_moved() && one.body != kernels::kNoIndex) return false;
    if (one.body != kernels::kNoIndex) {
      const kernels::Float4 ball_a = phase_.grid().ball_of_body[a];
      const kernels::Float4 ball_b = phase_.grid().ball_of_body[b];
      return all(lessThanEqual(one.low, other.high)) && all(lessThanEqual(other.low, one.high)) &&
             kernels::length_squared(ball_b.xyz() - ball_a.xyz()) <= (ball_a.w + ball_b.w) * (ball_a.w + ball_b.w);
    }
    const kernels::GridPlane plane = phase_.grid().planes[a];
    if (((plane.tag | other.tag) & kernels::kMovedTag) == 0) return false;
    const glm::dvec3 lowest = mix(other.high, other.low, greaterThan(plane.normal, glm::vec3(0)));
    return dot(lowest - glm::dvec3(plane.origin), glm::dvec3(plane.normal)) <= 0;
  }

  kernels::CpuDevice device_{2, 4, std::size_t{1} << 32U};
  kernels::WorldBuffers<kernels::CpuDevice> world_;
  kernels::Scratch<kernels::CpuDevice> scratch_;
  kernels::BroadPhase<kernels::CpuDevice> phase_;
};

Vec3 vec(const glm::dvec3& v) { return {v.x, v.y, v.z}; }
StagedWorld image_of(const Scene& scene) { return stage_world(build_model(scene)); }

// Every shape and type of body, with sizes over three decades, some of them fast.
Scene jumble(std::uint64_t seed) {
  test::Random random(seed);
  Scene scene;
  scene.add(Body{.type = BodyType::kStatic, .shape = scene.add(random.shape(ShapeType::kPlane))});
  for (std::size_t i = 0; i < 600; ++i) {
    const double size = std::pow(10.0, i % 40 == 0 ? random.uniform(0, 1) : random.uniform(-2, 0));
    const glm::dquat turn = random.rotation();
    Body body{.type = i % 7 == 0 ? BodyType::kStatic : (i % 11 == 0 ? BodyType::kKinematic : BodyType::kDynamic),
              .shape = scene.add(random.shape(test::kConvexTypes.at(i % 5), 0.2 * size, size)),
              .position = vec(random.in_cube(-4, 4)),
              .orientation = {turn.x, turn.y, turn.z, turn.w}};
    if (body.type != BodyType::kStatic) {
      body.velocity = vec(random.direction() * (i % 13 == 0 ? 300.0 : 2.0));
      body.angular_velocity = vec(random.in_cube(-3, 3));
    }
    scene.add(body);
  }
  return scene;
}

TEST(BroadPhase, FindsTheBruteForcePairsForAnyMixOfSizes) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    StagedWorld staged = image_of(jumble(seed));
    staged.layout.hash_bits = 4 + 2 * static_cast<Index>(seed);
    const Search search(staged);
    EXPECT_GT(search.pairs().size(), 1000);
    EXPECT_EQ(search.pairs(), search.brute_force()) << seed;
  }
}

// With few moved bodies, those search their whole level; with many, every body searches half of it.
TEST(BroadPhase, FindsThePairsOfMovedBodiesByEitherMethod) {
  for (const std::size_t one_in : {1U, 2U, 9U}) {
    StagedWorld staged = image_of(jumble(11));
    for (std::size_t i = 0; i < staged.layout.bodies; ++i) {
      if (i % one_in == 0 && i > 0) continue;
      staged.bodies.traits[i].flags &= ~kernels::kFreshBody;
      staged.bodies.velocity[i] = {};
    }
    const Search search(staged);
    EXPECT_EQ(search.has_few_moved(), one_in == 9);
    EXPECT_GT(search.pairs().size(), 100);
    EXPECT_EQ(search.pairs(), search.brute_force()) << one_in;
  }
}

TEST(BroadPhase, KeepsWorldsApart) {
  StagedWorld staged = image_of(jumble(9));
  for (std::size_t i = 0; i < staged.layout.bodies; ++i)
    staged.bodies.traits[i].world = static_cast<Index>(i % 3) * (kernels::kMostPackedWorlds / 2 - 1);
  staged.layout.worlds = kernels::kMostPackedWorlds;
  staged.world_params.resize(staged.layout.worlds, staged.world_params.front());
  staged.layout.hash_bits = 5;
  const Search search(staged);
  EXPECT_EQ(search.pairs(), search.brute_force());
}

TEST(BroadPhase, BoundsHoldEachShapeOverItsTravelAndLieWithinTheReferences) {
  const Model model = build_model(jumble(7));
  const Search search(stage_world(model));
  constexpr double kRounding = 1e-5;
  for (Index i = 1; i < model.bodies.size(); ++i) {
    reference::RigidBody body = reference::make_body(model, model.bodies[i]);
    const glm::dvec3 low(search.entry(i).low);
    const glm::dvec3 high(search.entry(i).high);
    const reference::Aabb outer = reference::swept_bounds(body, model.settings);
    EXPECT_TRUE(all(lessThan(outer.lower, low + kRounding)) && all(lessThan(high - kRounding, outer.upper))) << i;
    for (int end = 0; end < 2; ++end) {
      const reference::Aabb inner = reference::bounds_of(body.pose);
      EXPECT_TRUE(all(lessThan(low - kRounding, inner.lower)) && all(lessThan(inner.upper, high + kRounding))) << i;
      body.pose.centre += body.velocity.linear * model.settings.dt;
      body.pose.orientation = reference::turned(body.pose.orientation, body.velocity.angular * model.settings.dt);
    }
  }
}

TEST(BroadPhase, SpheresOnCellBordersInSixteenSlotsGiveEachPairOnce) {
  Scene scene;
  scene.settings.gravity = {};
  const std::uint32_t ball = scene.add(Shape::sphere(0.5));
  test::Random random(3);
  for (int i = 0; i < 2000; ++i) scene.add(Body{.shape = ball, .position = vec(random.in_cube(-6, 6))});
  // A low corner lies a radius and a skin from the centre, and a cell is two of those wide.
  for (std::size_t i = 0; i < 2000; i += 3) {
    const double cell = 1.04 * (i % 2 == 0 ? 1.00001 : 1);
    scene.bodies[i].position = vec(round(random.in_cube(-5, 5)) * cell + 0.52);
  }
  StagedWorld staged = image_of(scene);
  staged.layout.hash_bits = 4;
  const Search search(staged);
  EXPECT_GT(search.pairs().size(), 4000);
  EXPECT_EQ(search.pairs(), search.brute_force());
}

TEST(BroadPhase, FarOutWhereFloatsAreCoarserThanBodiesPairsAreStillExact) {
  Scene scene;
  const std::uint32_t grain = scene.add(Shape::sphere(0.01));
  test::Random random(4);
  for (const double far : {3e4, -1e6, 9e8}) {
    for (int i = 0; i < 100; ++i) scene.add(Body{.shape = grain, .position = vec(far + random.in_cube(-0.1, 0.1))});
  }
  const Search search(image_of(scene));
  EXPECT_EQ(search.pairs(), search.brute_force());
}

TEST(BroadPhase, ABoulderAPlaneAndAStrayCostGrainsLittle) {
  Scene grains;
  grains.settings.dt = 1.0 / 600;
  grains.fills.push_back({.body = {.position = {-0.12, -0.12, 0.005}},
                          .shapes = {grains.add(Shape::sphere(0.005))},
                          .count = {25, 25, 16},
                          .spacing = {0.0102, 0.0102, 0.0102},
                          .jitter = {3e-4, 3e-4, 3e-4}});
  Scene mixed = grains;
  mixed.add(Body{.type = BodyType::kStatic, .shape = mixed.add(Shape::plane({0, 0, 1}))});
  mixed.add(Body{.shape = mixed.add(Shape::sphere(5)), .position = {0, 0, 5.16}});
  mixed.add(Body{.shape = 0, .position = {1e6, 0, 1}});

  const Search alone(image_of(grains));
  const Search together(image_of(mixed));
  EXPECT_EQ(together.pairs(), together.brute_force());
  EXPECT_LT(alone.pair_tests(), 50 * 10000);
  EXPECT_LT(together.pair_tests(), 3 * alone.pair_tests());
  EXPECT_LT(together.bytes(), 3 * alone.bytes());
}

// The bodies at (u, v) in a square of places 3 cm apart.
using Throng = std::function<std::vector<Body>(Scene& scene, double u, double v, double place)>;

void expect_little_work_for_each(const Throng& bodies_at) {
  for (const int side : {24, 96}) {
    Scene scene;
    scene.settings.gravity = {};
    for (int i = 0; i < side * side; ++i) {
      const int row = i / side;
      for (const Body& body : bodies_at(scene, 0.03 * (i % side), 0.03 * row, i)) scene.add(body);
    }
    const std::size_t bodies = scene.bodies.size();
    scene.add(Body{.shape = scene.add(Shape::sphere(0.05))});
    const Search search(image_of(scene));
    EXPECT_LT(search.pair_tests(), 64 * bodies) << side;
    if (side > 24) continue;
    EXPECT_FALSE(search.pairs().empty());
    EXPECT_EQ(search.pairs(), search.brute_force());
  }
}

TEST(BroadPhase, RodsAlongEachAxisCostLittleHoweverTheyAreStaggered) {
  test::Random random(5);
  expect_little_work_for_each([&](Scene& scene, double u, double v, double /*place*/) {
    for (const Vec3& half : {Vec3{2, 0.01, 0.01}, Vec3{0.01, 2, 0.01}, Vec3{0.01, 0.01, 2}}) {
      if (scene.shapes.size() < 3) scene.add(Shape::box(half));
    }
    const double shift = random.uniform(0, 1);
    return std::vector<Body>{{.shape = 0, .position = {shift, u, v}},
                             {.shape = 1, .position = {3.1 + u, shift, v}},
                             {.shape = 2, .position = {u, -3 + v, shift}}};
  });
}

TEST(BroadPhase, PlatesInAStackCostLittle) {
  expect_little_work_for_each([](Scene& scene, double u, double v, double place) {
    if (scene.shapes.empty()) scene.add(Shape::box({20, 0.001, 20}));
    return std::vector<Body>{{.position = {u, 0.003 * place, v}}};
  });
}

TEST(BroadPhase, BodiesAtOnePointCostLittleIfTheyCannotMeet) {
  expect_little_work_for_each([](Scene& scene, double /*u*/, double /*v*/, double /*place*/) {
    if (scene.shapes.empty()) scene.add(Shape::sphere(0.05));
    return std::vector<Body>{{.type = BodyType::kStatic, .group = 4}, {.mask = 0}, {.group = 2, .mask = 1}};
  });
}

}  // namespace
}  // namespace scree
