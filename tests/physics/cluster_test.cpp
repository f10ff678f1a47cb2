// Glued blocks with too many loops to be solved directly.
#include <cmath>

#include "tests/physics/harness.h"

namespace scree::test {
namespace {

// Of cubes 20 cm wide and of 1 kg, from `body`'s position on. Returns the first one's id.
std::uint32_t add_block(Scene& scene, const std::array<std::uint32_t, 3>& count, std::optional<double> strength = {},
                        Body body = {.position = {0, 0, 0.1}}) {
  body.mass = 1;
  scene.fills.push_back({.body = body,
                         .shapes = {scene.add(cube(0.1))},
                         .count = count,
                         .spacing = {0.2, 0.2, 0.2},
                         .joints = GridJoints{.type = JointType::kFixed, .settings = {.break_force = strength}}});
  return static_cast<std::uint32_t>(scene.bodies.size());
}

// The most that a piece's distance from the first has changed.
double distortion(const Frame& before, const Frame& now, std::uint32_t first) {
  double most = 0;
  for (std::size_t id = first; id < now.size(); ++id) {
    const auto reach = [&](const Frame& frame) { return length(frame[id].position - frame[first].position); };
    most = std::max(std::abs(reach(now) - reach(before)), most);
  }
  return most;
}

TEST_P(Kernels, AGluedTowerLandsWithoutABounceAndSleeps) {
  Scene scene = ground_scene();
  scene.settings.sleep = true;
  const std::uint32_t first = add_block(scene, {5, 5, 30}, {}, {.position = {0, 0, 0.3}});
  World world = start(scene);
  const Frame before = frame_of(world);
  world.step(13);
  for (int step = 0; step < 20; ++step) {
    world.step();
    ASSERT_LT(frame_of(world)[first].position.z, 0.1001);
    ASSERT_GT(frame_of(world)[first].position.z, 0.09);
  }
  world.step(60);
  EXPECT_NEAR(frame_of(world)[first].position.z, 0.1, 1e-3);
  EXPECT_LT(distortion(before, frame_of(world), first), 1e-4);
  EXPECT_EQ(world.summary().sleeping, 750);
}

TEST_P(Kernels, AGluedTowerStaysWholeWhenItIsSetBackOrStartsInTheGround) {
  for (const Body& body : {Body{.position = {0, 0, 0.3}, .velocity = {0, 0, -40}}, Body{.position = {0, 0, 0.05}}}) {
    Scene scene = ground_scene();
    const std::uint32_t first = add_block(scene, {5, 5, 30}, {}, body);
    World world = start(scene);
    const Frame before = frame_of(world);
    for (int step = 0; step < 50; ++step) {
      world.step();
      ASSERT_LT(distortion(before, frame_of(world), first), 1e-4);
      ASSERT_LT(frame_of(world)[first].position.z, 0.2);
    }
    EXPECT_NEAR(frame_of(world)[first].position.z, 0.1, 2e-3);
  }
}

TEST_P(Kernels, AGluedBlockTumblesAsOneBody) {
  Scene scene = empty_scene({});
  add_block(scene, {5, 7, 12});
  World world = start(scene);
  world.set_velocity(0, {300, -200, 100});
  world.step(2);
  const auto momentum = [&] {
    const Frame frame = frame_of(world);
    const dvec3 centre = (frame.front().position + frame.back().position) / 2.0;
    dvec3 total(0);
    for (const Motion& piece : frame) total += piece.spin * (0.04 / 6) + cross(piece.position - centre, piece.velocity);
    return total;
  };
  const Frame before = frame_of(world);
  const dvec3 at_first = momentum();
  const double energy = total_energy(world);
  world.step(90);
  EXPECT_GT(angle_between(frame_of(world)[0].orientation, before[0].orientation), 1);
  EXPECT_LT(angle_between(frame_of(world)[0].orientation, frame_of(world)[419].orientation), 1e-3);
  EXPECT_LT(distortion(before, frame_of(world), 0), 1e-4);
  EXPECT_LT(length(momentum() - at_first), 0.002 * length(at_first));
  EXPECT_NEAR(total_energy(world) / energy, 1, 0.002);
}

TEST_P(Kernels, AGluedBlockGoesRoundWithWhatItIsFixedTo) {
  Scene scene = empty_scene();
  add(scene, cube(0.1), {.type = BodyType::kKinematic, .position = {-2, 0, 0}, .angular_velocity = {0, 0, 1}});
  const std::uint32_t first = add_block(scene, {7, 7, 7});
  scene.add(Joint{.type = JointType::kFixed, .a = first, .b = 0});
  const dvec3 expected = dvec3(-2, 0, 0) + angleAxis(1.0, dvec3(0, 0, 1)) * dvec3(3.2, 1.2, 1.3);
  EXPECT_LT(length(after(scene, 60).back().position - expected), 1e-3);
}

TEST_P(Kernels, AGluedBlockBreaksUnderItsWeightOnlyIfItIsTooWeak) {
  for (const double share : {0.97, 1.03}) {
    Scene scene = empty_scene();
    scene.settings.sleep = true;
    add_block(scene, {6, 6, 20}, share * 19 * kG);
    for (std::uint32_t id = 0; id < 36; ++id) scene.add(Joint{.type = JointType::kFixed, .a = id});
    World world = start(scene);
    world.step(share < 1 ? 1 : 80);
    EXPECT_EQ(world.joint_breaks().empty(), share > 1);
    if (share < 1) continue;
    EXPECT_EQ(world.summary().sleeping, 720);
    double weight = 0;
    for (std::uint32_t id = 0; id < 36; ++id) weight += world.joint_states()[id].force.z;
    EXPECT_NEAR(weight / (720 * kG), 1, 0.01);
  }
}

// The sum of the loads on one side of a cut, whose joints are those that `crosses` picks by their bodies. The torque is
// about the origin.
template <class Crosses>
std::pair<dvec3, dvec3> load_across(const World& world, Crosses crosses) {
  const Frame frame = frame_of(world);
  dvec3 force(0);
  dvec3 torque(0);
  for (const JointState& state : world.joint_states()) {
    const Joint joint = world.joint(state.id);
    if (!joint.b || !crosses(joint.a, *joint.b)) continue;
    force += from(state.force);
    torque += from(state.torque) + cross((frame[joint.a].position + frame[*joint.b].position) / 2.0, from(state.force));
  }
  return {force, torque};
}

TEST_P(Kernels, ATallTowerOnTheGroundHasItsLoadsFromTheFirstStep) {
  Scene scene = ground_scene();
  add_block(scene, {5, 5, 100});
  World world = start(scene);
  for (int step = 0; step < 3; ++step) {
    world.step();
    for (const JointState& state : world.joint_states()) {
      const Joint joint = world.joint(state.id);
      const std::uint32_t layer = (joint.a - 1) / 25;
      const double expected = joint.a - joint.b.value() == 25 ? (100 - layer) * kG : 0;
      ASSERT_LT(length(from(state.force) - dvec3(0, 0, expected)), (layer < 5 ? 0.03 : 0.01) * 100 * kG)
          << "step " << step << ", layer " << layer;
    }
  }
}

TEST_P(Kernels, ALongCantileverHasItsLoadsAtOnceWhenTheyChange) {
  Scene scene = empty_scene();
  add_block(scene, {80, 4, 4}, {}, {.position = {0, -0.3, -0.3}});
  for (std::uint32_t id = 0; id < 1280; id += 80) scene.add(Joint{.type = JointType::kFixed, .a = id});
  World world = start(scene);
  for (const double pull : {0, 5000, -20000, 0}) {
    world.apply_force(79, {0, pull, 0});
    world.step();
    for (const std::uint32_t cut : {1U, 40U, 70U}) {
      const auto [force, torque] =
          load_across(world, [&](std::uint32_t a, std::uint32_t b) { return a % 80 == cut && b == a - 1; });
      const dvec3 lift(0, 0, 16 * (80 - cut) * kG);
      const dvec3 moment =
          cross(dvec3(0.1 * (79 + cut), 0, 0), lift) - cross(dvec3(15.8, -0.3, -0.3), dvec3(0, pull, 0));
      EXPECT_LT(length(force - lift + dvec3(0, pull, 0)), 0.01 * length(lift)) << pull << " N, at " << cut;
      EXPECT_LT(length(torque - moment), 0.01 * length(moment)) << pull << " N, at " << cut;
    }
  }
}

TEST_P(Kernels, ASpinningBarHasTheTensionThatKeepsItsEndsOnTheirCircles) {
  Scene scene = empty_scene({});
  add_block(scene, {60, 4, 4}, {}, {.position = {-5.9, -0.3, -0.3}});
  World world = start(scene);
  const Frame before = frame_of(world);
  for (std::uint32_t id = 0; id < 960; ++id)
    world.set_velocity(id, vec(cross(dvec3(0, 0, 3), before[id].position)), Vec3{0, 0, 3});
  world.step(40);
  const dvec3 force =
      load_across(world, [](std::uint32_t a, std::uint32_t b) { return a % 60 == 30 && b == a - 1; }).first;
  EXPECT_LT(length(force + frame_of(world)[0].orientation * dvec3(480 * 9 * 3, 0, 0)), 0.01 * length(force));
}

// As with shards, whose faces have any area. The smaller block is solved directly.
TEST_P(Kernels, AJointThatIsFarWeakerThanItsNeighboursDrawsLittleLoad) {
  for (const std::uint32_t side : {3U, 8U}) {
    Scene scene = ground_scene();
    Random random(side);
    for (std::uint32_t i = 0; i < side * side * side; ++i) {
      const glm::uvec3 place(i % side, i / side % side, i / side / side);
      const std::uint32_t id = add(scene, cube(0.1), {.position = vec(0.2 * dvec3(place) + 0.1), .mass = 1});
      for (std::uint32_t axis = 0, stride = 1; axis < 3; ++axis, stride *= side) {
        if (place[static_cast<int>(axis)] == 0) continue;
        const double area =
            (place.x + 2 * place.y + 3 * place.z + axis) % 7 == 0 ? std::pow(10, random.uniform(-6, 0)) : 1;
        scene.add(Joint{
            .type = JointType::kFixed, .a = id, .b = id - stride, .settings = {.break_force = 15 * side * kG * area}});
      }
    }
    World world = start(scene);
    world.step(20);
    EXPECT_EQ(world.joint_breaks().size(), 0) << side;
  }
}

TEST_P(Kernels, AWeakSeamThatBearsAllTheLoadBreaks) {
  for (const double share : {0.9, 1.2}) {
    Scene scene = empty_scene();
    add_block(scene, {6, 6, 10}, 1e7, {.position = {0, 0, 2}});
    add_block(scene, {6, 6, 10}, 1e7, {.position = {0, 0, 0}});
    for (std::uint32_t id = 0; id < 36; ++id) {
      scene.add(Joint{.type = JointType::kFixed, .a = 324 + id});
      scene.add(Joint{.type = JointType::kFixed, .a = id, .b = 684 + id, .settings = {.break_force = share * 10 * kG}});
    }
    World world = start(scene);
    world.step(3);
    EXPECT_EQ(world.joint_breaks().size(), share < 1 ? 36 : 0);
  }
}

TEST_P(Kernels, AHeavyBallSharesItsMomentumWithAWholeBlock) {
  for (const bool is_anchored : {false, true}) {
    Scene scene = empty_scene({});
    add(scene, Shape::sphere(0.25), {.position = {0.8, -0.5, 0.9}, .velocity = {0, 5, 0}, .mass = 200});
    add_block(scene, {9, 9, 9});
    if (is_anchored) scene.add(Joint{.type = JointType::kFixed, .a = 1});
    const Frame frame = after(scene, 6);
    const double shared = is_anchored ? 0 : 5 * 200.0 / 929;
    EXPECT_NEAR(frame[0].velocity.y, shared, 0.15) << is_anchored;
    EXPECT_NEAR(frame[365].velocity.y, shared, 0.05) << is_anchored;
  }
}

TEST_P(Kernels, AHeavyCartRollsOverALightGluedDeck) {
  Scene scene = empty_scene();
  add(scene, Shape::box({0.5, 0.3, 0.1}), {.position = {1, 0.9, 0.6}, .velocity = {1, 0, 0}, .mass = 1000});
  for (const Vec3& hub : {Vec3{0.4, 0.4, 0.5}, {0.4, 1.4, 0.5}, {1.6, 0.4, 0.5}, {1.6, 1.4, 0.5}}) {
    const std::uint32_t wheel = add(scene, Shape::sphere(0.2), {.position = hub, .velocity = {1, 0, 0}, .mass = 5});
    scene.add(Joint{.type = JointType::kHinge, .a = wheel, .b = 0, .anchor = hub, .axis = {0, 1, 0}});
  }
  scene.add(Joint{.type = JointType::kFixed, .a = add_block(scene, {16, 10, 2}, {}, {})});
  const std::vector<Motion> cart = track(scene, 0, 40);
  for (const Motion& now : cart) ASSERT_NEAR(now.position.z, 0.6, 1e-3);
  EXPECT_GT(cart.back().velocity.x, 0.9);
}

TEST_P(Kernels, APieceThatIsGivenAVelocityIsTornOut) {
  Scene scene = ground_scene();
  add_block(scene, {7, 7, 7}, 500);
  World world = start(scene);
  world.step(5);
  world.set_velocity(1, {-20, -20, 0});
  world.step(5);
  EXPECT_LT(frame_of(world)[1].velocity.x, -10);
  EXPECT_LT(length(frame_of(world)[343].velocity), 0.05);
}

// The wall's foot is fixed, and the ball flies along y at its middle.
Scene struck_wall(double speed) {
  Scene scene = empty_scene();
  add(scene, Shape::sphere(0.25), {.position = {1.9, -0.5, 2}, .velocity = {0, speed, 0}, .mass = 100});
  const std::uint32_t first = add_block(scene, {20, 3, 16}, 500);
  for (std::uint32_t id = first; id < first + 60; ++id) scene.add(Joint{.type = JointType::kFixed, .a = id});
  return scene;
}

TEST_P(Kernels, AGluedWallBreaksWhereItIsStruck) {
  World world = start(struck_wall(15));
  const Frame before = frame_of(world);
  const double energy = total_energy(world);
  world.step(40);
  const Frame frame = frame_of(world);
  EXPECT_GT(frame[0].position.y, 0.75) << "it is through";
  EXPECT_LT(total_energy(world), energy);
  EXPECT_GT(world.joint_breaks().size(), 20);
  for (std::size_t id = 1; id < frame.size(); ++id) {
    if (std::hypot(before[id].position.x - 1.9, before[id].position.z - 2) < 1.2) continue;
    ASSERT_LT(length(frame[id].position - before[id].position), 2e-3) << "piece " << id;
  }
}

TEST_P(Kernels, AClusterMovesAlikeInAnyCompanyAndOnAnyLanes) {
  const auto outcome = [](bool in_company, std::uint32_t simd_width) {
    Scene scene = struck_wall(15);
    if (in_company) add_block(scene, {7, 7, 7}, {}, {.position = {20, 0, 0}});
    World world(scene, {.backend = GetParam(), .threads = 2, .simd_width = simd_width});
    world.step(4);
    std::vector<std::array<float, 3>> velocities = world.state().velocity;
    velocities.resize(961);
    return velocities;
  };
  EXPECT_EQ(outcome(true, 0), outcome(false, 1));
}

// The smallest is solved directly, and its pieces touch at edges that have no joint.
TEST_P(Kernels, AGluedBlockSwingsOnAHingeAndHangsOnARopeAsOneBody) {
  for (const std::uint32_t side : {2, 8}) {
    const double width = 0.2 * side;
    Scene scene = empty_scene();
    add_block(scene, {side, side, side}, {}, {.position = {0.1, 0, 0.1}});
    Scene roped = scene;
    scene.joints.push_back({.type = JointType::kHinge, .a = 0, .anchor = Vec3{}, .axis = {0, 1, 0}});
    World world = start(scene);
    const double energy = total_energy(world);
    for (int step = 0; step < 90; ++step) {
      world.step();
      ASSERT_NEAR(total_energy(world), energy, 0.01 * side * side * side * kG * width) << side;
      ASSERT_NEAR(length(frame_of(world)[0].position), std::sqrt(0.02), 1e-3) << side;
    }

    const Vec3 top{width / 2, width / 2 - 0.1, width};
    roped.joints.push_back({.type = JointType::kDistance,
                            .a = side * side * side - 1,
                            .anchor = top,
                            .anchor_b = Vec3{top.x, top.y, width + 2}});
    EXPECT_NEAR(after(roped, 30)[0].position.z, 0.1, 1e-4) << side;
  }
}

TEST_P(Kernels, AClusterIsStruckAsOneBody) {
  for (const double restitution : {0.0, 0.8}) {
    Scene scene = empty_scene({});
    add(scene, Shape::sphere(0.15), {.position = {-0.5, 0.8, 0.9}, .velocity = {10, 0, 0}, .mass = 40},
        {.restitution = restitution});
    add_block(scene, {4, 9, 9});
    const Frame end = after(scene, 10);
    EXPECT_NEAR(end[0].velocity.x, 10 * (40 - restitution * 324) / 364, 0.1);
    EXPECT_NEAR(end.back().velocity.x, 10 * 40 * (1 + restitution) / 364, 0.02);
  }
}

}  // namespace
}  // namespace scree::test
