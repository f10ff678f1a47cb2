#include "host/sim/summary.h"

#include <gtest/gtest.h>

#include "tests/sim/on_cpu.h"

namespace scree {
namespace {

TEST(Summary, EnergyOfFilledBodiesIsThatOfTheModelsMasses) {
  Scene scene;
  const std::vector shapes{scene.add(Shape::sphere(0.1)), scene.add(Shape::box({0.1, 0.2, 0.1}))};
  const Sizes sizes{.law = SizeLaw::kUniform, .min = 0.5, .max = 1.5};
  scene.add(Body{.shape = shapes[0], .position = {-5, 0, 1}, .mass = 7});
  scene.fills.push_back({.body = {.position = {5, 0, 1}, .velocity = {0, 2, 0}},
                         .shapes = shapes,
                         .count = {3, 2, 2},
                         .spacing = {1, 1, 1},
                         .sizes = sizes});
  scene.fills.push_back({.type = FillType::kVolume,
                         .shapes = shapes,
                         .sizes = sizes,
                         .region = {scene.add(Shape::sphere(2)), {0, 0, 3}},
                         .bodies = 20});
  double kinetic = 0;
  double potential = 0;
  for (const ModelBody& body : build_model(scene).bodies) {
    kinetic += 0.5 * body.mass * glm::dot(body.velocity, body.velocity);
    potential += 9.81 * body.mass * body.centre.z;
  }
  const Summary summary = World(scene, kOnCpu).summary();
  EXPECT_EQ(summary.bodies, 33);
  EXPECT_NEAR(summary.kinetic_energy, kinetic, 1e-6 * kinetic);
  EXPECT_NEAR(summary.potential_energy, potential, 1e-6 * potential);
}

TEST(Summary, ContactsMayBeTalliedInPiecesCutAnywhere) {
  const std::vector<ContactPoint> points{{.a = 0, .b = 1, .separation = -0.25},
                                         {.a = 0, .b = 1, .separation = -0.5},
                                         {.a = 0, .b = 2, .separation = 0.1},
                                         {.a = 1, .b = 2, .separation = 0.1, .force = {0, 0, 1}},
                                         {.a = 1, .b = 3, .separation = -1}};
  for (std::size_t cut = 0; cut <= points.size(); ++cut) {
    ContactTally tally;
    tally.add(std::span(points).first(cut));
    tally.add(std::span(points).subspan(cut));
    Summary summary;
    tally.finish(summary);
    EXPECT_EQ(std::tuple(summary.contacts, summary.mean_overlap, summary.max_overlap), std::tuple(3U, 0.75, 1.0));
  }
}

}  // namespace
}  // namespace scree
