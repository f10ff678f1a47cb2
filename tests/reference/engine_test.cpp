#include "host/model/engine.h"

#include <optional>

#include "host/reference/narrow_phase.h"
#include "tests/reference/shape_pairs.h"

namespace scree::reference {
namespace {

// Balls of radius 0.5, without gravity.
Model balls(const std::vector<Body>& bodies) {
  return build_model({.settings = {.gravity = {}}, .shapes = {Shape::sphere(0.5)}, .bodies = bodies});
}

std::optional<Contact> collide_first_two(const Model& model) {
  const std::vector<Contact> found =
      collide({make_body(model, model.bodies[0]), make_body(model, model.bodies[1])}, {0, 1}, model.settings);
  return found.empty() ? std::nullopt : std::optional(found.front());
}

TEST(ReferenceSpin, KeepsEnergyAndMomentumAtAnySpeed) {
  test::Random random(1);
  for (const double speed : {1.0, 30.0, 500.0}) {
    RigidBody body;
    body.velocity.angular = speed * random.direction();
    body.mass = 1;
    body.inertia = {0.01, 1, 1.005};
    body.principal_axes = random.rotation();
    const auto momentum = [&] { return inverse(mobility_of(body).inverse_inertia) * body.velocity.angular; };
    const dvec3 start = momentum();
    const double energy = dot(start, body.velocity.angular);
    for (int i = 0; i < 1000; ++i) spin_freely(body, 1.0 / 480);
    EXPECT_LT(distance(momentum(), start) / length(start), 1e-10);
    EXPECT_NEAR(dot(momentum(), body.velocity.angular) / energy, 1, 1e-10);
  }
}

TEST(ReferenceCollide, KeepsPairsAtRestWithinTheirSkins) {
  EXPECT_TRUE(collide_first_two(balls({{}, {.position = {1.039, 0, 0}}})));
  EXPECT_FALSE(collide_first_two(balls({{}, {.position = {1.041, 0, 0}}})));
  EXPECT_TRUE(collide_first_two(balls({{.type = BodyType::kStatic}, {.position = {1.019, 0, 0}}})));
  EXPECT_FALSE(collide_first_two(balls({{.type = BodyType::kStatic}, {.position = {1.021, 0, 0}}})));
}

TEST(ReferenceCollide, TakesAFastPairsNormalFromWhereItTouches) {
  const Contact contact = collide_first_two(balls({{}, {.position = {-2.8, 0.6, 0}, .velocity = {300, 0, 0}}})).value();
  // The advance may stop a thousandth of a width short, both along the normal and across it.
  EXPECT_LT(distance(contact.normal, {-0.8, 0.6, 0}), 2e-3);
  EXPECT_NEAR(contact.points[0].separation, 2 * 0.8, 2e-3);
  EXPECT_LT(distance(contact.points[0].arm_b, -0.5 * contact.normal), 1e-12);
}

TEST(ReferenceCollide, LeavesTheWholePathOfANearMissFree) {
  for (const double clearance : {1e-3, 0.01, 0.05, 0.3}) {
    const std::optional<Contact> contact =
        collide_first_two(balls({{}, {.position = {-2.5, 1 + clearance, 0}, .velocity = {300, 0, 0}}}));
    if (!contact) continue;
    EXPECT_GT(contact->points[0].separation, 0) << clearance;
    EXPECT_GT(contact->points[0].separation + 5 * contact->normal.x, 0) << clearance;
  }
}

TEST(ReferenceEngine, StopsAtMorePairsThanAllowed) {
  Model model = balls({{.position = {9, 0, 0}}, {}, {}, {}, {}});
  model.settings.max_pairs = 6;
  const std::unique_ptr<Engine> allowed = make_reference_engine(model);
  EXPECT_EQ(allowed->step(1).cause, Stop::Cause::kNone);
  EXPECT_EQ(allowed->profile().candidate_pairs, 6U);
  EXPECT_EQ(allowed->contacts().size(), 6U);

  model.settings.max_pairs = 5;
  const std::unique_ptr<Engine> refused = make_reference_engine(model);
  const Stop stop = refused->step(1);
  EXPECT_EQ(stop.cause, Stop::Cause::kTooManyPairs);
  EXPECT_EQ(stop.body, 1U);
  EXPECT_EQ(refused->steps_done(), 0U);
}

TEST(ReferenceEngine, StaysAtItsLastFiniteStep) {
  Model model = balls({{}, {.position = {0, 5, 0}}, {.position = {0, 9, 0}}});
  model.settings.dt = 1;
  model.bodies[1].velocity.x = model.bodies[2].velocity.x = 1e38;
  const std::unique_ptr<Engine> engine = make_reference_engine(model);
  const Stop stop = engine->step(10);
  EXPECT_EQ(stop.cause, Stop::Cause::kNonFinite);
  EXPECT_EQ(stop.body, 1U);
  EXPECT_EQ(engine->steps_done(), 3U);

  State state;
  engine->read_motion(state);
  EXPECT_FLOAT_EQ(state.position[1][0], 3e38F);
}

}  // namespace
}  // namespace scree::reference
