#include <random>
#include <set>

#include "scree/queries.h"
#include "tests/physics/driving.h"

namespace scree::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST_P(Kernels, ABallEntersStaysInAndLeavesASensorUntouched) {
  Scene scene = empty_scene({});
  add(scene, Shape::sphere(0.25), {.position = {-1.3, 0, 0}, .velocity = {15, 0, 0}});
  const std::uint64_t unsensed = [&] {
    World plain = start(scene);
    plain.step(20);
    return state_hash(plain.state());
  }();
  scene.add(Sensor{.name = "gate", .shape = scene.add(Shape::box({0.1, 1, 1})), .reports_stays = true});
  World world = start(scene);
  world.step(20);
  EXPECT_THAT(world.events().sensors,
              ElementsAre(SensorEvent{4, SensorChange::kEnter, 0, 0}, SensorEvent{5, SensorChange::kStay, 0, 0},
                          SensorEvent{6, SensorChange::kStay, 0, 0}, SensorEvent{7, SensorChange::kExit, 0, 0}));
  EXPECT_EQ(state_hash(world.state()), unsensed);
  EXPECT_EQ(world.find_sensor("gate"), 0);
  world.step();
  EXPECT_THAT(world.events().sensors, IsEmpty());
}

TEST_P(Kernels, SleepSendsNoExitOrEndAndARemovedSupportDoes) {
  Scene scene = stack_on_table(BodyType::kStatic);
  scene.add(Sensor{.shape = scene.add(cube(4))});
  scene.contact_events.emplace();
  World world = put_to_sleep(start(scene));
  EXPECT_EQ(world.events().sensors.size(), 3);
  EXPECT_EQ(world.events().contacts.size(), 3);
  EXPECT_THAT(world.bodies_in(0), ElementsAre(1, 2, 3));
  world.apply_force(3, {0.01, 0, 0});
  world.step(200);
  EXPECT_EQ(world.summary().sleeping, 3);
  EXPECT_THAT(world.events().sensors, IsEmpty());
  EXPECT_THAT(world.events().contacts, IsEmpty()) << "nor does waking";

  world.remove_body(1);
  world.step();
  EXPECT_THAT(world.events().sensors, ElementsAre(SensorEvent{321, SensorChange::kExit, 0, 1}));
  const std::vector<ContactEvent> ends = world.events().contacts;
  ASSERT_EQ(ends.size(), 2);
  EXPECT_EQ(std::tie(ends[0].change, ends[0].a, ends[0].b, ends[1].a, ends[1].b),
            std::tuple(ContactChange::kEnd, 0, 1, 1, 2));
  world.step(120);
  EXPECT_NEAR(place_of(world, 3).z, 1.5, 0.01) << "the stack falls";
  EXPECT_THAT(world.events().sensors, IsEmpty());
}

TEST_P(Kernels, ABounceBeginsAndEndsWithItsImpulse) {
  for (const bool ball_first : {false, true}) {
    Scene scene = empty_scene({});
    add(scene, Shape::plane({0, 0, 1}), {.type = BodyType::kStatic});
    add(scene, Shape::sphere(0.1), {.position = {3, 4, 1}, .velocity = {0, 0, -5}, .mass = 2}, {.restitution = 0.5});
    if (ball_first) std::swap(scene.bodies[0], scene.bodies[1]);
    scene.contact_events.emplace();
    World world = start(scene);
    world.step(30);
    const std::vector<ContactEvent> events = world.events().contacts;
    ASSERT_EQ(events.size(), 2);
    const double up = ball_first ? -1 : 1;
    EXPECT_EQ(std::tie(events[0].change, events[0].step, events[1].change),
              std::tuple(ContactChange::kBegin, 11, ContactChange::kEnd));
    EXPECT_THAT(from(events[0].impulse), IsNear(dvec3(0, 0, up * 15), 0.05));
    EXPECT_THAT(from(events[1].impulse), IsNear(dvec3(0, 0, up * 15), 0.05));
    EXPECT_THAT(from(events[0].point), IsNear(dvec3(3, 4, 0), 1e-5));
    EXPECT_EQ(events[0].normal, (Vec3{0, 0, up}));
  }
}

TEST_P(Kernels, ContactsAreFilteredByGroupAndImpulse) {
  Scene scene = ground_scene();
  add(scene, cube(0.5), {.position = {0, 0, 0.5}, .mass = 1, .group = 2});
  add(scene, cube(0.5), {.position = {3, 0, 2}, .mass = 1, .group = 2});
  add(scene, cube(0.5), {.position = {6, 0, 2}, .mass = 1, .group = 4});
  World world = start(scene);
  world.set_contact_events(ContactFilter{.mask = 2, .min_impulse = 1});
  world.step(60);
  ASSERT_EQ(world.events().contacts.size(), 1);
  EXPECT_EQ(world.events().contacts[0].b, 2);
  world.set_contact_events(std::nullopt);
  world.step();
  ASSERT_EQ(world.events().contacts.size(), 1);
  EXPECT_NEAR(world.events().contacts[0].impulse.z, kG, 0.02) << "all that gravity gave it in a second";
}

Scene tumbling_mix(int bodies) {
  Scene scene = empty_scene();
  scene.settings.sleep = true;
  add(scene, terrain(4, 6, [](double x, double y) { return 0.1 * (x * x + y * y); }), {.type = BodyType::kStatic});
  add(scene, Shape::plane({0, 0, 1}), {.type = BodyType::kStatic, .position = {0, 0, -0.5}});
  const std::uint32_t ball = scene.add(Shape::sphere(0.2));
  const std::uint32_t box = scene.add(Shape::box({0.3, 0.2, 0.1}));
  const std::vector<std::uint32_t> shapes{ball,
                                          box,
                                          scene.add(Shape::capsule(0.1, 0.2)),
                                          scene.add(Shape::cylinder(0.2, 0.1)),
                                          scene.add(Shape::hull({{0, 0, 0}, {0.5, 0, 0}, {0, 0.5, 0}, {0, 0, 0.5}})),
                                          scene.add(Shape::compound({{ball, {0.2, 0, 0}}, {box, {-0.2, 0, 0}}}))};
  scene.fills.push_back({.body = {.position = {-1.5, -1.5, 1.5}},
                         .shapes = shapes,
                         .count = {4, 4, static_cast<std::uint32_t>(bodies / 16)},
                         .spacing = {1, 1, 1},
                         .random_rotation = true});
  std::mt19937 random(3);
  std::uniform_real_distribution<double> any(-2, 2);
  for (std::size_t i = 0; i < 20; ++i) {
    scene.add(Sensor{.shape = shapes[i % 5],
                     .position = {any(random), any(random), any(random) / 2 + 0.5},
                     .orientation = {any(random), any(random), any(random), 1},
                     .sees_static = true});
  }
  scene.contact_events.emplace();
  return scene;
}

TEST_P(Kernels, SensorsAgreeWithOverlapQueriesAndEventsWithSensors) {
  const Scene scene = tumbling_mix(48);
  World world = start(scene);
  std::set<std::pair<std::uint32_t, std::uint32_t>> inside;
  std::size_t exits = 0;
  for (int round = 0; round < 12; ++round) {
    world.move_sensor(0, {{0.2 * round, 0, 0.3}});
    world.step(7);
    for (const SensorEvent& event : world.events().sensors) {
      const std::pair pair(event.sensor, event.body);
      ASSERT_TRUE(event.change == SensorChange::kEnter ? inside.insert(pair).second : inside.erase(pair) == 1);
      exits += event.change == SensorChange::kExit ? 1 : 0;
    }
    std::set<std::pair<std::uint32_t, std::uint32_t>> queried;
    for (std::uint32_t id = 0; id < scene.sensors.size(); ++id) {
      const Sensor sensor = world.sensor(id);
      const Queries::Ids found =
          world.queries().overlap({scene.shapes[sensor.shape], sensor.position, sensor.orientation});
      ASSERT_EQ(world.bodies_in(id), found) << id;
      for (const std::uint32_t body : found) queried.emplace(id, body);
    }
    ASSERT_EQ(inside, queried);
  }
  EXPECT_GT(exits, 20);
}

TEST_P(Kernels, EventsAreInOrderAndTheSameHoweverTheyAreRun) {
  const Scene scene = tumbling_mix(96);
  World at_once(scene, {.backend = GetParam(), .threads = 3, .initial_capacity = 1});
  at_once.step(90);
  const Events expected = at_once.events();
  World singly(scene, {.backend = Backend::kCpu, .threads = 1});
  Events found;
  std::set<std::pair<std::uint32_t, std::uint32_t>> touching;
  for (int step = 0; step < 90; ++step) {
    singly.step();
    const Events events = singly.events();
    found.contacts.insert(found.contacts.end(), events.contacts.begin(), events.contacts.end());
    found.sensors.insert(found.sensors.end(), events.sensors.begin(), events.sensors.end());
    for (const ContactEvent& event : events.contacts) {
      const std::pair pair(event.a, event.b);
      ASSERT_TRUE(event.change == ContactChange::kBegin ? touching.insert(pair).second : touching.erase(pair) == 1);
    }
    for (const ContactPoint& point : singly.contacts()) {
      ASSERT_TRUE(point.force.z == 0 || touching.contains({point.a, point.b}));
    }
  }
  EXPECT_GT(found.contacts.size(), 500);
  EXPECT_TRUE(found.contacts == expected.contacts);
  EXPECT_TRUE(found.sensors == expected.sensors);
  EXPECT_TRUE(std::ranges::is_sorted(found.contacts, {}, [](const auto& e) { return std::tuple(e.step, e.a, e.b); }));
  EXPECT_TRUE(
      std::ranges::is_sorted(found.sensors, {}, [](const auto& e) { return std::tuple(e.step, e.sensor, e.body); }));
}

TEST_P(Kernels, SensorsComeAndGoAndHaveScalesPartsAndMasks) {
  Scene scene = empty_scene({});
  for (const double x : {-4, 0, 4}) add(scene, Shape::sphere(0.5), {.position = {x, 0, 0}, .group = x > 0 ? 2U : 1U});
  const std::uint32_t ends = scene.add(Shape::compound({{0, {0, 0, 0}}, {0, {4, 0, 0}}}));
  World world = start(scene);
  EXPECT_EQ(world.add_sensor({.shape = ends, .position = {-4, 0, 0}, .scale = 2}), 0);
  EXPECT_EQ(world.add_sensor({.name = "wide", .scale = 20, .mask = 2}), 1);
  world.step();
  EXPECT_THAT(world.bodies_in(0), ElementsAre(0, 2));
  EXPECT_THAT(world.bodies_in(1), ElementsAre(2));
  EXPECT_THAT([&] { world.add_sensor({.name = "wide"}); }, is_refused("already the name of sensor 1"));
  EXPECT_THAT([&] { world.add_sensor({.shape = 9}); }, is_refused("sensors[2].shape"));
  world.remove_sensor(1);
  world.step();
  EXPECT_THAT(world.events().sensors, ElementsAre(SensorEvent{2, SensorChange::kExit, 1, 2}));
  EXPECT_THAT([&] { world.move_sensor(1, {}); }, is_refused("sensor 1 has been removed"));
  EXPECT_THAT([&] { return world.bodies_in(2); }, is_refused("there is no sensor 2"));
}

TEST_P(Kernels, AJointsBreakIsAnEventOfItsCallAlone) {
  Scene scene = empty_scene();
  add(scene, cube(0.5), {.mass = 1});
  scene.add(Joint{.a = 0, .settings = {.break_force = 20}});
  World world = start(scene);
  world.step(5);
  world.apply_force(0, {0, 0, -15});
  world.step(5);
  world.remove_joint(0);
  ASSERT_EQ(world.events().joint_breaks.size(), 1);
  EXPECT_EQ(world.events().joint_breaks[0].ended_at, 6);
  world.step();
  EXPECT_THAT(world.events().joint_breaks, IsEmpty());
}

}  // namespace
}  // namespace scree::test
