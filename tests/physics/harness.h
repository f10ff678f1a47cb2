#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>
#include <numbers>
#include <vector>

#include "scree/world.h"
#include "tests/support/random_shapes.h"

// Scenes with known answers, run through the public API at the default solver settings.
namespace scree::test {

using glm::dquat;
using glm::dvec3;

inline constexpr double kG = 9.81;
inline constexpr double kPi = std::numbers::pi;

inline Vec3 vec(const dvec3& v) { return {v.x, v.y, v.z}; }
inline dvec3 from(const Vec3& v) { return {v.x, v.y, v.z}; }
inline Quat quat(const dquat& q) { return {q.x, q.y, q.z, q.w}; }
inline Quat turn(const dvec3& axis, double angle) { return quat(angleAxis(angle, normalize(axis))); }
inline Shape cube(double half) { return Shape::box({half, half, half}); }

struct Motion {
  dvec3 position{};
  dquat orientation{1, 0, 0, 0};
  dvec3 velocity{};
  dvec3 spin{};

  // For principal moments along the shape's axes.
  [[nodiscard]] dvec3 local_spin() const { return conjugate(orientation) * spin; }
  [[nodiscard]] dvec3 momentum(const dvec3& inertia) const { return orientation * (inertia * local_spin()); }
};

using Frame = std::vector<Motion>;  // by body id

Frame frame_of(const World& world);
double fastest(const Frame& frame);
double angle_between(const dquat& a, const dquat& b);
double total_energy(const World& world);

// Sleep is off, so that it cannot hide jitter or creep.
Scene empty_scene(const Vec3& gravity = {0, 0, -kG});
// Adds a body with a shape and a material of its own, and returns its id.
std::uint32_t add(Scene& scene, const Shape& shape, Body body = {}, const Material& material = {});
// The plane z = 0 is body 0.
Scene ground_scene(const Material& material = {});
// As ground_scene, with gravity tipped towards +x.
Scene slope_scene(double degrees, const Material& material = {});
// As ground_scene, with four walls. They are bodies 1 to 4.
Scene bin_scene(double half_width, const Material& material = {});

// A square of 2·cells² triangles about the origin, at the height that the function gives. The diagonals alternate.
Shape terrain(double half_width, std::uint32_t cells, const std::function<double(double, double)>& height = {});

// The reference's last frame, with a step for each of the scene's substeps.
Frame colliding_in_every_substep(Scene scene, std::uint64_t steps);

// The first `count`, or those that SCREE_RANDOM_SCENES=FIRST,COUNT asks for.
std::vector<std::uint64_t> random_seeds(std::uint64_t count);

// Runs each test on a back end, or skips it where that is not usable.
class OnBackend : public testing::TestWithParam<Backend> {
 public:
  static World start(const Scene& scene, Backend backend = GetParam());
  static Frame after(const Scene& scene, std::uint64_t steps, Backend backend = GetParam());
  // One body at the start and after each step.
  static std::vector<Motion> track(const Scene& scene, std::uint32_t body, int steps);

 protected:
  void SetUp() override;
};

// On cpu, reference and cuda.
class Physics : public OnBackend {};
// On cpu and cuda, for what the reference does not cover.
class Kernels : public OnBackend {};
// On cpu and cuda, to be held against the reference.
class Agreement : public OnBackend {};

}  // namespace scree::test
