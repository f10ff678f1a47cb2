#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "scree/math.h"

// A scene is plain data in SI units. docs/scene.md gives each field's limits.
namespace scree {

/// The most bodies that a scene may hold, generated ones included.
inline constexpr std::uint64_t kMaxBodies = 1U << 26U;

struct Settings {
  double dt = 1.0 / 60;  ///< s
  std::uint64_t steps = 600;
  Vec3 gravity{0, 0, -9.81};  ///< m/s²
  bool sleep = true;          ///< Allows resting bodies to sleep.
  /// Solver substeps in a step. By default they follow from dt, gravity and the smallest dynamic body.
  std::optional<std::uint32_t> substeps{};
  /// m/s. Slower impacts do not bounce. By default 2·|gravity|·dt.
  std::optional<double> bounce_threshold{};
  double linear_damping = 0;   ///< 1/s, for bodies that give none
  double angular_damping = 0;  ///< 1/s, for bodies that give none
  /// A step with more candidate pairs is refused, which bounds memory. By default 2^20 + 128 for each body.
  std::optional<std::uint32_t> max_pairs{};
};

struct Material {
  std::string name{};
  double density = 1000;   ///< kg/m³
  double friction = 0.5;   ///< A pair takes the geometric mean.
  double restitution = 0;  ///< A pair takes the larger.
};

enum class ShapeType : std::uint8_t { kSphere, kCapsule, kBox, kCylinder, kHull, kPlane };

/// Only the fields of its type are read.
struct Shape {
  std::string name{};
  ShapeType type = ShapeType::kSphere;
  double radius = 0;           ///< sphere, capsule, cylinder
  double half_height = 0;      ///< capsule (without its caps) and cylinder, along local z
  Vec3 half_extents{};         ///< box
  Vec3 normal{0, 0, 1};        ///< plane, pointing out of the solid side
  std::vector<Vec3> points{};  ///< hull

  static Shape sphere(double radius) { return {.type = ShapeType::kSphere, .radius = radius}; }
  static Shape capsule(double radius, double half_height) {
    return {.type = ShapeType::kCapsule, .radius = radius, .half_height = half_height};
  }
  static Shape box(Vec3 half_extents) { return {.type = ShapeType::kBox, .half_extents = half_extents}; }
  static Shape cylinder(double radius, double half_height) {
    return {.type = ShapeType::kCylinder, .radius = radius, .half_height = half_height};
  }
  static Shape hull(std::vector<Vec3> points) { return {.type = ShapeType::kHull, .points = std::move(points)}; }
  static Shape plane(Vec3 normal) { return {.type = ShapeType::kPlane, .normal = normal}; }
};

enum class BodyType : std::uint8_t { kDynamic, kStatic, kKinematic };

struct Body {
  std::string name{};
  BodyType type = BodyType::kDynamic;
  std::uint32_t shape = 0;                  ///< Index into Scene::shapes.
  std::optional<std::uint32_t> material{};  ///< Index into Scene::materials. By default Material{}.
  Vec3 position{};                          ///< The origin of the shape's own frame.
  Quat orientation{};
  Vec3 velocity{};                          ///< Of the centre of mass, in world space.
  Vec3 angular_velocity{};                  ///< rad/s, in world space
  std::optional<double> mass{};             ///< kg. By default from the density.
  std::optional<Vec3> inertia{};            ///< Principal moments along the shape's axes, kg·m².
  std::optional<double> linear_damping{};   ///< 1/s
  std::optional<double> angular_damping{};  ///< 1/s
};

/// Bodies on a grid, with x running fastest. The same seed gives the same bodies on every machine.
struct GridFill {
  /// What the bodies share. Its position is that of the first grid point; its name and shape are not read.
  Body body{};
  std::vector<std::uint32_t> shapes{};  ///< Each body takes one of these at random.
  std::array<std::uint32_t, 3> count{1, 1, 1};
  Vec3 spacing{};
  Vec3 jitter{};  ///< The largest random offset along each axis.
  bool random_rotation = false;
  std::uint64_t seed = 0;
};

/// A body's id is its index in `bodies`. The bodies of the fills follow, in order.
struct Scene {
  std::string source{};  ///< The file it came from, which errors name.
  Settings settings{};
  std::vector<Material> materials{};
  std::vector<Shape> shapes{};
  std::vector<Body> bodies{};
  std::vector<GridFill> grid_fills{};

  /// Each returns the index of what it added.
  std::uint32_t add(Material material) { return append(materials, std::move(material)); }
  std::uint32_t add(Shape shape) { return append(shapes, std::move(shape)); }
  std::uint32_t add(Body body) { return append(bodies, std::move(body)); }

 private:
  template <class T>
  static std::uint32_t append(std::vector<T>& table, T item) {
    table.push_back(std::move(item));
    return static_cast<std::uint32_t>(table.size() - 1);
  }
};

}  // namespace scree
