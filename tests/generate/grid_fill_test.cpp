#include <gtest/gtest.h>

#include <array>

#include "host/model/model.h"

namespace scree::test {
namespace {

Model filled(const std::vector<Fill>& fills, const std::vector<Body>& listed = {}) {
  return build_model(
      {.shapes = {Shape::sphere(1), Shape::sphere(2), Shape::sphere(3)}, .bodies = listed, .fills = fills});
}

Fill tumbled(const std::array<std::uint32_t, 3>& count, double spacing, std::uint64_t seed) {
  return {.shapes = {0, 1, 2},
          .count = count,
          .spacing = {spacing, spacing, spacing},
          .jitter = {0.25, 0.25, 0.25},
          .random_rotation = true,
          .seed = seed};
}

void expect_body(const ModelBody& body, std::uint32_t shape, const glm::dvec3& centre, const glm::dquat& orientation) {
  EXPECT_EQ(body.shape, shape);
  EXPECT_EQ(body.centre, centre);
  EXPECT_EQ(body.orientation, orientation);
}

TEST(Fill, FollowsTheListedBodiesWithXFastest) {
  const Body shared{.position = {10, 20, 30}, .orientation = {2, 0, 0, 0}, .velocity = {1, 0, 0}, .mass = 5};
  const Model model = filled({{.body = shared, .shapes = {1}, .count = {2, 3, 4}, .spacing = {1, 2, 3}},
                              {.shapes = {0}, .count = {9, 0, 9}},
                              {.shapes = {2}}},
                             {Body{}});
  ASSERT_EQ(model.bodies.size(), 26);
  const glm::dquat flipped(0, 1, 0, 0);
  expect_body(model.bodies[1], 1, {10, 20, 30}, flipped);
  expect_body(model.bodies[2], 1, {11, 20, 30}, flipped);
  expect_body(model.bodies[3], 1, {10, 22, 30}, flipped);
  expect_body(model.bodies[24], 1, {11, 24, 39}, flipped);
  EXPECT_EQ(model.bodies[24].velocity, glm::dvec3(1, 0, 0));
  EXPECT_EQ(model.bodies[24].mass, 5);
  EXPECT_EQ(model.bodies[25].shape, 2);
}

// Users' scenes depend on these values. If this fails, mend the generator and leave the values.
TEST(Fill, SeedGivesTheSameBodiesInEveryRelease) {
  const Model model = filled({tumbled({2, 3, 4}, 2, 7)});
  expect_body(model.bodies[0], 2, {-0.04542676415652652, 0.027867127428210847, 0.1519088517375064},
              {-0.3181081263183753, -0.2265003780662933, 0.9153216605119647, -0.09844316382389573});
  expect_body(model.bodies[1], 1, {2.121207036408958, 0.036907000608304874, 0.2311486469226275},
              {0.7158821029833303, 0.30927153534055685, 0.6259795254348219, 0.0036831769784176687});
  expect_body(model.bodies[23], 0, {1.8864986549495195, 3.9367461572801843, 6.148079484973748},
              {0.9697006572667528, 0.2129267256027969, 0.10289600038998703, -0.061280159303339216});
}

TEST(Fill, RandomChoicesAreIndependent) {
  Fill fill = tumbled({1, 1, 1}, 0, 7);
  const ModelBody body = filled({fill}).bodies[0];
  fill.random_rotation = false;
  expect_body(filled({fill}).bodies[0], body.shape, body.centre, {1, 0, 0, 0});
  EXPECT_NE(filled({tumbled({1, 1, 1}, 0, 8)}).bodies[0].centre, body.centre);
}

// Each tolerance is about four standard errors.
TEST(Fill, ShapesJitterAndRotationsAreUniform) {
  constexpr double kCount = 64'000;
  glm::dvec3 shares{};
  glm::dvec3 mean{};
  glm::dvec3 variance{};
  glm::dvec3 mean_axis{};
  glm::dvec4 fourth_moment{};
  for (const ModelBody& body : filled({tumbled({40, 40, 40}, 0, 0)}).bodies) {
    ASSERT_TRUE(glm::all(glm::lessThanEqual(glm::abs(body.centre), glm::dvec3(0.25))));
    ASSERT_NEAR(glm::length(body.orientation), 1, 1e-15);
    const glm::dvec4 q(body.orientation.x, body.orientation.y, body.orientation.z, body.orientation.w);
    shares[static_cast<int>(body.shape)] += 1 / kCount;
    mean += body.centre / kCount;
    variance += body.centre * body.centre / kCount;
    mean_axis += body.orientation * glm::dvec3(0, 0, 1) / kCount;
    fourth_moment += q * q * q * q / kCount;
  }
  for (int i = 0; i < 3; ++i) {
    EXPECT_NEAR(shares[i], 1.0 / 3, 8e-3);
    EXPECT_NEAR(mean[i], 0, 2.3e-3);
    EXPECT_NEAR(variance[i], 0.0625 / 3, 3e-4);
    EXPECT_NEAR(mean_axis[i], 0, 9e-3);
  }
  for (int i = 0; i < 4; ++i) EXPECT_NEAR(fourth_moment[i], 1.0 / 8, 3.2e-3);
}

}  // namespace
}  // namespace scree::test
