// Passive parts, gears, and what else robots need of bodies and joints.
#include <cmath>

#include "tests/physics/harness.h"

namespace scree::test {
namespace {

// A wheel of 0.5 kg·m² about z at x, on a hinge whose id is returned.
std::uint32_t add_wheel(Scene& scene, double x, const JointSettings& settings, double spin = 0) {
  const std::uint32_t body =
      add(scene, Shape::sphere(0.2),
          {.position = {x, 0, 0}, .angular_velocity = {0, 0, spin}, .mass = 1, .inertia = Vec3{0.5, 0.5, 0.5}});
  return scene.add(Joint{.type = JointType::kHinge, .a = body, .settings = settings});
}

std::vector<JointState> joints_after(const Scene& scene, std::uint64_t steps) {
  World world = OnBackend::start(scene);
  world.step(steps);
  return world.joint_states();
}

Motor effort_of(double effort) { return {.mode = MotorMode::kEffort, .effort = effort}; }

TEST_P(Kernels, ArmatureDampingAndFrictionEachResistAMotor) {
  Scene scene = empty_scene({});
  add_wheel(scene, 0, {.motor = effort_of(4), .armature = 1.5});
  add_wheel(scene, 1, {.motor = effort_of(4), .damping = 8});
  add_wheel(scene, 2, {.motor = effort_of(4), .friction = 3});
  add_wheel(scene, 3, {.motor = effort_of(4), .friction = 4.1});
  add_wheel(scene, 4, {.motor = effort_of(4), .stiffness = 50, .damping = 10, .rest_position = 0.3});
  const std::vector<JointState> joints = joints_after(scene, 120);
  EXPECT_NEAR(joints[0].velocity, 4, 1e-3);
  EXPECT_NEAR(joints[1].velocity, 0.5, 1e-4);
  EXPECT_NEAR(joints[2].velocity, 4, 1e-3);
  EXPECT_NEAR(joints[3].position, 0, 1e-5);
  EXPECT_NEAR(joints[4].position, 0.38, 1e-4);
  for (const JointState& joint : joints) EXPECT_NEAR(joint.effort, 4, 1e-4);
}

TEST_P(Kernels, AGearPassesOnTorqueAndInertiaByItsRatio) {
  Scene scene = empty_scene({});
  const std::uint32_t pinion = add_wheel(scene, 0, {.motor = effort_of(5)});
  const std::uint32_t wheel = add_wheel(scene, 1, {});
  scene.add(Joint{.type = JointType::kGear, .terms = {{pinion, 1}, {wheel, 2}}});
  const std::vector<JointState> joints = joints_after(scene, 180);
  EXPECT_NEAR(joints[0].velocity, 3 * 5 / (0.5 + 0.5 / 4), 0.01);
  EXPECT_NEAR(joints[0].position + 2 * joints[1].position, 0, 1e-3) << "after many turns";
}

TEST_P(Kernels, AGearWithAMotorIsADifferential) {
  Scene scene = empty_scene({});
  const std::uint32_t held = add_wheel(scene, 0, {.friction = 100});
  const std::uint32_t loose = add_wheel(scene, 1, {});
  scene.add(Joint{
      .type = JointType::kGear, .settings = {.motor = Motor{.velocity = 1}}, .terms = {{held, 0.5}, {loose, 0.5}}});
  const std::vector<JointState> joints = joints_after(scene, 60);
  EXPECT_NEAR(joints[1].velocity - joints[0].velocity, 2, 1e-3);
  EXPECT_NEAR(joints[2].velocity, 1, 1e-3);
}

TEST_P(Kernels, ABodyWithNoShapeSwingsByItsInertial) {
  Scene scene = empty_scene();
  // About y through the origin, its inertia is 0.3 + 2 × 0.5².
  const Inertial inertial{2, {0, 0, -0.5}, {0.4, 0.3, 0.5}, {0.05, 0.1, 0.02}};
  add(scene, Shape::compound({}, inertial), {.orientation = turn({0, 1, 0}, 0.05)});
  scene.add(Joint{.type = JointType::kHinge, .anchor = Vec3{}, .axis = {0, 1, 0}});
  scene.settings.dt = 2 * kPi * std::sqrt(0.8 / (2 * kG * 0.5)) / 100;
  EXPECT_NEAR(joints_after(scene, 125)[0].position, -0.05, 5e-4);
  EXPECT_NEAR(joints_after(scene, 150)[0].position, -0.1, 5e-4);
}

TEST_P(Kernels, APairOfMaterialsHasItsOwnFrictionAndAnExcludedPairNone) {
  Scene scene = slope_scene(30, {.friction = 0.1});
  for (const double y : {0, 1, 2}) add(scene, cube(0.1), {.position = {0, y, 0.1}}, {.friction = 0.1});
  scene.material_pairs = {{{scene.bodies[1].material.value(), scene.bodies[0].material.value()}, 0.7}};
  scene.exclusions = {{3, 0}};
  const Frame frame = after(scene, 60);
  EXPECT_NEAR(frame[1].position.x, 0, 1e-3);
  EXPECT_NEAR(frame[2].velocity.x, kG * (0.5 - 0.1 * std::cos(kPi / 6)), 0.02);
  EXPECT_NEAR(frame[3].velocity.z, -kG * std::cos(kPi / 6), 1e-3);
}

// A tree of hinges and sliders with passive parts and gears, above the ground.
Scene random_geared_tree(Random& random) {
  Scene scene = ground_scene({.friction = random.uniform(0, 1.2)});
  const auto maybe = [&](double low, double high) {
    return random.uniform(0, 1) < 0.5 ? low * std::pow(high / low, random.uniform(0, 1)) : 0;
  };
  const auto links = static_cast<std::uint32_t>(random.uniform(3, 8));
  const auto below = [&](std::uint32_t count) { return static_cast<std::uint32_t>(random.uniform(0, count)); };
  for (std::uint32_t i = 0; i < links; ++i) {
    const dvec3 at = dvec3(0.3 * i, 0, 1) + random.in_cube(-0.05, 0.05);
    const std::uint32_t body =
        add(scene, Shape::capsule(0.03, 0.06),
            {.position = vec(at), .orientation = quat(random.rotation()), .mass = 0.1 + maybe(0.1, 50)});
    if (i == 0) continue;
    Joint joint{.type = below(4) == 0 ? JointType::kSlider : JointType::kHinge,
                .a = body,
                .b = 1 + below(i),
                .axis = vec(random.direction())};
    joint.settings = {.limits = JointLimits{-0.5, 0.7},
                      .stiffness = maybe(1, 1e4),
                      .damping = maybe(1e-3, 10),
                      .armature = maybe(1e-4, 10),
                      .friction = maybe(1e-3, 10)};
    scene.add(joint);
  }
  for (std::uint32_t gears = below(3); gears > 0; --gears) {
    const std::uint32_t first = below(links - 2);
    scene.add(Joint{.type = JointType::kGear,
                    .settings = {.stiffness = maybe(1, 1e3)},
                    .terms = {{first, 1}, {first + 1, random.uniform(-3, 3)}}});
  }
  return scene;
}

TEST_P(Kernels, RandomGearedTreesGainNoEnergyAndStayInGearAndAboveTheGround) {
  for (const std::uint64_t seed : random_seeds(40)) {
    Random random(seed);
    const Scene scene = random_geared_tree(random);
    World world = start(scene);
    const double first = total_energy(world);
    for (int step = 1; step <= 120; ++step) {
      world.step();
      double energy = total_energy(world);
      for (const JointState& joint : world.joint_states()) {
        const Joint& given = scene.joints[joint.id];
        energy += 0.5 * (given.settings.armature * joint.velocity * joint.velocity +
                         given.settings.stiffness * joint.position * joint.position);
        const bool is_rigid = given.type == JointType::kGear && given.settings.stiffness == 0;
        ASSERT_LT(is_rigid ? std::abs(joint.position) : 0, 0.01) << "seed " << seed << ", step " << step;
      }
      ASSERT_LT(energy, 1.02 * first) << "seed " << seed << ", step " << step;
      for (const Motion& link : frame_of(world)) ASSERT_GE(link.position.z, 0) << "seed " << seed << ", step " << step;
    }
  }
}

}  // namespace
}  // namespace scree::test
