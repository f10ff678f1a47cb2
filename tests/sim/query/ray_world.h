#pragma once

#include <cstring>
#include <optional>

#include "host/sim/staging/upload.h"
#include "kernels/collide/query/queries.h"
#include "tests/support/random_shapes.h"

namespace scree::test {

// A scene's bodies on a device, as an engine holds them, with a tree over them.
template <class Device>
struct RayWorld {
  template <class... Arguments>
  explicit RayWorld(const StagedWorld& staged, Arguments... arguments)
      : device(arguments...), world(upload(device, staged)) {
    queries.build(input());
  }

  [[nodiscard]] kernels::TreeInput input() const { return kernels::TreeInput::of(world.view()); }

  std::vector<kernels::RayHit> cast(const std::vector<kernels::Ray>& rays) {
    return answer<kernels::RayHit>(rays, [&](auto from, auto to) { queries.cast(from, to); });
  }
  std::vector<kernels::Index> test(const std::vector<kernels::Ray>& rays) {
    return answer<kernels::Index>(rays, [&](auto from, auto to) { queries.test(from, to); });
  }

  Device device;
  kernels::WorldBuffers<Device> world;
  kernels::Queries<Device> queries{device};

 private:
  template <class Result, class Launch>
  std::vector<Result> answer(const std::vector<kernels::Ray>& rays, Launch launch) {
    kernels::Buffer<kernels::Ray, Device> questions;
    kernels::Buffer<Result, Device> answers;
    questions.assign(device, rays);
    answers.reset(device, rays.size());
    launch(questions.span(), answers.span());
    return answers.read(device, rays.size());
  }
};

inline constexpr std::size_t kRayMemory = std::size_t{1} << 32U;

inline StagedWorld image_of(const Scene& scene) { return stage_world(build_model(scene)); }
inline Vec3 as_scene(const glm::dvec3& v) { return {v.x, v.y, v.z}; }
inline Quat as_scene(const glm::dquat& q) { return {q.x, q.y, q.z, q.w}; }

inline std::size_t count_unequal(const std::vector<kernels::RayHit>& a, const std::vector<kernels::RayHit>& b) {
  using Words = std::array<std::uint32_t, sizeof(kernels::RayHit) / 4>;
  std::size_t unequal = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    unequal += kernels::bit_cast<Words>(a[i]) == kernels::bit_cast<Words>(b.at(i)) ? 0 : 1;
  }
  return unequal;
}

// Static bodies of every kind of shape, turned and scaled, in three groups, within `half` of the origin and between two
// planes. Hulls, compounds and meshes lie off their own origins.
inline Scene scene_of_every_shape(std::uint64_t seed, int bodies, double half) {
  Random random(seed);
  Scene scene;
  for (const ShapeType type : kConvexTypes) scene.add(random.shape(type));
  for (Vec3& point : scene.shapes.back().points) point.x += 0.7;
  std::vector<ShapePart> parts;
  parts.reserve(kConvexTypes.size());
  for (std::uint32_t shape = 0; shape < kConvexTypes.size(); ++shape) {
    parts.push_back({shape, as_scene(random.in_cube(-0.5, 1.5)), as_scene(random.rotation())});
  }
  scene.add(Shape::compound(parts));
  Shape soup = Shape::mesh({}, {});
  for (std::uint32_t corner = 0; corner < 60; ++corner) {
    soup.points.push_back(as_scene(random.in_cube(0.2, 2)));
    if (corner % 3 == 2) soup.triangles.push_back({corner - 2, corner - 1, corner});
  }
  scene.add(soup);
  std::vector heights(6, std::vector<double>(5));
  for (std::vector<double>& row : heights) std::ranges::generate(row, [&] { return random.uniform(0, 0.5); });
  scene.add(Shape::heightfield(heights, {0.5, 0.4}));

  for (int i = 0; i < bodies; ++i) {
    scene.add(Body{.type = BodyType::kStatic,
                   .shape = static_cast<std::uint32_t>(i % scene.shapes.size()),
                   .position = as_scene(random.in_cube(-half, half)),
                   .orientation = as_scene(random.rotation()),
                   .scale = random.uniform(0.5, 1.5),
                   .group = 1U << static_cast<unsigned>(i % 3)});
  }
  for (int i = 0; i < 2; ++i) {
    const glm::dvec3 normal = random.direction();
    const glm::dquat turn = random.rotation();
    scene.add(Body{.type = BodyType::kStatic,
                   .shape = scene.add(Shape::plane(as_scene(glm::conjugate(turn) * normal))),
                   .position = as_scene(normal * (-1.2 * half)),
                   .orientation = as_scene(turn)});
  }
  return scene;
}

// Some are short, some filtered, and some run along an axis.
inline std::vector<kernels::Ray> random_rays(std::uint64_t seed, int count, int bodies, double half) {
  Random random(seed);
  std::vector<kernels::Ray> rays;
  for (int i = 0; i < count; ++i) {
    kernels::Ray ray{random.in_cube(-half, half), INFINITY, random.direction()};
    if (i % 3 == 0) ray.reach = static_cast<float>(random.uniform(0, half));
    if (i % 4 == 0) ray.mask = 1 + static_cast<kernels::Index>(i / 4 % 6);
    if (i % 5 == 0) ray.ignored = static_cast<kernels::Index>(random.uniform(0, bodies + 2));
    if (i % 7 == 0) {
      ray.direction = glm::vec3(0);
      ray.direction[i / 7 % 3] = i % 2 == 0 ? 1 : -1;
    }
    rays.push_back(ray);
  }
  return rays;
}

}  // namespace scree::test
