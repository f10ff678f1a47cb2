#include <cmath>

#include "tests/physics/particles.h"

namespace scree::test {
namespace {

constexpr double kRadius = 0.01;
constexpr double kDensity = 2500;
constexpr double kMass = kDensity * 4 / 3 * kPi * kRadius * kRadius * kRadius;

Material glass(double friction, double restitution = 1) {
  return {.density = kDensity,
          .friction = friction,
          .restitution = restitution,
          .youngs_modulus = 1e9,
          .poisson_ratio = 0.25};
}

// Body 1 is about to strike body 0, which is the floor or a ball with the opposite velocity.
Scene impact(ContactModel model, double dt, const Material& material, const dvec3& velocity, bool two_balls = false) {
  Scene scene = with_penalty(empty_scene({0, 0, 0}), model, dt);
  if (two_balls)
    add(scene, Shape::sphere(kRadius), {.position = {0, 0, -kRadius}, .velocity = vec(-velocity)}, material);
  if (!two_balls) add(scene, Shape::plane({0, 0, 1}), {.type = BodyType::kStatic}, material);
  add(scene, Shape::sphere(kRadius), {.position = {0, 0, kRadius + 1e-5}, .velocity = vec(velocity)}, material);
  return scene;
}

TEST_P(Kernels, AParticleRestsOnAPenaltyFloorAtItsWeightOverTheStiffness) {
  const Material material{.stiffness = 5000, .damping = 50};
  Scene scene = with_penalty(ground_scene(material), ContactModel::kLinear, 0.001);
  add_particle(scene, 0.1, {.position = {0, 0, 0.3}, .mass = 2}, material);
  World world = start(scene);
  EXPECT_EQ(world.info().substeps, 1);
  for (int i = 0; i < 2000; ++i) {
    world.step();
    ASSERT_GE(total_force(world).z, 0);
  }
  EXPECT_NEAR(0.1 - frame_of(world)[1].position.z, 3.924e-3, 5e-7);
  EXPECT_NEAR(world.summary().max_overlap, 3.924e-3, 5e-7);
  EXPECT_NEAR(total_force(world).z, 2 * kG, 0.01);
}

TEST_P(Kernels, AHertzImpactHasTheDurationAndPeakForceOfTheory) {
  constexpr double kDt = 2e-6;
  for (const bool two_balls : {false, true}) {
    const double share = two_balls ? 0.5 : 1;  // of the mass and the radius
    const double speed = 1 / share;
    const double stiffness = 4.0 / 3 * 1e9 / (2 * (1 - 0.25 * 0.25)) * std::sqrt(share * kRadius);
    const double depth = std::pow(1.25 * share * kMass * speed * speed / stiffness, 0.4);
    World world = start(impact(ContactModel::kHertz, kDt, glass(0), {0, 0, -1}, two_balls));
    double duration = 0;
    double peak = 0;
    for (int i = 0; i < 400; ++i) {
      world.step();
      duration += total_force(world).z > 0 ? kDt : 0;
      peak = std::max(peak, total_force(world).z);
    }
    const double duration_ratio = duration / (2.9433 * depth / speed);
    const double peak_ratio = peak / (stiffness * std::pow(depth, 1.5));
    EXPECT_NEAR(duration_ratio, 1, 0.02);
    EXPECT_NEAR(peak_ratio, 1, 0.02);
    EXPECT_NEAR(frame_of(world)[1].velocity.z, 1, 1e-3);
  }
}

// It slides throughout, so friction's impulse is μ times the normal one. The whole impact lies within a step.
TEST_P(Kernels, ASlidingObliqueImpactLeavesTheSpinOfTheory) {
  for (const ContactModel model : {ContactModel::kHertz, ContactModel::kLinear}) {
    Material material = glass(0.1);
    material.stiffness = 1e6;
    const Motion end = after(impact(model, 1e-3, material, {2, 0, -1}), 2)[1];
    const double impulse = 0.1 * 2;  // for each kg
    EXPECT_NEAR(end.spin.y / (2.5 * impulse / kRadius), 1, 0.02);
    EXPECT_NEAR((2 - end.velocity.x) / impulse, 1, 0.02);
  }
}

TEST_P(Kernels, APenaltyImpactHasTheMaterialsRestitution) {
  for (const ContactModel model : {ContactModel::kLinear, ContactModel::kHertz}) {
    for (const double restitution : {0.2, 0.5, 0.9}) {
      Scene scene = impact(model, 1e-3, glass(0, restitution), {0, 0, -1}, true);
      EXPECT_NEAR(after(scene, 3)[1].velocity.z, restitution, 0.01);
      scene.settings.substeps = 1000;
      EXPECT_NEAR(after(scene, 3)[1].velocity.z, restitution, 0.003);
    }
  }
}

// The normal swings round as they pass, within one step.
TEST_P(Kernels, AGlancingBlowDoesNotDependOnHowItFallsIntoSteps) {
  const auto outcome = [&](std::uint32_t steps) {
    Scene scene =
        impact(ContactModel::kLinear, 4e-3 / steps, {.restitution = 0.8, .stiffness = 1e4}, {0.5, 0, -1}, true);
    scene.settings.substeps = 400 / steps;
    return after(scene, steps)[1];
  };
  EXPECT_LT(distance(outcome(1).velocity, outcome(100).velocity), 1e-3);
  EXPECT_NEAR(outcome(1).spin.y / outcome(100).spin.y, 1, 1e-3);
}

TEST_P(Kernels, ATumblingClumpKeepsItsEnergyThroughElasticBounces) {
  Scene scene = with_penalty(ground_scene(glass(0)), ContactModel::kHertz, 2e-3);
  const std::uint32_t ball = scene.add(Shape::sphere(kRadius));
  add(scene, Shape::compound({{ball, {-0.015, 0, 0}}, {ball, {0.015, 0, 0}}, {ball, {0, 0.012, 0}}}),
      {.position = {0, 0, 0.08}, .orientation = turn({1, 2, 0}, 0.7), .angular_velocity = {10, 20, 30}}, glass(0));
  World world = start(scene);
  const double before = total_energy(world);
  int touches = 0;
  for (int i = 0; i < 500; ++i) {
    world.step();
    touches += total_force(world).z > 0 ? 1 : 0;
  }
  EXPECT_GT(touches, 4);
  EXPECT_NEAR(total_energy(world) / before, 1, 0.01);
}

TEST_P(Kernels, ABlowPassesAlongARowWithGapsWithinOneStep) {
  Scene scene = with_penalty(empty_scene({0, 0, 0}), ContactModel::kHertz, 4e-3);
  for (int i = 0; i < 3; ++i) {
    add(scene, Shape::sphere(kRadius), {.position = {0.021 * i, 0, 0}, .velocity = {i == 0 ? 1.0 : 0.0, 0, 0}},
        glass(0));
  }
  EXPECT_NEAR(after(scene, 1)[2].velocity.x, 1, 0.01);
}

TEST_P(Kernels, StartingOverlapIsReleasedGentlyUnderAPenalty) {
  Scene scene = impact(ContactModel::kHertz, 1e-3, glass(0.5), {0, 0, 0}, true);
  scene.bodies[1].position.z = 0;
  const Frame end = after(scene, 1200);
  EXPECT_LT(fastest(end), 0.01);
  EXPECT_GT(distance(end[0].position, end[1].position), 2 * kRadius);
}

}  // namespace
}  // namespace scree::test
