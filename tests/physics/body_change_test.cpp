#include "scree/queries.h"
#include "tests/physics/driving.h"

namespace scree::test {
namespace {

TEST_P(Kernels, AddedBodiesGiveTheBitsOfListedOnes) {
  Scene scene = bin_scene(1);
  add(scene, Shape::box({0.2, 0.1, 0.05}), {.position = {0, 0, 0.3}}, {.restitution = 0.5});
  add(scene, Shape::sphere(0.01), {.type = BodyType::kParticle, .position = {0.1, 0, 0.5}},
      {.rolling_resistance = 0.1});
  add(scene, cube(0.1), {.position = {0, 0, 0.8}, .velocity = {1, 0, 0}, .scale = 1.5, .group = 2});
  Scene bare = scene;
  bare.bodies.clear();
  World listed = start(scene);
  World added = start(bare);
  for (std::uint32_t id = 0; id < scene.bodies.size(); ++id) EXPECT_EQ(added.add_body(scene.bodies[id]), id);
  listed.step(60);
  added.step(60);
  EXPECT_EQ(state_hash(added.state()), state_hash(listed.state()));
  EXPECT_EQ(added.info().substeps, listed.info().substeps);
  EXPECT_EQ(total_energy(added), total_energy(listed));
}

TEST_P(Kernels, AStackIsNotShakenWhenAnAddedBodyChangesTheSettings) {
  Scene scene = stack_on_table(BodyType::kStatic);
  scene.settings.sleep = false;
  const Body grain{.shape = scene.add(Shape::sphere(0.005)),
                   .material = scene.add(Material{.rolling_resistance = 0.2}),
                   .position = {2, 2, 1}};
  World world = start(scene);
  world.step(120);
  const std::uint32_t before = world.info().substeps;
  const std::uint32_t id = world.add_body(grain);
  for (int step = 0; step < 60; ++step) {
    world.step();
    ASSERT_LT(length(velocity_of(world, 3)), 0.01) << step;
  }
  EXPECT_GT(world.info().substeps, 2 * before);
  EXPECT_NEAR(place_of(world, id).z, 0.005, 5e-4);
}

TEST_P(Kernels, OneAddedBulletLeavesThePilesSubstepsAndTwoRaiseThem) {
  Scene scene = empty_scene();
  scene.fills.push_back({.shapes = {scene.add(Shape::sphere(0.5))}, .count = {10, 10, 10}});
  const std::uint32_t bullet = scene.add(Shape::sphere(0.005));
  World world = start(scene);
  for (const std::uint32_t substeps : {8U, 32U}) {
    world.add_body({.shape = bullet, .position = {-9, 1.0 * substeps, 0}});
    world.step();
    EXPECT_EQ(world.info().substeps, substeps);
  }
}

// It is stirred only as often as the pile's bodies would be, so it must find the wall from afar.
TEST_P(Kernels, ALoneBeadThatCreepsStopsAtAWall) {
  Scene scene = empty_scene({});
  scene.settings.sleep = false;
  add(scene, Shape::plane({1, 0, 0}), {.type = BodyType::kStatic, .position = {-9, 0, 0}});
  const auto bead = add(scene, Shape::sphere(0.005), {.position = {-8.98, 0, 0}, .velocity = {-0.03, 0, 0}});
  scene.fills.push_back({.shapes = {scene.add(Shape::sphere(0.5))}, .count = {10, 10, 10}, .spacing = {1.5, 1.5, 1.5}});
  const std::vector<Motion> path = track(scene, bead, 60);
  for (const Motion& now : path) ASSERT_GT(now.position.x, -8.9951);
  EXPECT_LT(path.back().position.x, -8.9949);
}

TEST_P(Kernels, BodiesComeAndGoBesideAnEmitterAndASink) {
  Scene scene = empty_scene();
  const std::uint32_t ball = scene.add(Shape::sphere(0.05));
  scene.emitters.push_back({.shapes = {ball}, .region = {scene.add(cube(1))}, .count = 200, .rate = 100});
  scene.sinks.push_back({.region = {scene.add(Shape::plane({0, 0, 1})), {0, 0, -3}}});
  World world = start(scene);
  for (std::uint32_t step = 0; step < 200; ++step) {
    ASSERT_EQ(world.add_body({.shape = ball, .position = {5.0 + step, 0, 0}}), 200 + step);
    if (step % 2 == 1) world.remove_body(199 + step);
    world.step();
    const std::vector<std::uint32_t> ids = world.state().id;
    for (std::uint32_t id = 0; id < 402; ++id) ASSERT_EQ(world.has_body(id), std::ranges::binary_search(ids, id)) << id;
  }
  EXPECT_NEAR(place_of(world, 399).x, 204, 1e-9);
  EXPECT_THAT([&] { world.apply_force(201, {1, 0, 0}); }, is_refused("body 201 has been removed"));
  ASSERT_EQ(world.added_bodies().size(), 1);
  EXPECT_EQ(world.added_bodies()[0].count, 200);
}

TEST_P(Kernels, AStaleHandleIsAnErrorInEveryCall) {
  World world = start(stack_on_table(BodyType::kKinematic));
  EXPECT_EQ(world.find_body("table"), 0);
  world.remove_body(0);
  for (const std::function<void()>& call : std::vector<std::function<void()>>{
           [&] { static_cast<void>(world.body(0)); }, [&] { world.remove_body(0); }, [&] { world.set_pose(0, {}); },
           [&] { world.set_velocity(0, {}); }, [&] { world.set_type(0, BodyType::kDynamic); },
           [&] { world.apply_force(0, {}); }, [&] { world.apply_impulse(0, {}); }, [&] { world.set_target(0, {}); },
           [&] { world.set_path(0, {}); }, [&] { world.clear_path(0); }, [&] { world.set_spring_target(0, {}); }}) {
    EXPECT_THAT(call, is_refused(R"(body 0 ("table") has been removed)"));
  }
  EXPECT_THAT([&] { world.add_joint({.a = 1, .b = 0}); }, is_refused("there is no body 0"));
  EXPECT_THAT([&] { world.remove_bodies(std::array{1U, 2U, 1U}); }, is_refused("body 1 is listed twice"));
  EXPECT_EQ(world.state().id, (std::vector{1U, 2U, 3U}));
  EXPECT_EQ(world.find_body("table"), std::nullopt);
  EXPECT_EQ(world.add_body({.name = "table", .position = {9, 9, 9}}), 4) << "its name is free, but not its id";
  EXPECT_EQ(world.find_body("table"), 4);
}

TEST_P(Kernels, ABadBodyRefusesItsWholeBatch) {
  World world = start(stack_on_table(BodyType::kStatic));
  const auto adding = [&](const Body& body) { return [&world, body] { world.add_bodies(std::array{Body{}, body}); }; };
  EXPECT_THAT(adding({.shape = 9}), is_refused("bodies[1].shape: index 9 is out of range"));
  EXPECT_THAT(adding({.mass = -1}), is_refused("bodies[1].mass"));
  EXPECT_THAT(adding({.name = "table"}), is_refused("bodies[1].name"));
  EXPECT_THAT([&] { world.set_type(0, BodyType::kDynamic); }, is_refused("only between dynamic and kinematic"));
  EXPECT_THAT([&] { world.set_velocity(0, {1, 0, 0}); }, is_refused("a static body cannot move"));
  EXPECT_EQ(world.state().size(), 4);
}

TEST_P(Kernels, ASleepingStackFallsHoweverItsSupportGoes) {
  const std::vector<std::pair<BodyType, std::function<void(World&)>>> ways{
      {BodyType::kStatic, [](World& world) { world.remove_body(0); }},
      {BodyType::kStatic, [](World& world) { world.remove_body(1); }},
      {BodyType::kStatic,
       [](World& world) {
         world.set_pose(0, {{50, 0, 0}});
       }},
      {BodyType::kStatic,
       [](World& world) {
         world.set_pose(1, {{50, 0, 0}});
       }},
      {BodyType::kKinematic,
       [](World& world) {
         world.set_velocity(0, {0, 0, -9});
       }},
      {BodyType::kKinematic,
       [](World& world) {
         world.set_target(0, {{0, 0, -9}});
       }},
      {BodyType::kKinematic, [](World& world) { world.set_type(0, BodyType::kDynamic); }},
      // The read sends the removal alone, and the addition then drops the table's contacts.
      {BodyType::kStatic,
       [](World& world) {
         world.remove_body(0);
         EXPECT_EQ(world.body(3).velocity.z, 0);
         world.add_body({.type = BodyType::kStatic, .position = {50, 0, 0}});
       }},
      {BodyType::kKinematic, [](World& world) {
         const Path away{.type = PathType::kKeyframes, .keyframes = {{0, Vec3{50, 0, 0}}}};
         world.set_path(0, away);
         world.set_path(0, away);
       }}};
  for (std::size_t way = 0; way < ways.size(); ++way) {
    World world = put_to_sleep(start(stack_on_table(ways[way].first)));
    ways[way].second(world);
    world.step(12);
    EXPECT_NEAR(velocity_of(world, 3).z, -12 * kDt * kG, 0.05) << way;
    EXPECT_EQ(world.summary().sleeping, 0) << way;
  }
}

TEST_P(Kernels, PlanesCanBeRemovedAndAdded) {
  Scene scene = ground_scene();
  scene.settings.sleep = true;
  add(scene, cube(0.5), {.position = {0, 0, 0.5}});
  World world = put_to_sleep(start(scene));
  world.remove_body(0);
  const std::uint32_t lower = world.add_body({.type = BodyType::kStatic, .position = {0, 0, -1}});
  EXPECT_EQ(world.queries().cast({{9, 0, 9}, {0, 0, -1}}).value_or(Hit{}).body, lower);
  world.step(90);
  EXPECT_NEAR(place_of(world, 1).z, -0.5, 2e-3);
}

TEST_P(Kernels, ABodyPutInsideAnotherComesOutWithNoKick) {
  World world = put_to_sleep(start(stack_on_table(BodyType::kStatic)));
  world.set_pose(3, {{2, 2, 0.2}});
  EXPECT_EQ(world.queries().cast({{2, 2, 9}, {0, 0, -1}}).value_or(Hit{}).body, 3);
  for (int step = 0; step < 90; ++step) {
    world.step();
    ASSERT_LT(place_of(world, 3).z, 0.505);
  }
  EXPECT_NEAR(place_of(world, 3).z, 0.5, 2e-3);
}

TEST_P(Kernels, ABodyKeepsItsVelocityAndItsMassThroughBothTypes) {
  Scene scene = empty_scene();
  add(scene, Shape::box({0.3, 0.2, 0.1}), {.velocity = {1, 0, 2}, .angular_velocity = {0, 0, 3}, .mass = 2});
  World world = start(scene);
  const double energy = world.summary().kinetic_energy;
  world.set_type(0, BodyType::kKinematic);
  EXPECT_EQ(world.summary().kinetic_energy, 0);
  world.step(60);
  EXPECT_THAT(place_of(world, 0), IsNear(dvec3(1, 0, 2), 1e-4));
  world.set_type(0, BodyType::kDynamic);
  EXPECT_NEAR(world.summary().kinetic_energy, energy, 1e-5);
  world.step(60);
  EXPECT_THAT(velocity_of(world, 0), IsNear(dvec3(1, 0, 2 - kG), 1e-3));
}

TEST_P(Physics, DampingSparesAKinematicBody) {
  Scene scene = empty_scene();
  scene.settings.linear_damping = scene.settings.angular_damping = 5;
  add(scene, Shape::box({3, 2, 1}),
      {.type = BodyType::kKinematic, .velocity = {1, 0, 0}, .angular_velocity = {1, 2, 3}});
  const Motion last = after(scene, 30)[0];
  EXPECT_EQ(last.velocity, dvec3(1, 0, 0));
  EXPECT_EQ(last.spin, dvec3(1, 2, 3));
}

TEST_P(Kernels, AKinematicBodyMadeDynamicGivesTheBitsOfADynamicOne) {
  Scene scene = ground_scene();
  add(scene, Shape::box({0.05, 0.02, 0.01}),
      {.position = {0, 0, 1}, .angular_velocity = {1, 5, 0}, .linear_damping = 1});
  const Frame expected = after(scene, 60);
  scene.bodies[1].type = BodyType::kKinematic;
  World world = start(scene);
  world.set_type(1, BodyType::kDynamic);
  world.step(60);
  EXPECT_EQ(place_of(world, 1), expected[1].position);
}

TEST_P(Kernels, AChainFollowsItsLinksTypesAndEndsWithItsAnchor) {
  Scene scene;
  add(scene, cube(0.1), {.type = BodyType::kKinematic});
  for (std::uint32_t link = 1; link <= 3; ++link) {
    add(scene, Shape::sphere(0.1), {.position = {0, 0, -0.5 * link}});
    scene.add(Joint{.a = link, .b = link - 1});
  }
  World held = put_to_sleep(start(scene));
  held.set_type(2, BodyType::kKinematic);
  held.set_type(0, BodyType::kDynamic);
  held.step(30);
  EXPECT_NEAR(place_of(held, 3).z, -1.5, 2e-3);
  EXPECT_NEAR(held.joint_states()[2].force.z, held.body(3).mass * kG, 0.5);

  World cut = put_to_sleep(start(scene));
  cut.remove_body(0);
  cut.step(12);
  EXPECT_NEAR(velocity_of(cut, 3).z, -12 * kDt * kG, 0.05);
  EXPECT_EQ(cut.joint_states()[0].status, JointStatus::kOrphaned);
}

TEST_P(Kernels, WhatIsPutIntoASleeperWakesIt) {
  Scene scene = ground_scene();
  scene.settings.sleep = true;
  add(scene, cube(0.25), {.position = {0, 0, 0.25}});
  add(scene, cube(0.25), {.type = BodyType::kKinematic, .position = {9, 0, 0.25}});
  World moved = put_to_sleep(start(scene));
  moved.set_pose(2, {{0.3, 0, 0.25}});
  moved.step(90);
  EXPECT_NEAR(place_of(moved, 1).x, -0.2, 0.01);
  World flooded = put_to_sleep(start(scene));
  flooded.add_body({.type = BodyType::kStatic, .position = {0, 0, 0.2}});
  flooded.step(90);
  EXPECT_NEAR(place_of(flooded, 1).z, 0.45, 0.01);
}

TEST_P(Kernels, AChainWhoseAnchorJumpsComesTogetherAgain) {
  Scene scene = empty_scene();
  add(scene, Shape::sphere(0.05), {.type = BodyType::kKinematic});
  for (std::uint32_t link = 1; link <= 6; ++link) {
    add(scene, Shape::capsule(0.04, 0.08), {.position = {0, 0, -0.25 * link}});
    scene.add(Joint{.a = link, .b = link - 1});
  }
  for (const double jump : {0.5, 2.0, 10.0}) {
    for (const auto move : {&World::set_pose, &World::set_target}) {
      World world = start(scene);
      (world.*move)(0, {{jump, 0.3 * jump, 0}});
      world.step(240);
      EXPECT_LT(distance(place_of(world, 6), place_of(world, 0)), 1.6) << jump;
    }
  }
}

TEST_P(Kernels, AReadBetweenTwoAdditionsChangesNoBit) {
  for (const ContactModel model : {ContactModel::kImpulse, ContactModel::kLinear}) {
    Scene scene = ground_scene();
    scene.settings.contact_model = model;
    add(scene, Shape::sphere(0.5), {.position = {0, 0, 0.5}, .mass = 5});
    const std::uint32_t stiff = scene.add(Material{.stiffness = 1e7});
    const auto hash = [&](bool reads) {
      World world = start(scene);
      world.step(20);
      world.add_body({.shape = 1, .material = stiff, .position = {3, 0, 1}, .mass = 50, .scale = 0.05});
      if (reads) static_cast<void>(world.state());
      world.add_body({.shape = 1, .position = {6, 0, 1}, .mass = 0.1, .scale = 0.015});
      world.step(5);
      return std::pair(state_hash(world.state()), world.info().substeps);
    };
    EXPECT_EQ(hash(true), hash(false));
  }
}

TEST(Reference, RefusesDrivingByName) {
  Scene scene = stack_on_table(BodyType::kKinematic);
  World world(scene, {.backend = Backend::kReference});
  EXPECT_THAT([&] { world.apply_force(1, {1, 0, 0}); }, is_refused("the reference back end does not cover"));
  EXPECT_EQ(world.advance(0.1).steps, 6);
  scene.paths.push_back({0, {}});
  EXPECT_THAT([&] { World(scene, {.backend = Backend::kReference}); }, is_refused("bodies[0].path: the reference"));
}

}  // namespace
}  // namespace scree::test
