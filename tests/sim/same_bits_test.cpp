#include <gtest/gtest.h>

#include <numbers>
#include <set>

#include "host/model/vectors.h"
#include "scree/devices.h"
#include "scree/scene_file.h"
#include "scree/world.h"
#include "tests/support/random_shapes.h"

namespace scree {
namespace {

constexpr std::uint64_t kSteps = 25;

// Every class of pair, bouncing, starting overlap, a kinematic paddle, and a tray with more contacts than one chunk.
// There are enough bodies for every kernel to be shared among threads.
Scene busy_scene() {
  test::Random random(1);
  Scene scene;
  const std::uint32_t lively = scene.add(Material{.friction = 0.3, .restitution = 0.6});
  scene.add(Body{.type = BodyType::kStatic, .shape = scene.add(Shape::plane({0, 0, 1})), .material = lively});
  scene.add(Body{.shape = scene.add(Shape::box({5, 5, 0.2})), .position = {0, 0, 0.25}, .velocity = {0, 0, -2}});
  scene.add(Body{.type = BodyType::kKinematic,
                 .shape = scene.add(Shape::box({4, 0.2, 0.5})),
                 .position = {0, 0, 1},
                 .angular_velocity = {0, 0, 1}});
  Fill fill{.body = {.position = {-4.5, -4.5, 0.75}, .velocity = {0, 0, -1}},
            .count = {14, 14, 3},
            .spacing = {0.7, 0.7, 0.7},
            .jitter = {0.1, 0.1, 0.1},
            .random_rotation = true};
  for (const ShapeType type : test::kConvexTypes) fill.shapes.push_back(scene.add(random.shape(type, 0.25, 0.4)));
  scene.fills.push_back(fill);
  return scene;
}

std::uint64_t hash_with(const WorldOptions& options, std::uint64_t batch = kSteps) {
  World world(busy_scene(), options);
  while (world.steps_done() < kSteps) world.step(batch);
  return state_hash(world.state());
}

std::uint64_t plain_hash() { return hash_with({.backend = Backend::kCpu, .threads = 1, .initial_capacity = 200000}); }

TEST(SameBits, ForAnyThreadCount) {
  const std::uint64_t expected = plain_hash();
  for (const std::uint32_t threads : {2U, 5U}) {
    EXPECT_EQ(hash_with({.backend = Backend::kCpu, .threads = threads}), expected) << threads;
  }
}

// Those that this processor has.
std::vector<std::uint32_t> simd_widths() {
  std::vector<std::uint32_t> widths{1};
  const std::uint32_t widest = World(Scene{}, {.backend = Backend::kCpu}).info().simd_width;
  for (std::uint32_t width = 4; width <= widest; width *= 2) widths.push_back(width);
  return widths;
}

TEST(SameBits, ForAnySimdWidth) {
  const std::uint64_t expected = plain_hash();
  for (const std::uint32_t width : simd_widths()) {
    EXPECT_EQ(hash_with({.backend = Backend::kCpu, .threads = 1, .simd_width = width}), expected) << width;
  }
}

Shape prism(int sides, double radius) {
  std::vector<Vec3> corners;
  for (int k = 0; k < 2 * sides; ++k) {
    const double angle = 2 * std::numbers::pi * k / sides;
    corners.push_back({radius * std::cos(angle), radius * std::sin(angle), k < sides ? -0.2 : 0.2});
  }
  return Shape::hull(corners);
}

// Lanes take the common pairs and leave the rest, so it has both: hulls with small and large faces, a compound,
// bodies that spin fast or start within each other, and a bullet that has steps done again.
Scene random_heap(std::uint64_t seed) {
  test::Random random(seed);
  Scene scene;
  if (seed % 3 == 2) scene.settings.gravity = {1, 0, -30};
  scene.add(Body{.type = BodyType::kStatic, .shape = scene.add(Shape::box({9, 9, 1})), .position = {0, 0, -1}});
  std::vector<std::uint32_t> shapes{scene.add(prism(3 + static_cast<int>(seed % 7), 0.35)),
                                    scene.add(test::box_hull({0.3, 0.3, 0.2}))};
  for (const ShapeType type : {ShapeType::kHull, ShapeType::kBox, test::kConvexTypes[seed % 5]})
    shapes.push_back(scene.add(random.shape(type, 0.2, 0.45)));
  if (seed % 4 == 3) shapes.push_back(scene.add(Shape::compound({{shapes[1]}, {shapes[3], {0.2, 0, 0.2}}})));
  scene.fills.push_back({.body = {.position = {-2, -2, 0.3}, .velocity = {0, 0, -2}},
                         .shapes = shapes,
                         .count = {6, 6, 5},
                         .spacing = {0.65, 0.65, 0.55},
                         .jitter = {0.05, 0.05, 0.05},
                         .random_rotation = seed % 2 == 0,
                         .seed = seed});
  for (const std::uint32_t shape : shapes) {
    scene.add(Body{.shape = shape,
                   .position = model::to_api(random.in_cube(-2, 2) + glm::dvec3(0, 0, 6)),
                   .velocity = {0, 0, random.uniform(-90, -5)},
                   .angular_velocity = model::to_api(random.in_cube(-30, 30))});
  }
  return scene;
}

TEST(SameBits, OfRandomHeapsOnAnyLanes) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    std::set<std::uint64_t> hashes;
    for (const std::uint32_t width : simd_widths()) {
      World world(random_heap(seed), {.backend = Backend::kCpu, .threads = 1, .simd_width = width});
      world.step(30);
      ASSERT_GT(world.summary().contacts, 150) << seed;
      hashes.insert(state_hash(world.state()));
    }
    EXPECT_EQ(hashes.size(), 1) << seed;
  }
}

TEST(SameBits, FromBuffersOfOneElementAndStepByStep) {
  const std::uint64_t expected = plain_hash();
  EXPECT_EQ(hash_with({.backend = Backend::kCpu, .threads = 1, .initial_capacity = 1}), expected);
  EXPECT_EQ(hash_with({.backend = Backend::kCpu, .threads = 1}, 1), expected);
}

TEST(SameBits, WhenTheBodiesAreShuffledInEachStep) {
  EXPECT_EQ(hash_with({.backend = Backend::kCpu, .threads = 3, .shuffle = true}), plain_hash());
}

TEST(SameBits, WhenTheScratchIsReleasedBetweenSteps) {
  World world(busy_scene(), {.backend = Backend::kCpu, .threads = 1});
  while (world.steps_done() < kSteps) {
    world.step(5);
    const std::size_t held = world.profile().memory_bytes;
    world.release_scratch();
    EXPECT_LT(world.profile().memory_bytes, held / 2);
  }
  EXPECT_EQ(state_hash(world.state()), plain_hash());
}

// As it settles, the search changes its method and manifolds are kept, on the mesh too.
TEST(SameBits, WhileAPileOfPolytopesComesToRest) {
  const Scene scene = parse_scene(R"({
    "settings": {"sleep": false, "substeps": 4},
    "shapes": {"brick": {"type": "box", "half_extents": [0.3, 0.25, 0.2]},
               "wedge": {"type": "hull", "points": [[-0.3, -0.3, -0.2], [0.3, -0.3, -0.2], [0.3, 0.3, -0.2],
                                                    [-0.3, 0.3, -0.2], [0, 0.2, 0.2], [0, -0.2, 0.2]]}},
    "bodies": [{"type": "static", "shape": {"type": "mesh", "triangles": [[0, 1, 2], [0, 2, 3]],
                                            "vertices": [[-9, -9, 0], [9, -9, 0], [9, 9, 0], [-9, 9, 0]]}}],
    "fills": [{"type": "grid", "shapes": ["brick", "wedge"], "position": [-5, -5, 0.25], "count": [17, 17, 2],
               "spacing": [0.63, 0.63, 0.45], "jitter": [0.01, 0.01, 0.01]}]})");
  const auto hash = [&](const WorldOptions& options) {
    World world(scene, options);
    world.step(50);
    return state_hash(world.state());
  };
  const std::uint64_t expected = hash({.backend = Backend::kCpu, .threads = 1, .simd_width = 1});
  for (const std::uint32_t width : simd_widths())
    EXPECT_EQ(hash({.backend = Backend::kCpu, .threads = 2, .simd_width = width, .initial_capacity = 1}), expected)
        << width;
}

TEST(SameBits, OnCudaWithAndWithoutGraphs) {
  const DeviceInfo cuda = devices().front();
  if (!cuda.usable) GTEST_SKIP() << cuda.detail;
  const std::uint64_t expected = plain_hash();
  EXPECT_EQ(hash_with({.backend = Backend::kCuda}), expected);
  EXPECT_EQ(hash_with({.backend = Backend::kCuda, .initial_capacity = 1}), expected);
  EXPECT_EQ(hash_with({.backend = Backend::kCuda, .cuda_graphs = false}), expected);
  EXPECT_EQ(hash_with({.backend = Backend::kCuda, .shuffle = true}), expected);
}

// A mesh, clumps, rolling resistance, an emitter, a sink, and a raft that falls asleep and is woken by the stream.
Scene granular_scene() {
  return parse_scene(R"({
    "settings": {"dt": 0.05, "substeps": 4, "sleep_speed": 0.1},
    "materials": {"grit": {"rolling_resistance": 0.1, "cohesion": 1}},
    "shapes": {"ball": {"type": "sphere", "radius": 0.5}, "cube": {"type": "box", "half_extents": [0.5, 0.5, 0.5]},
               "clump": {"type": "compound", "parts": [{"shape": "ball"}, {"shape": "ball", "position": [0.5, 0, 0]}]}},
    "bodies": [{"type": "static", "shape": {"type": "heightfield", "spacing": 40, "heights": [[0, 0, 9], [0, 0, 9]]}}],
    "fills": [{"type": "grid", "shape": "cube", "count": [30, 30, 1], "spacing": 1, "position": [-35, -15, 0.5]}],
    "emitters": [{"shapes": ["ball", "cube", "clump"], "material": "grit", "count": 600, "rate": 600, "start": 0.8,
                  "velocity": [0, 0, -8], "random_rotation": true,
                  "region": {"shape": {"type": "box", "half_extents": [30, 15, 1]}, "position": [0, 0, 10]}}],
    "sinks": [{"region": {"shape": {"type": "plane", "normal": [0, 1, 0]}, "position": [0, -14, 0]}, "start": 1.3}]})");
}

void expect_granular_bits(const WorldOptions& options) {
  World plain(granular_scene(), {.backend = Backend::kCpu, .threads = 1});
  plain.step(20);
  EXPECT_EQ(plain.summary().sleeping, 900);
  plain.step(20);
  EXPECT_LT(plain.summary().sleeping, 100);
  EXPECT_GT(plain.flows().removed[0], 30);
  World other(granular_scene(), options);
  other.step(40);
  EXPECT_EQ(state_hash(other.state()), state_hash(plain.state()));
}

TEST(SameBits, WithMeshesSleepAndFlows) {
  expect_granular_bits(
      {.backend = Backend::kCpu, .threads = 3, .simd_width = 4, .initial_capacity = 1, .shuffle = true});
}

TEST(SameBits, WithThemOnCuda) {
  const DeviceInfo cuda = devices().front();
  if (!cuda.usable) GTEST_SKIP() << cuda.detail;
  expect_granular_bits({.backend = Backend::kCuda});
}

// Far bodies switch on the passes for bouncing and for starting overlap, and change the grid and the tiles.
TEST(SameBits, WhateverHappensElsewhere) {
  Scene alone = busy_scene();
  alone.materials[0].restitution = 0;
  alone.fills[0].count = {3, 3, 3};
  alone.fills[0].spacing = {2, 2, 2};
  alone.fills[0].body.position = {-2, -2, 2.5};
  alone.settings.substeps = 8;
  Scene crowded = alone;
  Fill far = busy_scene().fills[0];
  far.count = {4, 4, 4};
  far.body.position.x = 100;
  far.body.material = crowded.add(Material{.restitution = 0.9});
  crowded.fills.push_back(far);

  World first(alone, {.backend = Backend::kCpu});
  World second(crowded, {.backend = Backend::kCpu});
  first.step(90);
  second.step(90);
  State part = second.state();
  part.id.resize(first.info().bodies);
  EXPECT_EQ(state_hash(part), state_hash(first.state()));
}

}  // namespace
}  // namespace scree
