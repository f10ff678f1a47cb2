#include "tests/physics/driving.h"

namespace scree::test {
namespace {

Scene floating_brick(Body body = {}) {
  Scene scene = empty_scene({});
  body.mass = 2;
  body.inertia = {1, 2, 4};
  add(scene, Shape::box({0.3, 0.2, 0.1}), body);
  return scene;
}

TEST_P(Kernels, ForcesAddUpActForOneStepAndClear) {
  World world = start(floating_brick());
  world.apply_force(0, {60, 0, 0});
  world.apply_force(0, {60, 0, 0});
  world.apply_torque(0, {0, 0, 24});
  EXPECT_EQ(world.body(0).velocity, Vec3{});
  world.step(5);
  EXPECT_THAT(velocity_of(world, 0), IsNear(dvec3(1, 0, 0), 1e-6));
  EXPECT_THAT(spin_of(world, 0), IsNear(dvec3(0, 0, 0.1), 1e-6));
}

// An impulse before each step would lift it by a step's fall.
TEST_P(Kernels, AForceBalancesGravityUnderEveryModel) {
  for (const auto& [model, integrator, type] :
       {std::tuple(ContactModel::kImpulse, Integrator::kSemiImplicitEuler, BodyType::kDynamic),
        std::tuple(ContactModel::kImpulse, Integrator::kSemiImplicitEuler, BodyType::kParticle),
        std::tuple(ContactModel::kImpulse, Integrator::kRk4, BodyType::kParticle),
        std::tuple(ContactModel::kImpulse, Integrator::kImplicitEuler, BodyType::kParticle),
        std::tuple(ContactModel::kLinear, Integrator::kSemiImplicitEuler, BodyType::kDynamic),
        std::tuple(ContactModel::kLinear, Integrator::kVelocityVerlet, BodyType::kParticle)}) {
    for (const double drag : {0.0, 1e-6}) {
      Scene scene{.settings = {.contact_model = model, .integrator = integrator, .drag = drag}};
      add(scene, Shape::sphere(0.5), {.type = type, .mass = 50});
      World world = start(scene);
      for (int step = 0; step < 60; ++step) {
        world.apply_force(0, {50, 0, 50 * kG});
        world.step();
      }
      EXPECT_THAT(velocity_of(world, 0), IsNear(dvec3(1, 0, 0), 1e-4));
      EXPECT_NEAR(place_of(world, 0).z, 0, 1e-4);
    }
  }
}

TEST_P(Kernels, ALoadAtAPointTurnsABodyAboutItsCentre) {
  const Scene scene = floating_brick({.position = {5, 0, 0}, .orientation = turn({1, 0, 0}, kPi / 2)});
  World struck = start(scene);
  struck.apply_impulse(0, {0, 0.2, 0}, Vec3{6, 0, 0});
  EXPECT_THAT(velocity_of(struck, 0), IsNear(dvec3(0, 0.1, 0), 1e-7));
  EXPECT_THAT(spin_of(struck, 0), IsNear(dvec3(0, 0, 0.1), 1e-6)) << "its y axis is upright";
  struck.apply_angular_impulse(0, {0, 0.4, 0});
  EXPECT_THAT(spin_of(struck, 0), IsNear(dvec3(0, 0.1, 0.1), 1e-6));
  World pushed = start(scene);
  pushed.apply_force(0, {0, 0.2 / kDt, 0}, Vec3{6, 0, 0});
  pushed.step();
  EXPECT_THAT(spin_of(pushed, 0), IsNear(dvec3(0, 0, 0.1), 1e-6));
}

TEST_P(Kernels, LocksHoldAgainstLoads) {
  World world = start(floating_brick({.lock_position = {true, false, false}, .lock_rotation = {false, false, true}}));
  world.apply_impulses(std::array{Load{0, {2, 2, 0}, {1, 0, 1}}});
  world.apply_forces(std::array{Load{0, {9, 0, 0}, {0, 0, 9}}});
  world.blast({.position = {-1, 0, 0}, .radius = 5, .speed = 1});
  world.step();
  EXPECT_THAT(velocity_of(world, 0), IsNear(dvec3(0, 1, 0), 1e-6));
  EXPECT_THAT(spin_of(world, 0), IsNear(dvec3(1, 0, 0), 1e-6));
}

TEST_P(Kernels, FrictionHoldsAgainstAForceUpToItsLimit) {
  for (const double share : {0.9, 1.5}) {
    Scene scene = ground_scene();
    add(scene, Shape::box({1, 1, 0.1}), {.position = {0, 0, 0.1}, .mass = 1});
    World world = start(scene);
    world.step(30);
    for (int step = 0; step < 60; ++step) {
      world.apply_force(1, {share * 0.5 * kG, 0, 0});
      world.step();
    }
    EXPECT_NEAR(velocity_of(world, 1).x, std::max(share - 1, 0.0) * 0.5 * kG, 0.01);
  }
}

TEST_P(Kernels, ABatchOfLoadsGivesTheBitsOfSingleCalls) {
  World singly = start(stack_on_table(BodyType::kStatic));
  World at_once = start(stack_on_table(BodyType::kStatic));
  std::vector<Load> loads;
  loads.reserve(40);
  for (std::uint32_t i = 0; i < 40; ++i)
    loads.push_back({i * 3 % 4, {0.01 * i, 0.1, 0}, {0, 0, 0.01}, Vec3{0, 0.1, 1}});
  at_once.apply_impulses(loads);
  at_once.apply_forces(loads);
  for (const Load& load : loads) {
    singly.apply_impulses({&load, 1});
    static_cast<void>(singly.state());
  }
  for (const Load& load : loads) singly.apply_forces({&load, 1});
  singly.step(3);
  at_once.step(3);
  EXPECT_EQ(state_hash(singly.state()), state_hash(at_once.state()));
  EXPECT_EQ(at_once.body(0).pose.position, (Vec3{0, 0, -0.5})) << "a static body ignores them";
  EXPECT_GT(velocity_of(at_once, 3).x, 0.5);
}

TEST_P(Kernels, ALoadWakesItsIslandUnlessItIsZero) {
  World world = put_to_sleep(start(stack_on_table(BodyType::kStatic)));
  world.apply_force(3, {});
  world.step();
  EXPECT_EQ(world.summary().sleeping, 3);
  world.apply_force(3, {0, 0, 61 * kG});
  world.step();
  EXPECT_EQ(world.summary().sleeping, 0);
  EXPECT_NEAR(velocity_of(world, 3).z, kG, 0.05);
}

TEST_P(Kernels, ABlastFadesWithDistanceAndHeedsItsMask) {
  Scene scene = empty_scene({});
  for (const Body& body : {Body{.position = {1, 0, 0}, .mass = 2}, Body{.position = {0, -3, 0}, .mass = 1},
                           Body{.position = {0, 5, 0}}, Body{.position = {-1, 0, 0}, .group = 2}, Body{.mass = 1},
                           Body{.type = BodyType::kKinematic, .position = {0, 1, 0}}}) {
    add(scene, Shape::sphere(0.1), body);
  }
  const Blast blast{.radius = 4, .impulse = 8, .speed = 4, .mask = 1};
  World world = start(scene);
  world.blast(blast);
  EXPECT_THAT(velocity_of(world, 0), IsNear(dvec3(6, 0, 0), 1e-6));
  EXPECT_THAT(velocity_of(world, 1), IsNear(dvec3(0, -3, 0), 1e-6));
  EXPECT_THAT(velocity_of(world, 4), IsNear(dvec3(0, 0, 12), 1e-6));
  for (const std::uint32_t spared : {2U, 3U, 5U}) EXPECT_EQ(world.body(spared).velocity, Vec3{});

  scene.blasts.push_back({0.5, blast});
  EXPECT_NEAR(after(scene, 40)[0].position.x, 2, 1e-5);
}

TEST_P(Kernels, ABadLoadRefusesItsWholeBatch) {
  World world = start(floating_brick());
  const std::vector<Load> not_finite{{0, {1, 0, 0}}, {0, {0, INFINITY, 0}}};
  const std::vector<Load> unknown{{0, {1, 0, 0}}, {1, {1, 0, 0}}};
  EXPECT_THAT([&] { world.apply_impulses(not_finite); }, is_refused("loads[1].linear[1]: inf is out of range"));
  EXPECT_THAT([&] { world.apply_impulses(unknown); }, is_refused("there is no body 1"));
  EXPECT_THAT([&] { world.blast({}); }, is_refused("blast.radius"));
  EXPECT_EQ(world.body(0).velocity, Vec3{});
}

}  // namespace
}  // namespace scree::test
