#include <cmath>

#include "tests/physics/harness.h"

namespace scree::test {
namespace {

constexpr Vec3 kAxle{0, 1, 0};

std::optional<std::uint32_t> before(std::uint32_t id) { return id > 0 ? std::optional(id - 1) : std::nullopt; }

// 20 links of 50 g that run from the origin along a direction for 2 m, and then a ball.
Scene loaded_chain(JointType type, const dvec3& along, double load) {
  Scene scene = empty_scene();
  for (std::uint32_t i = 0; i <= 20; ++i) {
    add(scene, Shape::sphere(i < 20 ? 0.01 : 0.05),
        {.position = vec(along * (0.1 * i + 0.05)), .mass = i < 20 ? 0.05 : load});
    Joint joint{.type = type, .a = i, .b = before(i), .anchor = vec(along * (0.1 * i)), .axis = kAxle};
    if (type == JointType::kDistance) {
      joint.anchor = scene.bodies[i].position;
      joint.anchor_b = i > 0 ? scene.bodies[i - 1].position : Vec3{};
    }
    scene.add(joint);
  }
  return scene;
}

TEST_P(Kernels, AChainSwingsWithThousandsOfTimesALinksMassAndKeepsItsLengthAndItsEnergy) {
  for (const JointType type : {JointType::kBall, JointType::kHinge, JointType::kDistance}) {
    for (const double load : {50.0, 2500.0}) {
      const std::vector<Motion> ball = track(loaded_chain(type, {std::sin(1.0), 0, -std::cos(1.0)}, load), 20, 360);
      double reach = 0;
      double highest = -2;
      for (std::size_t step = 0; step < ball.size(); ++step) {
        reach = std::max(length(ball[step].position), reach);
        if (step > 240) highest = std::max(ball[step].position.z, highest);
      }
      EXPECT_NEAR(reach, 2.05, 0.001) << load << " kg";
      EXPECT_NEAR(highest, ball[0].position.z - 0.01, 0.012) << load << " kg";
    }
  }
}

TEST_P(Kernels, AWeldedBeamIsRigidAndReportsItsLoadsFromTheFirstStep) {
  Scene scene = empty_scene();
  for (std::uint32_t i = 0; i < 200; ++i) {
    add(scene, Shape::box({0.25, 0.1, 0.1}), {.position = {0.5 * i + 0.25, 0, 0}, .mass = i < 199 ? 1 : 1000});
    scene.add(Joint{.type = JointType::kFixed, .a = i, .b = before(i), .anchor = Vec3{0.5 * i, 0, 0}});
  }
  World world = start(scene);
  world.step();
  const JointState root = world.joint_states()[0];
  EXPECT_NEAR(root.force.z / (1199 * kG), 1, 0.005);
  EXPECT_NEAR(-root.torque.y / (kG * (199 * 49.75 + 1000 * 99.75)), 1, 0.005);
  world.step(60);
  EXPECT_NEAR(frame_of(world)[199].position.z, 0, 1e-4);
}

TEST_P(Kernels, EachJointOfAColumnBreaksAtItsOwnLoadAndTheWeakestSparesTheRest) {
  const auto broken = [](double share, double share_of_fifth) {
    Scene scene = empty_scene();
    for (std::uint32_t i = 0; i < 10; ++i) {
      add(scene, cube(0.05), {.position = {0, 0, -0.1 * i}, .mass = 1});
      const double strength = (i == 4 ? share_of_fifth : share) * kG * (10 - i);
      scene.add(Joint{.type = JointType::kFixed, .a = i, .b = before(i), .settings = {.break_force = strength}});
    }
    World world = start(scene);
    world.step(10);
    std::vector<std::uint32_t> ids;
    for (const JointState& joint : world.joint_breaks()) ids.push_back(joint.id);
    return ids;
  };
  EXPECT_TRUE(broken(1.01, 1.01).empty());
  EXPECT_EQ(broken(1.01, 0.99), std::vector{4U});
  EXPECT_EQ(broken(0.9, 0.5), std::vector{4U});
}

// Three cranks are one too many, and each hinge holds more ways than a flat linkage needs.
TEST_P(Kernels, AHeavyBarOnThreeLightCranksSwingsFreelyAndTheyShareItsWeight) {
  const dquat heading = angleAxis(0.7, dvec3(0, 0, 1));
  const auto hung = [&](double angle) {
    Scene scene = empty_scene();
    const dvec3 crank(std::sin(angle), 0, -std::cos(angle));
    const Vec3 axis = vec(heading * from(kAxle));
    add(scene, cube(0.1), {.position = vec(heading * crank), .mass = 1000});
    for (const double x : {-1, 0, 1}) {
      const dvec3 hook(x, 0, 0);
      const std::uint32_t id = add(scene, cube(0.02), {.position = vec(heading * (hook + 0.5 * crank)), .mass = 0.1});
      scene.add(Joint{.type = JointType::kHinge, .a = id, .anchor = vec(heading * hook), .axis = axis});
      scene.add(
          Joint{.type = JointType::kHinge, .a = 0, .b = id, .anchor = vec(heading * (hook + crank)), .axis = axis});
    }
    return scene;
  };
  World world = start(hung(0.5));
  double highest = -1;
  for (int step = 0; step < 300; ++step) {
    world.step();
    const Motion bar = frame_of(world)[0];
    ASSERT_NEAR(length(bar.position), 1, 1e-4);
    ASSERT_LT(angle_between(bar.orientation, {1, 0, 0, 0}), 1e-4);
    if (step > 200) highest = std::max(bar.position.z, highest);
    const double pull = 1000 * kG * (-3 * bar.position.z - 2 * std::cos(0.5)) / 3;
    for (const JointState& joint : world.joint_states())
      ASSERT_NEAR(length(from(joint.force)) / pull, 1, 0.03) << "step " << step;
  }
  EXPECT_NEAR(highest, -std::cos(0.5), 0.002);
}

TEST_P(Kernels, AHeavyMachineLandsOnLightFeetAndReportsItsWeight) {
  for (const JointType ankle : {JointType::kFixed, JointType::kBall}) {
    Scene scene = ground_scene();
    add(scene, Shape::box({0.5, 0.5, 0.1}), {.position = {0, 0, 0.8}, .mass = 1000});
    for (const dvec3 place : {dvec3(0.4, 0.4, 0.52), {0.4, -0.4, 0.52}, {-0.4, 0.4, 0.52}, {-0.4, -0.4, 0.52}}) {
      const std::uint32_t foot = add(scene, Shape::box({0.05, 0.05, 0.02}), {.position = vec(place), .mass = 0.1});
      scene.add(Joint{.type = ankle, .a = foot, .b = 1, .anchor = vec(place + dvec3(0, 0, 0.02))});
    }
    for (const Motion& machine : track(scene, 1, 60)) ASSERT_GT(machine.position.z, 0.2999);
    World world = start(scene);
    world.step(60);
    EXPECT_NEAR(frame_of(world)[1].position.z, 0.3, 1e-4);
    EXPECT_LT(fastest(frame_of(world)), 1e-4);
    double weight = 0;
    for (const ContactPoint& point : world.contacts()) weight += point.force.z;
    EXPECT_NEAR(weight, 1000.4 * kG, 1);
  }
}

TEST_P(Kernels, AHeavyCrateLandsOnLightPlanksAsOnTheGround) {
  for (const std::uint32_t planks : {1, 4}) {
    Scene scene = empty_scene();
    add(scene, cube(0.4), {.position = {0, 0, 0.92}, .mass = 1000});
    for (std::uint32_t i = 0; i < planks; ++i) {
      const double x = (i + 0.5) / planks - 0.5;
      const std::uint32_t id = add(scene, Shape::box({0.49 / planks, 1, 0.02}), {.position = {x, 0, 0}, .mass = 0.5});
      for (const double y : {-1, 1})
        scene.add(Joint{.type = JointType::kHinge, .a = id, .anchor = Vec3{x, y, 0}, .axis = {1, 0, 0}});
    }
    for (const Motion& crate : track(scene, 0, 60)) ASSERT_GT(crate.position.z, 0.415) << planks;
    World world = start(scene);
    world.step(90);
    EXPECT_NEAR(frame_of(world)[0].position.z, 0.42, 5e-4) << planks;
    EXPECT_LT(fastest(frame_of(world)), 1e-3) << planks;
    double weight = 0;
    for (const JointState& joint : world.joint_states()) weight += joint.force.z;
    EXPECT_NEAR(weight, (1000 + 0.5 * planks) * kG, 10);
  }
}

TEST_P(Kernels, ALightTipHandsOnTheMomentumOfWhatIsBehindIt) {
  for (const double restitution : {0.0, 0.8}) {
    Scene scene = empty_scene({});
    const Material material{.restitution = restitution};
    add(scene, Shape::sphere(0.1), {.velocity = {3, 0, 0}, .mass = 100}, material);
    add(scene, Shape::sphere(0.05), {.position = {0.5, 0, 0}, .velocity = {3, 0, 0}, .mass = 0.01}, material);
    add(scene, Shape::sphere(0.2), {.position = {1.01, 0, 0}, .mass = 100}, material);
    scene.add(Joint{.type = JointType::kFixed, .a = 0, .b = 1});
    const Frame frame = after(scene, 20);
    EXPECT_NEAR(frame[0].velocity.x, 1.5 * (1 - restitution), 0.02);
    EXPECT_NEAR(frame[2].velocity.x, 1.5 * (1 + restitution), 0.02);
  }
}

TEST_P(Kernels, AHeavyBodyBouncesOnALightFoot) {
  Scene scene = ground_scene({.restitution = 0.8});
  add(scene, cube(0.1), {.position = {0, 0, 1.5}, .mass = 100});
  add(scene, Shape::sphere(0.05), {.position = {0, 0, 1.05}, .mass = 0.01});
  scene.add(Joint{.type = JointType::kFixed, .a = 1, .b = 2});
  const std::vector<Motion> body = track(scene, 1, 66);
  double highest = 0;
  for (std::size_t step = 30; step < body.size(); ++step) highest = std::max(body[step].position.z - 0.5, highest);
  EXPECT_NEAR(highest, 0.64, 0.015);
}

// Each wheel is braked against a light hub, which a spring holds to the body.
TEST_P(Kernels, AParkedCarWithLightHubsStaysUntilItsTyresOrItsBrakesGiveWay) {
  const auto travel = [](double friction, double brake) {
    Scene scene = slope_scene(20, {.friction = friction});
    add(scene, Shape::box({1.5, 0.6, 0.1}), {.position = {0, 0, 0.6}, .mass = 1500});
    for (const dvec3 place : {dvec3(1.2, 1, 0.3), {1.2, -1, 0.3}, {-1.2, 1, 0.3}, {-1.2, -1, 0.3}}) {
      const std::uint32_t hub = add(scene, Shape::sphere(0.03), {.position = vec(place), .mass = 0.2});
      const std::uint32_t wheel =
          add(scene, Shape::sphere(0.3), {.position = vec(place), .mass = 15}, {.friction = friction});
      scene.add(Joint{.type = JointType::kSlider,
                      .a = hub,
                      .b = 1,
                      .anchor = vec(place),
                      .settings = {.motor = Motor{.mode = MotorMode::kServo, .stiffness = 5e4, .damping = 6e3}}});
      scene.add(Joint{.type = JointType::kHinge,
                      .a = wheel,
                      .b = hub,
                      .anchor = vec(place),
                      .axis = kAxle,
                      .settings = {.motor = Motor{.max_effort = brake}}});
    }
    const std::vector<Motion> body = track(scene, 1, 240);
    return body[240].position.x - body[120].position.x;
  };
  const double slope = 20 * kPi / 180;
  EXPECT_NEAR(travel(0.4, 2000), 0, 1e-4);
  EXPECT_NEAR(travel(0.3, 2000), 6 * kG * (std::sin(slope) - 0.3 * std::cos(slope)), 0.15);
  const double rolling = (1560.8 * kG * std::sin(slope) - 4 * 300 / 0.3) / (1560.8 + 4 * 0.4 * 15);
  EXPECT_NEAR(travel(1, 300), 6 * rolling, 0.05);
}

TEST_P(Kernels, AMotorOnALightBaseEndsAtItsStop) {
  Scene scene = empty_scene();
  add(scene, cube(0.03), {.mass = 0.01});
  add(scene, Shape::box({0.5, 0.05, 0.05}), {.position = {0.55, 0, 0}, .mass = 50});
  scene.add(Joint{.type = JointType::kFixed});
  scene.add(Joint{.type = JointType::kHinge,
                  .a = 1,
                  .b = 0,
                  .anchor = Vec3{},
                  .axis = kAxle,
                  .settings = {.motor = Motor{.velocity = -6, .max_effort = 5000}, .limits = JointLimits{-1, 1}}});
  World world = start(scene);
  for (int step = 0; step < 60; ++step) {
    world.step();
    ASSERT_GT(world.joint_states()[1].position, -1.001);
  }
  EXPECT_NEAR(world.joint_states()[1].position, -1, 1e-3);
}

// The crate is then a link too.
TEST_P(Kernels, AHeavyCrateWithALidRestsOnALightPlank) {
  Scene scene = empty_scene();
  add(scene, Shape::box({1, 0.5, 0.02}), {.mass = 2});
  add(scene, cube(0.3), {.position = {0.1, 0, 0.32}, .mass = 1000});
  add(scene, Shape::box({0.3, 0.3, 0.01}), {.position = {0.1, 0, 0.63}, .mass = 1});
  scene.add(Joint{.type = JointType::kHinge, .anchor = Vec3{-1, 0, 0}, .axis = kAxle});
  scene.add(Joint{.type = JointType::kDistance, .anchor = Vec3{1, 0, 0}, .anchor_b = Vec3{1, 0, 2}});
  scene.add(Joint{.type = JointType::kHinge,
                  .a = 2,
                  .b = 1,
                  .anchor = Vec3{-0.2, 0, 0.63},
                  .axis = kAxle,
                  .settings = {.limits = JointLimits{-1, 0}}});
  for (const Motion& crate : track(scene, 1, 240)) ASSERT_LT(length(crate.position - dvec3(0.1, 0, 0.32)), 1e-4);
}

TEST_P(Kernels, TwoHeavyCartsMeetThroughLightBumpers) {
  for (const double restitution : {0.0, 0.6}) {
    Scene scene = empty_scene({});
    for (const double side : {-1, 1}) {
      const Vec3 velocity{side < 0 ? 3.0 : 0.0, 0, 0};
      const std::uint32_t cart = add(scene, cube(0.5), {.position = {side, 0, 0}, .velocity = velocity, .mass = 999});
      add(scene, Shape::box({0.02, 0.3, 0.3}), {.position = {0.45 * side, 0, 0}, .velocity = velocity, .mass = 1},
          {.restitution = restitution});
      scene.add(Joint{.type = JointType::kFixed, .a = cart + 1, .b = cart});
    }
    const Frame frame = after(scene, 40);
    EXPECT_NEAR(frame[0].velocity.x, 1.5 * (1 - restitution), 0.01);
    EXPECT_NEAR(frame[2].velocity.x, 1.5 * (1 + restitution), 0.01);
  }
}

TEST_P(Kernels, HeavyCratesStackOnLightFeetAndLids) {
  Scene scene = ground_scene();
  std::uint32_t crate = 0;
  for (const double z : {0.0, 0.56, 1.12, 1.68}) {
    crate = add(scene, Shape::box({0.4, 0.4, 0.2}), {.position = {0, 0, z + 0.3}, .mass = 1000});
    const auto fix = [&](const Shape& shape, const Vec3& position) {
      scene.add(
          Joint{.type = JointType::kFixed, .a = add(scene, shape, {.position = position, .mass = 1}), .b = crate});
    };
    fix(Shape::box({0.4, 0.4, 0.02}), {0, 0, z + 0.52});
    for (const double x : {-0.3, 0.3}) {
      for (const double y : {-0.3, 0.3}) fix(cube(0.05), {x, y, z + 0.05});
    }
  }
  const Frame frame = after(scene, 120);
  EXPECT_LT(length(frame[crate].position - dvec3(0, 0, 1.92)), 2e-3);
  EXPECT_LT(fastest(frame), 1e-3);
}

// Four rigid wheels could bear its weight in many ways.
TEST_P(Kernels, ACarWithCylindersForWheelsSharesItsWeightAndClimbs) {
  Scene scene = slope_scene(15);
  const std::uint32_t car = add(scene, Shape::box({1.5, 0.6, 0.15}), {.position = {0, 0, 0.4}, .mass = 1500});
  for (const Vec3 hub : {Vec3{-1.2, -0.8, 0.3}, {-1.2, 0.8, 0.3}, {1.2, -0.8, 0.3}, {1.2, 0.8, 0.3}}) {
    const std::uint32_t wheel =
        add(scene, Shape::cylinder(0.3, 0.1), {.position = hub, .orientation = turn({1, 0, 0}, kPi / 2), .mass = 1});
    scene.joints.push_back({.type = JointType::kHinge,
                            .a = wheel,
                            .b = car,
                            .anchor = hub,
                            .axis = {0, 1, 0},
                            .settings = {.motor = Motor{.velocity = -5, .max_effort = 400}}});
  }
  World world = start(scene);
  world.step(300);
  EXPECT_NEAR(frame_of(world)[car].velocity.x, -1.5, 1e-3);
  const std::vector<JointState> axles = world.joint_states();
  EXPECT_NEAR(axles[0].force.z / axles[1].force.z, 1, 0.1);
}

// Flat, it cannot sag at all without stretching, so it pulls without bound.
TEST_P(Kernels, ATautNetStopsAHeavyBall) {
  Scene scene = empty_scene();
  add(scene, Shape::sphere(0.3), {.position = {0.35, 0.35, 0.4}, .mass = 100});
  scene.fills.push_back({.body = {.mass = 0.05},
                         .shapes = {scene.add(Shape::sphere(0.04))},
                         .count = {8, 8, 1},
                         .spacing = {0.1, 0.1, 0.1},
                         .pinned = {{0, 0, 0}, {7, 0, 0}, {0, 7, 0}, {7, 7, 0}},
                         .joints = GridJoints{.type = JointType::kDistance}});
  World world = start(scene);
  const double energy = total_energy(world);
  for (int step = 0; step < 20; ++step) {
    world.step();
    for (const JointState& strand : world.joint_states()) ASSERT_NEAR(strand.position, 0.1, 2e-4);
    ASSERT_LT(total_energy(world), 1.001 * energy);
  }
  EXPECT_GT(frame_of(world)[0].position.z, 0.25);
}

TEST_P(Kernels, ABallDoesNotBounceOffWeldedBricks) {
  for (const double mass : {5, 500}) {
    Scene scene = empty_scene({});
    add(scene, Shape::sphere(0.3), {.position = {0.05, -1, 0}, .velocity = {0, 10, 0}, .mass = mass});
    for (std::uint32_t i = 1; i <= 5; ++i) {
      add(scene, Shape::box({0.1, 0.1, 0.5}), {.position = {0.2 * i - 0.6, 0, 0}, .mass = 30});
      scene.add(Joint{.type = JointType::kFixed, .a = i, .b = i > 1 ? before(i) : std::nullopt});
    }
    EXPECT_LT(length(after(scene, 20)[0].velocity), 0.05) << mass << " kg";
  }
}

TEST_P(Kernels, AColumnThatItsWeightBreaksStillStands) {
  Scene scene = ground_scene();
  for (std::uint32_t i = 1; i <= 20; ++i) {
    add(scene, cube(0.1), {.position = {0, 0, 0.2 * i - 0.1}, .mass = 1});
    if (i > 1) scene.add(Joint{.type = JointType::kFixed, .a = i, .b = i - 1, .settings = {.break_force = 14.5 * kG}});
  }
  for (const Motion& top : track(scene, 20, 60)) ASSERT_GT(top.position.z, 3.9 - 0.02);
}

TEST_P(Kernels, OneLinksDampingHoldsBackTheWhole) {
  Scene scene = empty_scene();
  add(scene, Shape::sphere(0.1), {.mass = 1, .linear_damping = 200});
  add(scene, Shape::sphere(0.1), {.position = {0, 0, -1}, .mass = 9});
  scene.add(Joint{.type = JointType::kDistance, .a = 0, .b = 1});
  EXPECT_NEAR(after(scene, 60)[1].velocity.z, -10 * kG / 200, 1e-4);
}

TEST_P(Kernels, AGyroscopeKeepsItsEnergy) {
  Scene scene = empty_scene();
  add(scene, Shape::box({0.1, 0.01, 0.01}), {.position = {0.1, 0, 0}, .mass = 0.05});
  add(scene, Shape::cylinder(0.1, 0.01),
      {.position = {0.1, 0, 0}, .orientation = turn({0, 1, 0}, kPi / 2), .angular_velocity = {50, 0, 0}, .mass = 1});
  scene.add(Joint{.anchor = Vec3{}});
  scene.add(Joint{.type = JointType::kHinge, .a = 1, .b = 0, .axis = {1, 0, 0}});
  World world = start(scene);
  world.step(1200);
  EXPECT_NEAR(total_energy(world), 6.25, 0.005);
}

// A link has contacts of its own kind, so it is held against a lone body.
TEST_P(Kernels, WeldedHalvesMeetTheGroundAsTheWholeWould) {
  struct Case {
    Material material;
    Vec3 belt;
    Vec3 velocity;
    Vec3 spin;
  };
  for (const Case& c : {Case{{.friction = 0.3}, {}, {3, 1, 0}, {}},
                        {{}, {1, -1, 0}, {}, {}},
                        {{.rolling_resistance = 0.1}, {}, {2, 0, 0}, {0, 10, 0}},
                        {{.spinning_resistance = 0.05}, {}, {}, {0, 0, 10}}}) {
    const auto outcome = [&](std::uint32_t parts) {
      Scene scene = ground_scene(c.material);
      scene.bodies[0].surface_velocity = c.belt;
      for (std::uint32_t i = 0; i < parts; ++i) {
        add(scene, Shape::sphere(0.2),
            {.position = {0, 0, 0.2},
             .velocity = c.velocity,
             .angular_velocity = c.spin,
             .mass = 2.0 / parts,
             .mask = i == 0 ? 1U : 0U},
            c.material);
      }
      if (parts > 1) scene.add(Joint{.type = JointType::kFixed, .a = 1, .b = 2});
      return after(scene, 45)[1];
    };
    const Motion whole = outcome(1);
    const Motion halves = outcome(2);
    EXPECT_LT(length(halves.velocity - whole.velocity), 0.01);
    EXPECT_LT(length(halves.spin - whole.spin), 0.05);
    EXPECT_LT(length(halves.position - whole.position), 0.01);
  }
}

}  // namespace
}  // namespace scree::test
