#include "tests/physics/harness.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <sstream>

#include "scree/devices.h"

namespace scree::test {
namespace {

dvec3 widen(const std::array<float, 3>& v) { return {v[0], v[1], v[2]}; }

std::string instance_name(const testing::TestParamInfo<Backend>& info) { return std::string(backend_name(info.param)); }

}  // namespace

INSTANTIATE_TEST_SUITE_P(, Physics, testing::Values(Backend::kCpu, Backend::kReference, Backend::kCuda), instance_name);
INSTANTIATE_TEST_SUITE_P(, Kernels, testing::Values(Backend::kCpu, Backend::kCuda), instance_name);
INSTANTIATE_TEST_SUITE_P(, Agreement, testing::Values(Backend::kCpu, Backend::kCuda), instance_name);

// Not every program has tests of all three.
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Physics);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Agreement);

Frame frame_of(const World& world) {
  const State state = world.state();
  Frame frame;
  for (std::size_t i = 0; i < state.size(); ++i) {
    const auto [x, y, z, w] = state.orientation[i];
    frame.push_back({.position = widen(state.position[i]),
                     .orientation = normalize(dquat(w, x, y, z)),
                     .velocity = widen(state.velocity[i]),
                     .spin = widen(state.angular_velocity[i])});
  }
  return frame;
}

double fastest(const Frame& frame) {
  double speed = 0;
  for (const Motion& body : frame) speed = std::max(speed, length(body.velocity));
  return speed;
}

double angle_between(const dquat& a, const dquat& b) {
  const dquat change = conjugate(a) * b;
  return 2 * std::atan2(std::hypot(change.x, change.y, change.z), std::abs(change.w));
}

double total_energy(const World& world) {
  const Summary summary = world.summary();
  return summary.kinetic_energy + summary.potential_energy;
}

Frame colliding_in_every_substep(Scene scene, std::uint64_t steps) {
  const std::uint32_t substeps = OnBackend::start(scene, Backend::kReference).info().substeps;
  scene.settings.dt /= substeps;
  scene.settings.substeps = 1;
  return OnBackend::after(scene, steps * substeps, Backend::kReference);
}

std::vector<std::uint64_t> random_seeds(std::uint64_t count) {
  std::uint64_t first = 0;
  char comma = 0;
  if (const char* asked = std::getenv("SCREE_RANDOM_SCENES")) std::istringstream(asked) >> first >> comma >> count;
  std::vector<std::uint64_t> seeds(count);
  std::iota(seeds.begin(), seeds.end(), first);
  return seeds;
}

Scene empty_scene(const Vec3& gravity) { return {.settings = {.gravity = gravity, .sleep = false}}; }

std::uint32_t add(Scene& scene, const Shape& shape, Body body, const Material& material) {
  body.shape = scene.add(shape);
  body.material = scene.add(material);
  return scene.add(body);
}

Scene ground_scene(const Material& material) { return slope_scene(0, material); }

Scene slope_scene(double degrees, const Material& material) {
  Scene scene = empty_scene({kG * std::sin(glm::radians(degrees)), 0, -kG * std::cos(glm::radians(degrees))});
  add(scene, Shape::plane({0, 0, 1}), {.type = BodyType::kStatic}, material);
  return scene;
}

Scene bin_scene(double half_width, const Material& material) {
  Scene scene = ground_scene(material);
  for (const dvec3& inward : {dvec3(1, 0, 0), dvec3(-1, 0, 0), dvec3(0, 1, 0), dvec3(0, -1, 0)}) {
    add(scene, Shape::plane(vec(inward)), {.type = BodyType::kStatic, .position = vec(-half_width * inward)}, material);
  }
  return scene;
}

Shape terrain(double half_width, std::uint32_t cells, const std::function<double(double, double)>& height) {
  Shape mesh = Shape::mesh({}, {});
  const auto coordinate = [&](std::uint32_t i) { return half_width * (2.0 * i / cells - 1); };
  for (std::uint32_t j = 0; j <= cells; ++j) {
    for (std::uint32_t i = 0; i <= cells; ++i) {
      mesh.points.push_back({coordinate(i), coordinate(j), height ? height(coordinate(i), coordinate(j)) : 0});
      if (i == cells || j == cells) continue;
      const std::uint32_t low = j * (cells + 1) + i;
      const std::uint32_t high = low + cells + 1;
      const bool rising = (i + j / 2) % 2 == 0;
      mesh.triangles.push_back({low, low + 1, rising ? high + 1 : high});
      mesh.triangles.push_back({rising ? low : low + 1, high + 1, high});
    }
  }
  return mesh;
}

void OnBackend::SetUp() {
  for (const DeviceInfo& device : devices()) {
    if (device.backend == GetParam() && !device.usable) {
      GTEST_SKIP() << backend_name(device.backend) << " is not usable: " << device.detail;
    }
  }
}

// One thread, because the scenes are small and tests run side by side.
World OnBackend::start(const Scene& scene, Backend backend) { return World(scene, {.backend = backend, .threads = 1}); }

Frame OnBackend::after(const Scene& scene, std::uint64_t steps, Backend backend) {
  World world = start(scene, backend);
  world.step(steps);
  return frame_of(world);
}

std::vector<Motion> OnBackend::track(const Scene& scene, std::uint32_t body, int steps) {
  World world = start(scene);
  std::vector<Motion> path{frame_of(world)[body]};
  for (int i = 0; i < steps; ++i) {
    world.step();
    path.push_back(frame_of(world)[body]);
  }
  return path;
}

}  // namespace scree::test
