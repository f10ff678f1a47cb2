#include <gmock/gmock.h>

#include <cmath>

#include "tests/physics/particles.h"

namespace scree::test {
namespace {

using testing::HasSubstr;

// 1 kg on a spring of 1 N/m to the origin, so ω = 1. It starts at rest at x = 1, and a step is one substep.
Scene oscillator(Integrator integrator, double h, double damping = 0) {
  Scene scene = empty_scene({0, 0, 0});
  scene.settings.integrator = integrator;
  scene.settings.dt = h;
  scene.settings.substeps = 1;
  add_particle(scene, 0.01, {.position = {1, 0, 0}, .mass = 1});
  scene.springs.push_back({.a = 0, .stiffness = 1, .damping = damping, .rest_length = 0});
  return scene;
}

std::vector<double> energies(const Scene& scene, int steps) {
  World world = OnBackend::start(scene);
  std::vector<double> result{total_energy(world)};
  for (int i = 0; i < steps; ++i) {
    world.step();
    result.push_back(total_energy(world));
  }
  return result;
}

// 12 by 12 particles of 10 g, 10 cm apart, level at z = 0.5. Each spring alone has hω = 10.
Scene stiff_cloth(Scene scene) {
  scene.settings.integrator = Integrator::kImplicitEuler;
  scene.settings.dt = 0.01;
  scene.settings.substeps = 1;
  scene.fills.push_back({.body = {.type = BodyType::kParticle, .position = {-0.55, -0.55, 0.5}, .mass = 0.01},
                         .shapes = {scene.add(Shape::sphere(0.04))},
                         .count = {12, 12, 1},
                         .spacing = {0.1, 0.1, 0.1},
                         .weave = Weave{.stiffness = 1e4, .shear = 10}});
  return scene;
}

TEST_P(Kernels, TheDefaultIntegratorChangesTheVelocityBeforeThePosition) {
  Scene scene = empty_scene({4, 0, 0});
  scene.settings.dt = 1;
  scene.settings.substeps = 1;
  add_particle(scene, 0.5, {.position = {100, 0, 0}, .velocity = {-19, 0, 0}});
  std::vector<double> places;
  for (const Motion& motion : track(scene, 0, 6)) places.push_back(motion.position.x);
  EXPECT_THAT(places, testing::ElementsAre(100, 85, 74, 67, 64, 65, 70));
}

TEST_P(Kernels, EachIntegratorConvergesAtItsOrderOnADampedOscillator) {
  constexpr double kDecay = 0.1;
  constexpr double kEnd = 2;
  const double omega = std::sqrt(1 - kDecay * kDecay);
  const double place = std::exp(-kDecay * kEnd) * (std::cos(omega * kEnd) + kDecay / omega * std::sin(omega * kEnd));
  const double speed = -std::exp(-kDecay * kEnd) * std::sin(omega * kEnd) / omega;
  for (const auto& [integrator, order] : {std::pair{Integrator::kSemiImplicitEuler, 1},
                                          {Integrator::kExplicitEuler, 1},
                                          {Integrator::kImplicitEuler, 1},
                                          {Integrator::kVelocityVerlet, 2},
                                          {Integrator::kRk4, 4}}) {
    const auto error = [&, integrator = integrator](std::uint64_t steps) {
      const Motion end = after(oscillator(integrator, kEnd / static_cast<double>(steps), 2 * kDecay), steps)[0];
      return std::hypot(end.position.x - place, end.velocity.x - speed);
    };
    const std::uint64_t steps = order == 4 ? 5 : 50;  // RK4 soon reaches a float's rounding
    const double measured = std::log2(error(steps) / error(2 * steps));
    EXPECT_NEAR(measured, order, 0.05);
  }
}

TEST_P(Kernels, ExplicitEulersEnergyGrowsAndImplicitEulersDecaysByTheSameFactor) {
  for (const double h : {0.1, 0.5}) {
    const std::vector<double> growing = energies(oscillator(Integrator::kExplicitEuler, h), 30);
    const std::vector<double> decaying = energies(oscillator(Integrator::kImplicitEuler, h), 30);
    for (std::size_t i = 1; i < growing.size(); ++i) {
      EXPECT_NEAR(growing[i] / growing[i - 1], 1 + h * h, 1e-5);
      EXPECT_NEAR(decaying[i - 1] / decaying[i], 1 + h * h, 1e-5);
    }
  }
}

// It keeps x² + v² - h·x·v, which bounds the energy.
TEST_P(Kernels, SemiImplicitEulersEnergyStaysBoundedUpToItsLimit) {
  for (const double h : {0.1, 1.0, 1.99}) {
    for (const double energy : energies(oscillator(Integrator::kSemiImplicitEuler, h), 2000)) {
      ASSERT_LT(energy, 1.01 * 0.5 / (1 - h / 2));
      ASSERT_GT(energy, 0.99 * 0.5 / (1 + h / 2));
    }
  }
}

TEST_P(Kernels, ASpringTooStiffForTheSubstepIsRefusedOrSubdivided) {
  Scene scene = oscillator(Integrator::kSemiImplicitEuler, 2.01);
  EXPECT_THAT(refusal_of(scene), HasSubstr("settings.substeps: "));
  EXPECT_THAT(refusal_of(scene),
              HasSubstr(R"(use a dt of at most 1.99, or at least 2 substeps, or the integrator "implicit_euler")"));
  scene.settings.substeps.reset();
  scene.settings.dt = 100;
  EXPECT_EQ(start(scene).info().substeps, 125);
  EXPECT_THAT(energies(scene, 20), testing::Each(testing::Lt(1)));
  scene.springs[0].stiffness = 1e4;
  EXPECT_THAT(refusal_of(scene), HasSubstr("settings.dt: "));
  EXPECT_THAT(refusal_of(scene), HasSubstr("use a dt of at most 20.4"));
  scene.settings.integrator = Integrator::kImplicitEuler;
  EXPECT_EQ(start(scene).info().substeps, 64);
  EXPECT_LT(energies(scene, 1).back(), 1e-6);
}

TEST_P(Kernels, VerletAndRk4AreStableJustInsideTheLimitThatIsEnforced) {
  for (const auto& [integrator, reach] : {std::pair{Integrator::kVelocityVerlet, 1.0}, {Integrator::kRk4, 1.3}}) {
    for (const double damping : {0.02, 0.5, 1.0, 2.0, 10.0}) {
      const double limit = reach * 4 / (damping + std::sqrt(damping * damping + 4));
      EXPECT_LT(energies(oscillator(integrator, 0.99 * limit, damping), 300).back(), 0.25) << damping;
      EXPECT_NE(refusal_of(oscillator(integrator, 1.01 * limit, damping)), "");
    }
  }
}

TEST_P(Kernels, AStiffClothSwingsDownAndHangsUnderImplicitEuler) {
  Scene scene = stiff_cloth(empty_scene());
  scene.fills[0].pinned = {{0, 0, 0}, {11, 0, 0}};
  scene.fills[0].body.mask = 0;
  scene.settings.drag = 0.02;
  const std::vector<double> energy = energies(scene, 600);
  EXPECT_THAT(energy, testing::Each(testing::Le(energy[0] + 1e-6)));
  const Frame end = after(scene, 600);
  EXPECT_LT(fastest(end), 0.05);
  EXPECT_NEAR(end[132].position.z, 0.5 - 1.1, 0.01);
  for (std::size_t i = 0; i + 12 < end.size(); ++i)
    EXPECT_NEAR(distance(end[i].position, end[i + 12].position), 0.1, 1e-3);

  scene.settings.integrator = Integrator::kSemiImplicitEuler;
  EXPECT_NE(refusal_of(scene), "");
}

TEST_P(Kernels, AStiffClothFallsFreelyAndComesToRestOnABall) {
  Scene scene = empty_scene();
  add(scene, Shape::sphere(0.4), {.type = BodyType::kStatic, .position = {0, 0, -0.1}});
  scene = stiff_cloth(scene);
  EXPECT_NEAR(after(scene, 10)[1].velocity.z, -kG * 0.1, 1e-4);
  scene.settings.drag = 0.02;
  World world = start(scene);
  const double before = total_energy(world);
  for (int i = 0; i < 500; ++i) {
    world.step();
    ASSERT_LT(total_energy(world), before);
  }
  EXPECT_LT(fastest(frame_of(world)), 0.02);
  EXPECT_LT(world.summary().max_overlap, 0.004);
  double carried = 0;
  for (const ContactPoint& point : world.contacts()) carried += point.a == 0 ? point.force.z : 0;
  EXPECT_NEAR(carried, 144 * 0.01 * kG, 0.1);
}

TEST_P(Kernels, AStiffClothCatchesABallOfAHundredParticlesMass) {
  Scene scene = empty_scene();
  add(scene, Shape::sphere(0.2), {.position = {0.1, 0, 1}, .mass = 1});
  scene = stiff_cloth(scene);
  scene.settings.substeps.reset();
  scene.settings.drag = 0.05;
  scene.fills[0].pinned = {{0, 0, 0}, {11, 0, 0}, {0, 11, 0}, {11, 11, 0}};
  World world = start(scene);
  const double before = total_energy(world);
  for (int i = 0; i < 250; ++i) {
    world.step();
    ASSERT_LT(total_energy(world), before);
    ASSERT_GT(frame_of(world)[0].position.z, 0.3);
  }
}

TEST_P(Kernels, AParticleLandsAndRestsUnderEveryIntegrator) {
  for (const Integrator integrator :
       {Integrator::kExplicitEuler, Integrator::kVelocityVerlet, Integrator::kRk4, Integrator::kImplicitEuler}) {
    Scene scene = ground_scene();
    scene.settings.integrator = integrator;
    add_particle(scene, 0.1, {.position = {0, 0, 0.5}, .velocity = {1, 0, 0}});
    const Motion end = after(scene, 120)[1];
    EXPECT_NEAR(end.position.z, 0.1, 1e-4);
    EXPECT_LT(length(end.velocity), 1e-4);
  }
}

}  // namespace
}  // namespace scree::test
