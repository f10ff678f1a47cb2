#include <cmath>

#include "tests/physics/particles.h"

namespace scree::test {

// The reference back end has no particles, so this program has no tests of these kinds.

namespace {

// Layers of particles, balls and a net, dropped into a bin with a sink in one corner.
Scene busy_scene(ContactModel model, Integrator integrator) {
  const Material material{.restitution = 0.4, .stiffness = 2e4, .youngs_modulus = 1e6};
  Scene scene = with_penalty(bin_scene(0.5, material), model, 0.005);
  scene.settings.integrator = integrator;
  scene.settings.drag = 0.1;
  const std::uint32_t ball = scene.add(Shape::sphere(0.05));
  for (const BodyType type : {BodyType::kParticle, BodyType::kDynamic, BodyType::kParticle}) {
    const double height = 0.06 + 0.12 * static_cast<double>(scene.fills.size());
    scene.fills.push_back({.body = {.type = type, .material = 0, .position = {-0.36, -0.36, height}},
                           .shapes = {ball},
                           .count = {7, 7, 1},
                           .spacing = {0.12, 0.12, 0},
                           .jitter = {0.01, 0.01, 0},
                           .seed = scene.fills.size()});
  }
  scene.fills.back().weave = Weave{.stiffness = 500, .damping = 1};
  scene.sinks.push_back({.region = {.shape = scene.add(cube(0.46)), .position = {0.4, 0.4, 0}}, .start = 0.2});
  return scene;
}

TEST_P(Kernels, AParticleSlidesWhereABallWouldRoll) {
  Scene scene = slope_scene(20, {.friction = 0.2});
  add_particle(scene, 0.1, {.position = {0, 0, 0.1}}, {.friction = 0.2});
  const Motion end = after(scene, 60)[1];
  EXPECT_NEAR(end.velocity.x, kG * (std::sin(glm::radians(20.0)) - 0.2 * std::cos(glm::radians(20.0))), 0.01);
  EXPECT_EQ(end.spin, dvec3(0));
}

TEST_P(Kernels, AParticleAndARigidBodyPushEachOther) {
  Scene scene = empty_scene({0, 0, 0});
  scene.settings.integrator = Integrator::kRk4;
  add_particle(scene, 0.1, {.position = {-1, 0.3, 0}, .velocity = {3, 0, 0}, .mass = 2}, {.restitution = 1});
  add(scene, cube(0.5), {.mass = 5});
  const Frame end = after(scene, 30);
  EXPECT_LT(length(2.0 * end[0].velocity + 5.0 * end[1].velocity - dvec3(6, 0, 0)), 1e-4);
  EXPECT_GT(end[1].velocity.x, 1);
  EXPECT_LT(end[1].spin.z, -1);
}

// Any surface effect in a world turns the lean rows off, and a moving rigid body does so for its group.
TEST_P(Kernels, TheLeanPathChangesNoResult) {
  const auto pile = [](bool lean) {
    Scene scene = bin_scene(0.3, {.restitution = 0.3});
    for (int i = 0; i < 60; ++i) {
      const int layer = i / 4;
      add_particle(scene, 0.1,
                   {.position = {0.21 * (i % 2) - 0.1 + 0.004 * layer, i % 4 < 2 ? -0.11 : 0.11 + 0.001 * i,
                                 0.2 + 0.21 * layer}});
      add(scene, cube(0.1), {.type = lean ? BodyType::kStatic : BodyType::kDynamic, .mask = 0},
          {.cohesion = lean ? 0.0 : 1.0});
    }
    return after(scene, 90);
  };
  const Frame lean = pile(true);
  const Frame full = pile(false);
  for (std::size_t i = 5; i < lean.size(); i += 2) EXPECT_EQ(lean[i].position, full[i].position);
}

TEST_P(Kernels, DragBringsAParticleToItsTerminalVelocityInTheWind) {
  for (const Integrator integrator : {Integrator::kSemiImplicitEuler, Integrator::kImplicitEuler}) {
    for (const bool quadratic : {false, true}) {
      Scene scene = empty_scene();
      scene.settings.integrator = integrator;
      scene.settings.wind = {3, 0, 0};
      (quadratic ? scene.settings.quadratic_drag : scene.settings.drag) = 8;
      add_particle(scene, 0.1, {.mass = 2});
      add(scene, Shape::sphere(0.1), {.position = {0, 5, 0}});
      const Frame end = after(scene, 300);
      EXPECT_LT(distance(end[0].velocity, dvec3(3, 0, quadratic ? -std::sqrt(2 * kG / 8) : -2 * kG / 8)), 1e-3);
      EXPECT_EQ(end[1].velocity.x, 0);
    }
  }
}

TEST_P(Kernels, AParticleOrbitsAnAttractorInKeplersPeriodAndKeepsItsEnergy) {
  Scene scene = empty_scene({0, 0, 0});
  scene.settings.integrator = Integrator::kVelocityVerlet;
  scene.attractors.push_back({.position = {1, 2, 3}, .strength = 4 * kPi * kPi});  // a period of 1 s at a = 1
  scene.settings.dt = 0.01;
  add_particle(scene, 0.01, {.position = {2.5, 2, 3}, .velocity = {0, 2 * kPi / std::sqrt(3.0), 0}, .mass = 3});
  World world = start(scene);
  for (int i = 0; i < 100; ++i) {
    world.step();
    EXPECT_NEAR(total_energy(world), -3 * 2 * kPi * kPi, 0.02);
  }
  EXPECT_LT(distance(frame_of(world)[0].position, dvec3(2.5, 2, 3)), 2e-3);
}

TEST_P(Kernels, ARopeHangsWithEachSpringStretchedByTheWeightBelow) {
  for (const auto& [model, integrator] : {std::pair{ContactModel::kImpulse, Integrator::kSemiImplicitEuler},
                                          {ContactModel::kImpulse, Integrator::kImplicitEuler},
                                          {ContactModel::kLinear, Integrator::kVelocityVerlet}}) {
    Scene scene = with_penalty(empty_scene(), model, 1.0 / 60);
    scene.settings.integrator = integrator;
    scene.settings.drag = 10;
    add_particle(scene, 0.1, {.mass = 1, .lock_position = {true, true, true}});
    for (std::uint32_t i = 1; i <= 4; ++i) {
      add_particle(scene, 0.1, {.position = {0, 0, -0.5 * i}, .mass = 1});
      scene.springs.push_back({.a = i - 1, .b = i, .stiffness = 1000, .damping = 5});
    }
    const Frame end = after(scene, 200);
    EXPECT_EQ(end[0].position, dvec3(0));
    for (std::uint32_t i = 1; i <= 4; ++i)
      EXPECT_NEAR(end[i - 1].position.z - end[i].position.z, 0.5 + (5 - i) * kG / 1000, 1e-4);
  }
}

TEST_P(Kernels, ASpringGoesSlackWhenASinkTakesItsEndAndTheOthersKeepTheirs) {
  for (const Integrator integrator : {Integrator::kSemiImplicitEuler, Integrator::kImplicitEuler}) {
    Scene scene = empty_scene();
    scene.settings.integrator = integrator;
    scene.settings.drag = 10;
    for (int i = 0; i < 20; ++i)
      add_particle(scene, 0.01, {.position = {0, 0.03 * i, -1}, .mass = 1});  // enough to be dropped
    const std::uint32_t kept = add_particle(scene, 0.01, {.mass = 1});
    scene.springs = {{.a = 0, .b = kept, .stiffness = 100}, {.a = kept, .anchor = {0, 0, 1}, .stiffness = 100}};
    scene.sinks.push_back(
        {.region = {.shape = scene.add(Shape::plane({0, 0, 1})), .position = {0, 0, -0.9}}, .start = 0.2});
    World world = start(scene);
    world.step(200);
    ASSERT_EQ(world.state().size(), 1);
    EXPECT_NEAR(frame_of(world)[0].position.z, -kG / 100, 1e-4);
    EXPECT_NEAR(world.summary().potential_energy, -0.5 * kG * kG / 100, 1e-4);
  }
}

TEST_P(Kernels, ParticlesAndPenaltiesGiveTheSameBitsHoweverTheyAreRun) {
  for (const auto& [model, integrator] : {std::pair{ContactModel::kImpulse, Integrator::kRk4},
                                          {ContactModel::kImpulse, Integrator::kImplicitEuler},
                                          {ContactModel::kLinear, Integrator::kSemiImplicitEuler},
                                          {ContactModel::kHertz, Integrator::kVelocityVerlet}}) {
    const Scene scene = busy_scene(model, integrator);
    const auto hash = [&](const WorldOptions& options) {
      World world(scene, options);
      world.step(60);
      EXPECT_GT(world.flows().removed[0], scene.bodies.size() + 147 / 4);  // enough to be dropped
      return state_hash(world.state());
    };
    const std::uint64_t expected = hash({.backend = GetParam(), .threads = 1});
    EXPECT_EQ(hash({.backend = Backend::kCpu, .threads = 2, .simd_width = 4}), expected);
    EXPECT_EQ(hash({.backend = Backend::kCpu, .threads = 1, .simd_width = 1, .initial_capacity = 1}), expected);
  }
}

}  // namespace
}  // namespace scree::test
