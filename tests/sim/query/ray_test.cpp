#include <gtest/gtest.h>

#include <map>

#include "tests/sim/query/brute_force.h"
#include "tests/sim/query/ray_world.h"

namespace scree::test {
namespace {

using kernels::RayHit;
using Rays = std::vector<kernels::Ray>;

// Through the public API, but in the kernels' records, whose vectors have arithmetic.
std::vector<RayHit> cast_into(const Scene& scene, const Rays& rays) {
  const World world = world_on_one_thread(scene);
  std::vector<RayHit> hits;
  for (const kernels::Ray& ray : rays) {
    const std::optional<Hit> hit = world.queries().cast(as_public(ray));
    EXPECT_EQ(world.queries().any_hit(as_public(ray)), hit.has_value());
    hits.push_back(hit ? RayHit{{hit->normal.x, hit->normal.y, hit->normal.z},
                                static_cast<float>(hit->distance),
                                hit->body,
                                hit->part}
                       : RayHit{});
  }
  return hits;
}

Shape cube_mesh() {
  return Shape::mesh(box_hull({1, 1, 1}).points, {{0, 1, 3},
                                                  {0, 3, 2},
                                                  {4, 6, 7},
                                                  {4, 7, 5},
                                                  {0, 4, 5},
                                                  {0, 5, 1},
                                                  {2, 3, 7},
                                                  {2, 7, 6},
                                                  {0, 2, 6},
                                                  {0, 6, 4},
                                                  {1, 5, 7},
                                                  {1, 7, 3}});
}

// Distances are compared across the surface, since along a grazing ray any rounding is magnified.
bool agree(const kernels::Ray& ray, const RayHit& hit, const TrueHit& truth, bool has_parts) {
  if (hit.body != truth.body || !hit.found()) return hit.body == truth.body;
  const double off_surface = (hit.distance - truth.distance) * glm::dot(truth.normal, glm::dvec3(ray.direction));
  return std::abs(off_surface) < 1e-5 + 1e-6 * truth.distance &&
         glm::distance(glm::dvec3(hit.normal), truth.normal) < 1e-3 && (!has_parts || hit.part == truth.part);
}

TEST(Rays, AgreeWithBruteForceOnRandomScenes) {
  std::map<ShapeType, int> outer_hits;
  int from_inside = 0;
  int misses = 0;
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    const int bodies = static_cast<int>(seed * seed * 2);
    const double half = 2 + static_cast<double>(seed);
    const Scene scene = scene_of_every_shape(seed, bodies, half);
    const BruteForce truth(scene);
    const Rays rays = random_rays(seed, 1500, bodies, half);
    const std::vector<RayHit> hits = cast_into(scene, rays);
    for (std::size_t i = 0; i < rays.size(); ++i) {
      const RayHit& hit = hits[i];
      const TrueHit expected = truth.cast(rays[i]);
      const ShapeType type = hit.found() ? scene.shapes[scene.bodies[hit.body].shape].type : ShapeType::kPlane;
      ASSERT_TRUE(agree(rays[i], hit, expected, type == ShapeType::kCompound))
          << "seed " << seed << ", ray " << i << ": body " << hit.body << " at " << hit.distance << ", not "
          << expected.body << " at " << expected.distance;
      misses += hit.found() ? 0 : 1;
      if (hit.found()) ++(hit.distance == 0 ? from_inside : outer_hits[type]);
    }
  }
  EXPECT_GT(from_inside, 100);
  EXPECT_GT(misses, 100);
  EXPECT_EQ(outer_hits.size(), 9);
  for (const auto& [type, count] : outer_hits) EXPECT_GT(count, 30) << static_cast<int>(type);
}

// Through the middle of a face, within a face, along an edge and just outside, from each side and with both zeros.
TEST(Rays, AlongAFaceOrAnAxisMeetABoxAHullAndAMeshAlike) {
  Rays rays;
  std::vector<float> expected;
  for (int turn = 0; turn < 12; ++turn) {
    const int axis = turn % 3;
    const float side = turn / 3 % 2 == 0 ? 1 : -1;
    for (const float u : {-1.001F, -1.0F, 0.0F, 0.25F, 1.0F, 1.001F}) {
      for (const float v : {-1.0F, 0.0F, 0.25F, 1.0F}) {
        kernels::Ray ray{glm::vec3(0), 100, glm::vec3(turn < 6 ? 0.0F : -0.0F)};
        ray.origin[axis] = -5 * side;
        ray.origin[(axis + 1) % 3] = u;
        ray.origin[(axis + 2) % 3] = v;
        ray.direction[axis] = side;
        rays.push_back(ray);
        expected.push_back(std::abs(u) <= 1 ? 4 : -1);
      }
    }
  }
  for (const float z : {-1.0F, 1.0F}) {
    rays.push_back({{-4, -4.5F, z}, 100, {0.6F, 0.8F, 0}});
    expected.push_back(5);
  }
  for (const Shape& shape : {Shape::box({1, 1, 1}), box_hull({1, 1, 1}), cube_mesh()}) {
    const std::vector<RayHit> hits = cast_into(alone(shape), rays);
    for (std::size_t i = 0; i < rays.size(); ++i) {
      SCOPED_TRACE(testing::Message() << "shape " << static_cast<int>(shape.type) << ", ray " << i);
      ASSERT_NEAR(hits[i].found() ? hits[i].distance : -1, expected[i], 1e-6);
      if (hits[i].found()) {
        ASSERT_NEAR(glm::length(hits[i].normal), 1, 1e-6);
        ASSERT_LT(glm::dot(hits[i].normal, rays[i].direction), -0.5);
      }
    }
  }
}

TEST(Rays, AlongTheAxisOfARoundShapeMeetItsEnd) {
  const Rays rays{{{0, 0, 5}, 9, {0, 0, -1}}, {{0.3F, 0, -5}, 9, {0, 0, 1}}, {{0.6F, 0, 5}, 9, {0, 0, -1}}};
  const std::vector<RayHit> cylinder = cast_into(alone(Shape::cylinder(0.5, 1)), rays);
  const std::vector<RayHit> capsule = cast_into(alone(Shape::capsule(0.5, 1)), rays);
  EXPECT_FLOAT_EQ(cylinder[0].distance, 4);
  EXPECT_EQ(cylinder[1].normal, glm::vec3(0, 0, -1));
  EXPECT_FLOAT_EQ(capsule[0].distance, 3.5);
  EXPECT_FLOAT_EQ(capsule[1].distance, 3.6F);
  EXPECT_FALSE(cylinder[2].found() || capsule[2].found());
}

TEST(Rays, FromInsideHitASolidAtOnceAndAMeshAtItsWall) {
  const kernels::Ray inside{{0.1F, 0.2F, -0.25F}, 9, {0, 0, 1}};
  const kernels::Ray leaving{{0, 0, 1}, 9, {0, 0, 1}};
  const kernels::Ray entering{{0, 0, 1}, 0, {0, 0, -1}};
  for (const Shape& shape : {Shape::sphere(1), Shape::capsule(0.5, 0.5), Shape::box({1, 1, 1}), Shape::cylinder(1, 1),
                             box_hull({1, 1, 1})}) {
    SCOPED_TRACE(type_name(shape.type));
    const std::vector<RayHit> hits = cast_into(alone(shape), {inside, leaving, entering});
    EXPECT_TRUE(hits[0].found() && hits[0].distance == 0 && hits[0].normal == -inside.direction);
    EXPECT_FALSE(hits[1].found());
    EXPECT_TRUE(hits[2].found() && hits[2].distance == 0 && hits[2].normal == glm::vec3(0, 0, 1));
  }
  const RayHit wall = cast_into(alone(cube_mesh()), {inside})[0];
  EXPECT_EQ(wall.distance, 1.25F);
  EXPECT_EQ(wall.normal, glm::vec3(0, 0, -1));
}

TEST(Rays, FindNoCrackBetweenTriangles) {
  constexpr int kSide = 24;
  Random random(5);
  std::vector heights(kSide, std::vector<double>(kSide));
  for (std::vector<double>& row : heights) std::ranges::generate(row, [&] { return random.uniform(0, 0.02); });
  const glm::dquat turn = random.rotation();
  const glm::dvec3 place(31.7, -12.3, 5.9);
  const Scene scene = alone(Shape::heightfield(heights, {0.1, 0.1}),
                            {.position = as_scene(place), .orientation = as_scene(turn), .scale = 1.3});
  const auto vertex = [&](int x, int y) {
    return glm::dvec3(0.1 * (x - 0.5 * (kSide - 1)), 0.1 * (y - 0.5 * (kSide - 1)), heights[y][x]);
  };
  Rays rays;
  for (int i = 0; i < 40000; ++i) {
    const int x = 1 + i % (kSide - 3);
    const int y = 1 + i / (kSide - 3) % (kSide - 3);
    const double along = i % 4 == 0 ? 0 : random.uniform(0, 1);
    const glm::dvec3 on_edge = glm::mix(vertex(x, y), vertex(x + (i % 4) % 2, y + (i % 4) / 2), along);
    const glm::dvec3 away = turn * glm::normalize(random.in_cube(-1, 1) + glm::dvec3(0, 0, i % 3 == 0 ? -3 : 3));
    rays.push_back({place + turn * on_edge * 1.3 + away * 2.0, 9, -away});
  }
  for (const RayHit& hit : cast_into(scene, rays)) ASSERT_NEAR(hit.distance, 2, 1e-4);
}

TEST(Rays, MeetASmallBallFromFarAway) {
  const auto at = [](float y) { return kernels::Ray{{-1e4F, y, 0}, INFINITY, {1, 0, 0}}; };
  const std::vector<RayHit> hits = cast_into(alone(Shape::sphere(0.01)), {at(0.006F), at(0.0101F)});
  EXPECT_NEAR(hits[0].distance, 1e4 - 0.008, 1e-3);
  EXPECT_LT(glm::distance(hits[0].normal, glm::vec3(-0.8, 0.6, 0)), 1e-5);
  EXPECT_FALSE(hits[1].found());
}

}  // namespace
}  // namespace scree::test
