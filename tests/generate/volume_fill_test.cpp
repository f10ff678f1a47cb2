#include <gtest/gtest.h>

#include <algorithm>
#include <functional>

#include "host/base/in_blocks.h"
#include "host/model/model.h"
#include "tests/geometry/meshes.h"
#include "tests/geometry/refusal.h"

namespace scree::test {
namespace {

constexpr double kRadius = 0.1;
constexpr double kRounding = 1e-9;

// How far a point is from where no body may be.
using Clearance = std::function<double(const glm::dvec3&)>;

Scene filled(const Shape& region, std::uint32_t count, const Sizes& sizes = {}) {
  return {.shapes = {Shape::sphere(kRadius), region},
          .fills = {{.type = FillType::kVolume, .shapes = {0}, .sizes = sizes, .region = {1}, .bodies = count}}};
}

double in_cube(const glm::dvec3& p) { return 1 - std::max({std::abs(p.x), std::abs(p.y), std::abs(p.z)}); }

void expect_clear(const Scene& scene, const Clearance& clearance) {
  std::vector<ModelBody> bodies = build_model(scene).bodies;
  ASSERT_GE(bodies.size(), scene.bodies.size() + scene.fills[0].bodies);
  bodies.erase(bodies.begin(), bodies.begin() + std::ssize(scene.bodies));
  const auto left = [](const ModelBody& body) { return body.centre.x - kRadius * body.scale; };
  std::ranges::sort(bodies, {}, left);
  double least = 1;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    least = std::min(least, clearance(bodies[i].centre) - kRadius * bodies[i].scale);
    const double right = bodies[i].centre.x + kRadius * bodies[i].scale;
    for (std::size_t k = i + 1; k < bodies.size() && left(bodies[k]) < right; ++k) {
      least = std::min(
          least, glm::distance(bodies[i].centre, bodies[k].centre) - kRadius * (bodies[i].scale + bodies[k].scale));
    }
  }
  EXPECT_GE(least, -kRounding);
}

TEST(VolumeFill, HalfFillsEachKindOfRegion) {
  expect_clear(filled(Shape::box({1, 1, 1}), 955), in_cube);
  expect_clear(filled(Shape::sphere(1), 500), [](const auto& p) { return 1 - glm::length(p); });
  expect_clear(filled(Shape::cylinder(1, 1), 750),
               [](const auto& p) { return std::min(1 - std::hypot(p.x, p.y), 1 - std::abs(p.z)); });
}

TEST(VolumeFill, ClosedMeshMovedAndTurned) {
  Scene scene = filled(octahedron(), 120);
  scene.fills[0].region = {1, {5, 0, 0}, {0, 0, 0.6, 0.8}};
  expect_clear(scene, [](const auto& p) {
    const glm::dvec3 local = glm::abs(glm::dquat(0.8, 0, 0, -0.6) * (p - glm::dvec3(5, 0, 0)));
    return (1 - local.x - local.y - local.z) / std::sqrt(3);
  });
}

TEST(VolumeFill, SlabOneBodyThick) {
  expect_clear(filled(Shape::box({1, kRadius, 1}), 80),
               [](const auto& p) { return std::min(in_cube(p), kRadius - std::abs(p.y)); });
}

TEST(VolumeFill, KeepsClearOfListedBodiesAndEarlierFills) {
  Scene scene = filled(Shape::box({1, 1, 1}), 200);
  scene.fills.push_back(scene.fills[0]);
  scene.add(Body{.type = BodyType::kStatic, .shape = scene.add(Shape::plane({0, 0, 1})), .position = {0, 0, -0.7}});
  scene.add(Body{.type = BodyType::kStatic,
                 .shape = scene.add(Shape::heightfield({{0, 0}, {0, 0}}, {3, 3})),
                 .position = {0, 0, 0.5}});
  scene.add(Body{.shape = scene.add(Shape::compound({{0, {0.1, 0, 0}}})), .scale = 4});
  expect_clear(scene, [](const auto& p) {
    return std::min({in_cube(p), p.z + 0.7, std::abs(p.z - 0.5), glm::distance(p, {0.4, 0, 0}) - 0.4});
  });
}

TEST(VolumeFill, CrowdingDoesNotChangeTheSizesDrawn) {
  const Sizes sizes{.law = SizeLaw::kLogNormal, .min = 0.3, .max = 3, .median = 0.8, .sigma = 0.4};
  const Scene crowded = filled(Shape::box({1, 1, 1}), 900, sizes);
  expect_clear(crowded, in_cube);
  const Model roomy = build_model(filled(Shape::box({50, 50, 50}), 900, sizes));
  EXPECT_TRUE(std::ranges::equal(build_model(crowded).bodies, roomy.bodies, {}, &ModelBody::scale, &ModelBody::scale));
}

TEST(VolumeFill, EqualSpheresReach58Percent) {
  expect_clear(filled(Shape::box({2, 2, 2}), 8862), [](const auto& p) { return 2 * in_cube(p / 2.0); });
}

// Enough grains for three blocks, and two sizes of giants.
Scene grains_and_giants() {
  return filled(Shape::box({20, 3, 3}), 2 * model::kBlockSize + 1000,
                {.law = SizeLaw::kTable, .scales = {1, 1.2, 4.9, 22}, .weights = {5000, 5000, 30, 0.6}});
}

TEST(VolumeFill, GiantsAmongManyGrains) {
  expect_clear(grains_and_giants(), [](const auto& p) {
    return std::min({20 - std::abs(p.x), 3 - std::abs(p.y), 3 - std::abs(p.z)});
  });
}

TEST(VolumeFill, SameBodiesOnAnyNumberOfThreads) {
  const Model serial = build_model(grains_and_giants());
  model::block_threads = 3;
  const Model threaded = build_model(grains_and_giants());
  model::block_threads = 1;
  EXPECT_TRUE(std::ranges::equal(serial.bodies, threaded.bodies, {}, &ModelBody::centre, &ModelBody::centre));
}

TEST(VolumeFill, BodiesWithNearIdsLieCloseTogether) {
  const std::vector<ModelBody> bodies = build_model(filled(Shape::box({2, 2, 2}), 4000)).bodies;
  double path = 0;
  for (std::size_t i = 1; i < bodies.size(); ++i) path += glm::distance(bodies[i - 1].centre, bodies[i].centre);
  EXPECT_LT(path / 4000, 0.5);  // in a random order it is 2.5
}

TEST(VolumeFill, SeedDecides) {
  Scene scene = filled(Shape::sphere(1), 100);
  const glm::dvec3 first = build_model(scene).bodies[7].centre;
  EXPECT_EQ(build_model(scene).bodies[7].centre, first);
  scene.fills[0].seed = 1;
  EXPECT_NE(build_model(scene).bodies[7].centre, first);
}

TEST(VolumeFill, RefusalGivesACountThatFits) {
  for (const std::uint32_t count : {180U, 100000U}) {
    const std::string message = refusal_of([&] { build_model(filled(Shape::box({0.5, 0.5, 0.5}), count)); });
    const std::string start =
        "fills[0].count: " + std::to_string(count) + " bodies do not fit in the region without overlap, but ";
    ASSERT_TRUE(message.starts_with(start)) << message;
    const auto fits = static_cast<std::uint32_t>(std::stoul(message.substr(start.size())));
    EXPECT_GT(fits, 100);
    EXPECT_EQ(build_model(filled(Shape::box({0.5, 0.5, 0.5}), fits)).bodies.size(), fits);
  }
  EXPECT_CONTAINS(refusal_of([] { build_model(filled(Shape::box({1, 1, 0.09}), 2)); }), "but 0 do");
}

TEST(VolumeFill, OpenMeshIsRefused) {
  Shape open = octahedron();
  open.triangles.pop_back();
  EXPECT_CONTAINS(refusal_of([&] { build_model(filled(open, 1)); }), "fills[0].region.shape: the mesh is not closed");
}

}  // namespace
}  // namespace scree::test
