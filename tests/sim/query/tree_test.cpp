#include <gtest/gtest.h>

#include <set>

#include "kernels/collide/query/tree.h"
#include "kernels/core/device/cpu/cpu_device.h"
#include "tests/sim/query/ray_world.h"

namespace scree::test {
namespace {

using CpuRayWorld = RayWorld<kernels::CpuDevice>;
using kernels::Index;

Scene grains(int count, double half) {
  Random random(7);
  Scene scene;
  scene.add(Shape::sphere(0.005));
  for (int i = 0; i < count; ++i) scene.add(Body{.position = as_scene(random.in_cube(-half, half))});
  return scene;
}

// How many nodes a ray enters on average, if nothing stops it.
double nodes_entered(const Scene& scene) {
  const CpuRayWorld world(image_of(scene), 1, 1, kRayMemory);
  const kernels::Tree tree = world.queries.tree();
  const std::vector<kernels::Ray> rays = random_rays(1, 200, 0, 0.15);
  double entered = 0;
  for (const kernels::Ray& ray : rays) {
    const kernels::NodeTest test(kernels::Sweep(ray.origin, ray.direction, glm::vec3(0)));
    for (Index node = tree.first_node[1]; node < tree.first_node[tree.levels]; ++node) {
      test.each_child(tree.nodes, node, kernels::kHuge, [&](Index, float) { ++entered; });
    }
  }
  return entered / static_cast<double>(rays.size());
}

TEST(BodyTree, StaysSharpWithAHugeBodyAndFarStrays) {
  Scene scene = grains(10000, 0.15);
  const double plain = nodes_entered(scene);
  EXPECT_LT(plain, 40);  // of 1,430
  scene.add(Body{.position = {0, 0, 5}, .scale = 1000});
  for (const Vec3& far : {Vec3{1e6, 0, 0}, Vec3{0, -1e6, 0}, Vec3{1e6, 1e6, 1e6}}) scene.add(Body{.position = far});
  EXPECT_LT(nodes_entered(scene), 1.5 * plain);
}

TEST(BodyTree, HoldsEachBodyOnceForAnyCount) {
  for (const int count : {0, 1, 2, 7, 8, 9, 16, 17, 63, 64, 65, 511, 513, 1100}) {
    const Scene scene = grains(count, 1);
    const CpuRayWorld world(image_of(scene), 1, 1, kRayMemory);
    const auto within = [&](glm::vec3 centre, glm::vec3 half) {
      std::multiset<Index> found;
      search(world.queries.tree(), 0, kernels::Sweep(centre, glm::vec3(0), half), 0,
             [&](const kernels::Leaf& leaf, float) {
               found.insert(leaf.body);
               return 0.0F;
             });
      return found;
    };
    std::multiset<Index> all;
    std::multiset<Index> in_slab;
    for (Index id = 0; id < scene.bodies.size(); ++id) {
      all.insert(id);
      if (std::abs(scene.bodies[id].position.y - 0.5) <= 0.255) in_slab.insert(id);
    }
    EXPECT_EQ(within(glm::vec3(0), glm::vec3(2)), all) << count;
    EXPECT_EQ(within({0, 0.5F, 0}, {2, 0.25F, 2}), in_slab) << count;
  }
}

TEST(BodyTree, GivesTheSameBitsForAnyOrderAndThreadCount) {
  const StagedWorld staged = image_of(scene_of_every_shape(3, 1200, 12));
  const std::vector<kernels::Ray> rays = random_rays(3, 4000, 1200, 12);
  const std::vector<kernels::RayHit> expected = CpuRayWorld(staged, 1, 1, kRayMemory).cast(rays);
  EXPECT_EQ(count_unequal(CpuRayWorld(staged, 3, 1, kRayMemory).cast(rays), expected), 0);

  // The order of other places, refitted, is as bad as any.
  CpuRayWorld shuffled(image_of(scene_of_every_shape(4, 1200, 12)), 1, 1, kRayMemory);
  shuffled.world = upload(shuffled.device, staged);
  shuffled.queries.refit(shuffled.input());
  EXPECT_EQ(count_unequal(shuffled.cast(rays), expected), 0);
}

TEST(BodyTree, FindsNothingForARayThatIsNotFinite) {
  std::vector<kernels::Ray> rays{{{0, 0, 0}, NAN, {1, 0, 0}}};
  for (const float bad : {NAN, INFINITY, -INFINITY}) {
    rays.push_back({glm::vec3(bad), 9, {1, 0, 0}});
    rays.push_back({{0, 0, 0}, 9, glm::vec3(bad)});
  }
  CpuRayWorld world(image_of(scene_of_every_shape(1, 70, 2)), 1, 1, kRayMemory);
  EXPECT_EQ(count_unequal(world.cast(rays), std::vector<kernels::RayHit>(rays.size())), 0);
  EXPECT_EQ(world.test(rays), std::vector<Index>(rays.size()));
}

TEST(BodyTree, GivesATieToTheLowestId) {
  Scene scene;
  scene.add(Shape::box({20, 20, 1}));
  for (int i = 0; i < 100; ++i) scene.add(Body{.type = BodyType::kStatic, .position = {(i * 37 % 100) * 0.1, 0, 0}});
  const kernels::Ray down{{5, 0, 4}, 9, {0, 0, -1}};
  kernels::Ray past_the_first = down;
  past_the_first.ignored = 0;
  const auto hits = CpuRayWorld(image_of(scene), 1, 1, kRayMemory).cast({down, past_the_first});
  EXPECT_EQ(hits[0].body, 0);
  EXPECT_EQ(hits[1].body, 1);
}

TEST(BodyTree, LeavesOutWhatIsWaitingGoneOrInAnotherWorld) {
  Scene scene;
  scene.add(Shape::sphere(0.4));
  for (int i = 0; i < 4; ++i) scene.add(Body{.position = {static_cast<double>(i), 0, 0}});
  StagedWorld staged = image_of(scene);
  staged.bodies.traits[0].flags |= kernels::kWaiting;
  staged.bodies.traits[1].flags |= kernels::kGone;
  staged.bodies.traits[2].world = 1;
  const kernels::Ray ray{{-1, 0, 0}, 9, {1, 0, 0}};
  kernels::Ray in_the_other = ray;
  in_the_other.world = 1;
  const auto hits = CpuRayWorld(staged, 1, 1, kRayMemory).cast({ray, in_the_other});
  EXPECT_EQ(hits[0].body, 3);
  EXPECT_EQ(hits[1].body, 2);
}

}  // namespace
}  // namespace scree::test
