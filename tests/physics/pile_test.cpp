#include "scree/worlds.h"
#include "tests/io/checkpoint/relay.h"
#include "tests/physics/harness.h"

namespace scree::test {
namespace {

constexpr std::size_t kBinBodies = 5;

// 150 bodies of every shape, about 0.4 m across, about to fall into a bin.
Scene mixed_pile(const Material& material) {
  Random random(5);
  Scene scene = bin_scene(1.5, material);
  Fill fill{.body = {.material = scene.add(material), .position = {-1.16, -1.16, 0.4}},
            .count = {5, 5, 6},
            .spacing = {0.58, 0.58, 0.58},
            .jitter = {0.02, 0.02, 0.02},
            .random_rotation = true,
            .seed = 3};
  for (const Shape& shape : {Shape::sphere(0.22), Shape::capsule(0.14, 0.12), Shape::box({0.18, 0.15, 0.12}),
                             Shape::cylinder(0.2, 0.16), random.shape(ShapeType::kHull, 0.24, 0.26)}) {
    fill.shapes.push_back(scene.add(shape));
  }
  scene.fills.push_back(fill);
  return scene;
}

// The most by which the energy ever stands above its lowest value so far, as a share of that at the start.
double worst_energy_gain(World& world, int steps) {
  const double at_start = total_energy(world);
  double lowest = at_start;
  double gain = 0;
  for (int i = 0; i < steps; ++i) {
    world.step();
    const double energy = total_energy(world);
    lowest = std::min(lowest, energy);
    gain = std::max(gain, energy - lowest);
  }
  return gain / at_start;
}

double rms_speed(const Frame& frame) {
  double sum = 0;
  for (const Motion& body : frame) sum += dot(body.velocity, body.velocity);
  return std::sqrt(sum / static_cast<double>(frame.size() - kBinBodies));
}

TEST_P(Physics, CentimetreGrainsSettle) {
  Scene scene = bin_scene(0.033);
  scene.settings.dt = 1.0 / 600;
  scene.fills.push_back({.body = {.position = {-0.025, -0.025, 0.007}},
                         .shapes = {scene.add(Shape::sphere(0.005))},
                         .count = {5, 5, 20},
                         .spacing = {0.0125, 0.0125, 0.0115},
                         .jitter = {1e-3, 1e-3, 5e-4},
                         .seed = 9});
  const Frame end = after(scene, 1200);
  double nearest = 1;
  for (std::size_t a = kBinBodies; a < end.size(); ++a) {
    for (std::size_t b = kBinBodies; b < a; ++b)
      nearest = std::min(nearest, distance(end[a].position, end[b].position));
    EXPECT_LT(std::max({std::abs(end[a].position.x), std::abs(end[a].position.y), 0.033 - end[a].position.z}), 0.0285);
  }
  EXPECT_LT((0.01 - nearest) / 0.005, 0.05);
  EXPECT_LT(rms_speed(end), 2e-3);
}

// Overlap that recovers lifts bodies a little, so the bound is not zero.
TEST_P(Physics, ATumblingPileGainsNoEnergyAndSettles) {
  for (const double restitution : {0.0, 0.5}) {
    SCOPED_TRACE(restitution);
    World world = start(mixed_pile({.restitution = restitution}));
    EXPECT_LT(worst_energy_gain(world, 300), 2e-3);
    EXPECT_LT(rms_speed(frame_of(world)), 0.03);
    EXPECT_LT(world.summary().max_overlap, 0.01);
  }
}

TEST_P(Physics, ThinRodsGainNoEnergy) {
  Random random(13);
  for (const Shape& rod : {Shape::capsule(0.02, 0.5), Shape::box({0.02, 0.02, 0.5}), Shape::cylinder(0.02, 0.5)}) {
    for (int i = 0; i < 6; ++i) {
      SCOPED_TRACE(testing::Message() << type_name(rod.type) << " " << i);
      Scene scene = ground_scene();
      add(scene, rod,
          {.position = {0, 0, 1.5},
           .orientation = quat(random.rotation()),
           .velocity = vec(random.in_cube(-2, 2)),
           .angular_velocity = vec(random.in_cube(-10, 10))});
      World world = start(scene);
      EXPECT_LT(worst_energy_gain(world, 180), 0.01);
      EXPECT_NEAR(frame_of(world)[1].position.z, 0.02, 0.01);
    }
  }
}

// Piles are chaotic, so only their statistics can agree.
TEST_P(Agreement, APileSettlesToTheSameStatistics) {
  const auto settled = [](Backend backend) {
    World world = start(mixed_pile({}), backend);
    world.step(240);
    return world.summary();
  };
  const Summary found = settled(GetParam());
  const Summary expected = settled(Backend::kReference);
  // From seed to seed the height of the centre of mass varies by about 8%, the contacts by 12% and the overlap by 16%.
  EXPECT_NEAR(found.potential_energy / expected.potential_energy, 1, 0.1);
  EXPECT_NEAR(static_cast<double>(found.contacts) / static_cast<double>(expected.contacts), 1, 0.15);
  EXPECT_NEAR(found.mean_overlap / expected.mean_overlap, 1, 0.3);
}

// Such a scene's sums go by where its bodies start, and not by their ids.
TEST_P(Kernels, ALargeSceneListedInNoOrderIsTheSameResumedShuffledAndInAPack) {
  constexpr std::uint32_t kSide = 32;
  Scene scene = ground_scene();
  scene.settings.steps = 4;
  const std::uint32_t ball = scene.add(Shape::sphere(0.5));
  Random random(1);
  for (std::uint32_t i = 0; i < kSide * kSide * kSide; ++i) {
    const std::uint32_t place = i * 12345 % (kSide * kSide * kSide);
    const dvec3 cell(place % kSide, place / kSide % kSide, place / (kSide * kSide));
    scene.add(Body{.shape = ball, .position = vec(cell + dvec3(0, 0, 0.5)), .velocity = vec(random.direction())});
  }
  expect_relay_matches(scene, {{.backend = GetParam(), .shuffle = true}, {.backend = GetParam()}}, 2);
  World alone = start(scene);
  Worlds packed(scene, 2, {.backend = GetParam()});
  alone.step(2);
  packed.step(2);
  EXPECT_EQ(state_hash(packed.state(1)), state_hash(alone.state()));
}

}  // namespace
}  // namespace scree::test
