#include "tests/physics/driving.h"

namespace scree::test {
namespace {

Scene scripted(const Path& path, double dt = kDt, const Shape& shape = cube(0.5)) {
  Scene scene = empty_scene();
  scene.settings.dt = dt;
  scene.paths.push_back({add(scene, shape, {.type = BodyType::kKinematic}), path});
  return scene;
}

Path keyframes(std::vector<Keyframe> list, bool smooth = false, bool loop = false) {
  return {.type = PathType::kKeyframes, .keyframes = std::move(list), .smooth = smooth, .loop = loop};
}

TEST_P(Kernels, APlatformOnKeyframesHasAVelocityAndCarriesItsLoad) {
  Scene scene = stack_on_table(BodyType::kKinematic);
  scene.bodies.resize(2);
  scene.paths.push_back({0, keyframes({{2}, {6, Vec3{4, 0, 0.5}}}, true)});
  World world = put_to_sleep(start(scene));
  world.step(120);
  EXPECT_THAT(velocity_of(world, 0), IsNear(dvec3(1.5, 0, 0.375), 1e-3));
  EXPECT_THAT(velocity_of(world, 1), IsNear(dvec3(1.5, 0, 0.375), 5e-3));
  world.step(240);
  EXPECT_EQ(world.body(0).pose.position, (Vec3{4, 0, 0.5}));
  EXPECT_THAT(place_of(world, 1), IsNear(dvec3(4, 0, 1.5), 0.01));
  EXPECT_TRUE(world.body(1).asleep);
}

TEST_P(Kernels, ATargetIsReachedInOneStepAndHeld) {
  Scene scene = empty_scene({});
  add(scene, cube(0.5), {.type = BodyType::kKinematic});
  add(scene, Shape::sphere(0.5), {.position = {1, 0, 0}});
  World world = start(scene);
  for (int step = 1; step <= 30; ++step) {
    world.set_target(0, {{step / 32.0, 0, 0}});
    world.step();
    ASSERT_EQ(world.body(0).pose.position.x, step / 32.0);
  }
  EXPECT_NEAR(velocity_of(world, 0).x, 60.0 / 32, 1e-5);
  EXPECT_NEAR(velocity_of(world, 1).x, 60.0 / 32, 0.02) << "it pushes at its own speed";
  world.step();
  EXPECT_EQ(world.body(0).velocity, Vec3{});
  EXPECT_EQ(world.body(0).pose.position.x, 30 / 32.0);
}

TEST_P(Kernels, RotationTakesTheShortWay) {
  const dquat goal = angleAxis(1.9 * kPi, dvec3(0, 0, 1));
  World world = start(scripted(keyframes({{1, {}, quat(goal)}})));
  world.step(30);
  EXPECT_THAT(spin_of(world, 0), IsNear(dvec3(0, 0, -0.1 * kPi), 1e-4));
  world.set_target(0, {{}, quat(-goal)});
  world.step();
  EXPECT_THAT(spin_of(world, 0), IsNear(dvec3(0, 0, -0.05 * kPi / kDt), 1e-3));
}

TEST_P(Kernels, APathMovesTheShapesOriginWhereverItsCentreLies) {
  const Shape off_centre = Shape::hull({{2, 0, 0}, {3, 0, 0}, {2, 1, 0}, {2, 0, 1}});
  World world = start(scripted(keyframes({{1, {}, turn({0, 0, 1}, 2)}}), kDt, off_centre));
  world.step(30);
  EXPECT_THAT(place_of(world, 0), IsNear(dvec3(0), 1e-6));
  EXPECT_NEAR(length(velocity_of(world, 0)), 2 * std::hypot(2.25, 0.25), 1e-3);
}

TEST_P(Kernels, AParabolaArrivesOnTimeAndCanBeLetGo) {
  const Scene scene = scripted({.type = PathType::kParabola, .arrival = {2, Vec3{8, 4, 1}, turn({1, 0, 0}, 1)}});
  World world = start(scene);
  EXPECT_THAT(from(world.path_pose(0, 1).position), IsNear(dvec3(4, 2, 0.5 + kG / 2), 1e-5));
  world.step(120);
  EXPECT_EQ(world.body(0).pose.position, (Vec3{8, 4, 1}));
  EXPECT_LT(angle_between(from(world.body(0).pose.orientation), from(turn({1, 0, 0}, 1))), 1e-6);

  World thrown = start(scene);
  thrown.step(60);
  const BodyState before = thrown.body(0);
  thrown.set_type(0, BodyType::kDynamic);
  EXPECT_EQ(thrown.body(0).velocity, before.velocity);
  EXPECT_EQ(thrown.body(0).angular_velocity, before.angular_velocity);
  thrown.step(60);
  // It has the mean velocity of its last step, which is half a step old.
  EXPECT_THAT(place_of(thrown, 0), IsNear(dvec3(8, 4, 1 + kG * kDt / 2), 0.02));
}

TEST_P(Kernels, SinesStartAndEndOnThePathBeneath) {
  Path path{.type = PathType::kParabola, .arrival = {2, Vec3{8, 0, 0}}, .acceleration = Vec3{}};
  path.sines = {{.shift = {0, 0.5, 0}, .turn = {0.3, 0, 0}, .frequency = 1.3, .phase = 1}};
  World world = start(scripted(path));
  EXPECT_EQ(world.path_pose(0, 0), Pose{});
  const double height = std::sin(2 * kPi * 1.3 + 1);
  EXPECT_NEAR(world.path_pose(0, 1).position.y, 0.5 * height, 1e-6);
  EXPECT_LT(angle_between(from(world.path_pose(0, 1).orientation), from(turn({1, 0, 0}, 0.3 * height))), 1e-6);
  for (int step = 0; step < 120; ++step) {
    world.step();
    ASSERT_LT(std::abs(velocity_of(world, 0).y), 0.5 * 2 * kPi * 1.3 * 1.5) << "no jump in step " << step;
  }
  EXPECT_EQ(world.body(0).pose, (Pose{{8, 0, 0}}));
}

TEST_P(Kernels, ASineAndALoopAreAsExactAfterADay) {
  Path path = keyframes({{0, Vec3{}}, {1, Vec3{1, 0, 0}}, {4, Vec3{}}}, false, true);
  path.sines = {{.shift = {0, 0, 1}, .frequency = 7}};
  const World world = start(scripted(path));
  EXPECT_THAT(from(world.path_pose(0, 86400.3).position), IsNear(dvec3(0.3, 0, std::sin(2 * kPi * 7 * 0.3)), 1e-5));
}

TEST_P(Kernels, ASpringIsCriticallyDampedAtAnyStepSize) {
  const double rate = 2 * kPi * 0.7;
  const Path path{
      .type = PathType::kSpring, .target = {Vec3{3, 0, 0}, turn({0, 1, 0}, 1), {0, 2, 0}}, .frequency = 0.7};
  std::vector<Pose> ends;
  for (const int steps : {2, 30, 500}) {
    World world = start(scripted(path, 0.5 / steps));
    world.step(steps);
    const double left = (1 + rate * 0.5) * std::exp(-rate * 0.5);
    EXPECT_THAT(place_of(world, 0), IsNear(dvec3(3 - 3 * left, 1 - std::exp(-rate * 0.5), 0), 1e-5));
    EXPECT_NEAR(angle_between(from(world.body(0).pose.orientation), from(Quat{})), 1 - left, 1e-5);
    for (int step = 0; step < steps; ++step) {
      world.set_spring_target(0, {.position = Vec3{0, 0, 5}});
      world.step();
    }
    ends.push_back(world.body(0).pose);
  }
  for (const Pose& end : ends) {
    EXPECT_THAT(from(end.position), IsNear(from(ends[0].position), 1e-4));
    EXPECT_LT(angle_between(from(end.orientation), from(ends[0].orientation)), 1e-4);
  }
}

TEST_P(Kernels, ASpringStartsWithTheBodysVelocityAndComesToRest) {
  Scene scene = empty_scene();
  add(scene, cube(0.5), {.type = BodyType::kKinematic, .velocity = {0, 3, 0}});
  World world = start(scene);
  world.set_path(0, {.type = PathType::kSpring, .target = {Vec3{1, 0, 0}}});
  EXPECT_NEAR(world.path_pose(0, 1e-3).position.y, 3e-3, 3e-5);
  world.step(300);
  EXPECT_EQ(world.body(0).pose, (Pose{{1, 0, 0}}));
  EXPECT_EQ(world.body(0).velocity, Vec3{});
}

TEST_P(Kernels, APathIsForeseenToTheBit) {
  World world = start(scripted({}));
  world.step(7);
  Path path = keyframes({{0.3, Vec3{1, 2, 0}, turn({1, 2, 3}, 2)}, {0.5, Vec3{1, 5, -1}}, {0.9, {}, Quat{}}}, true);
  path.sines = {{.shift = {0.1, 0, 0}, .turn = {0, 0, 0.2}, .frequency = 3, .duration = 0.6}};
  world.set_path(0, path);
  std::vector<Pose> foreseen;
  for (int step = 8; step < 70; ++step) foreseen.push_back(world.path_pose(0, step * kDt));
  for (const Pose& pose : foreseen) {
    world.step();
    ASSERT_EQ(world.body(0).pose, pose) << world.steps_done();
  }
}

TEST_P(Kernels, SmoothKeyframesNeitherOvershootNorJerk) {
  World world = start(scripted(keyframes({{1, Vec3{1, 0, 0}}, {1.5, Vec3{3, 0, 0}}, {3, Vec3{3, 0, 0}}}, true)));
  double last_speed = 0;
  for (int step = 0; step < 200; ++step) {
    world.step();
    ASSERT_GE(velocity_of(world, 0).x, 0);
    ASSERT_LE(place_of(world, 0).x, 3);
    ASSERT_NEAR(velocity_of(world, 0).x, last_speed, 0.8) << "straight legs would jump by 4";
    last_speed = velocity_of(world, 0).x;
  }
}

TEST_P(Kernels, AKeyframeAtTimeZeroPlacesTheBodyWithNoPush) {
  World world = start(scripted(keyframes({{0, Vec3{5, 0, 0}}, {1, Vec3{6, 0, 0}}})));
  EXPECT_EQ(world.body(0).pose.position.x, 5);
  world.set_path(0, keyframes({{0, Vec3{-5, 0, 0}}, {1, Vec3{-7, 0, 0}}}));
  world.step();
  EXPECT_NEAR(velocity_of(world, 0).x, -2, 1e-4);
  world.clear_path(0);
  world.step(119);
  EXPECT_NEAR(place_of(world, 0).x, -9, 1e-3) << "it keeps its velocity";
}

TEST_P(Kernels, AFailedStepLeavesAScriptedBodyAsItWas) {
  Scene scene = scripted(keyframes({{9, Vec3{9, 0, 0}}}, true), 1);
  add(scene, cube(1), {.type = BodyType::kKinematic, .velocity = {1e38, 0, 0}});
  World world = start(scene);
  world.step(3);
  const std::uint64_t hash = state_hash(world.state());
  EXPECT_THROW(world.step(), RunError);
  EXPECT_EQ(state_hash(world.state()), hash);
}

TEST_P(Kernels, ABodyThatStartsToMoveWakesWhatHangsFromIt) {
  Scene scene = scripted(keyframes({{2}, {4, Vec3{0, 0, 1}}}, true));
  scene.settings.sleep = true;
  add(scene, Shape::sphere(0.2), {.position = {0, 0, -2}});
  scene.add(Joint{.type = JointType::kDistance, .a = 1, .b = 0});
  World world = put_to_sleep(start(scene));
  world.step(60);
  EXPECT_NEAR(place_of(world, 1).z, -1.5, 2e-3);
}

TEST_P(Kernels, BadPathsAreRefusedAndChangeNothing) {
  World world = start(stack_on_table(BodyType::kKinematic));
  const auto setting = [&](const Path& path) { return [&world, path] { world.set_path(0, path); }; };
  EXPECT_THAT(setting(keyframes({})), is_refused("path.keyframes: there are 0"));
  EXPECT_THAT(setting(keyframes({{2}, {1}})), is_refused("path.keyframes[1].time: 1 is not after 2"));
  EXPECT_THAT(setting(keyframes({{0, Vec3{}}, {1, Vec3{1, 0, 0}}}, false, true)), is_refused("same position"));
  EXPECT_THAT(setting({.type = PathType::kParabola}), is_refused("path.arrival.time"));
  EXPECT_THAT(setting({.sines = {{.frequency = 40}}}), is_refused("keep it under 30"));
  EXPECT_THAT([&] { world.set_path(1, {}); }, is_refused("body 1 is dynamic"));
  const std::vector<BodyTarget> targets{{0, {{1, 0, 0}}}, {0, {{NAN, 0, 0}}}};
  EXPECT_THAT([&] { world.set_targets(targets); }, is_refused("targets[1].position[0]"));
  EXPECT_THAT([&] { return world.path_pose(0, 1); }, is_refused(R"(body 0 ("table") has no path)"));
  world.set_path(0, {});
  EXPECT_THAT([&] { world.set_spring_target(0, {}); }, is_refused("not a spring"));
}

}  // namespace
}  // namespace scree::test
