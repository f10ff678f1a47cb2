#pragma once

#include <array>
#include <cstdint>
#include <random>
#include <vector>

#include "host/model/model.h"

namespace scree::test {

inline constexpr std::array kConvexTypes{ShapeType::kSphere, ShapeType::kCapsule, ShapeType::kBox, ShapeType::kCylinder,
                                         ShapeType::kHull};

inline const char* type_name(ShapeType type) {
  constexpr std::array kNames{"sphere", "capsule", "box", "cylinder", "hull", "plane"};
  return kNames.at(static_cast<std::size_t>(type));
}

// A box as a hull, with its middle at `offset` in the shape's frame.
inline Shape box_hull(const Vec3& half, const Vec3& offset = {}) {
  std::vector<Vec3> corners;
  for (const double x : {-half.x, half.x}) {
    for (const double y : {-half.y, half.y}) {
      for (const double z : {-half.z, half.z}) corners.push_back({offset.x + x, offset.y + y, offset.z + z});
    }
  }
  return Shape::hull(corners);
}

// The same seed gives the same values everywhere, which <random>'s distributions do not promise.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  double uniform(double low, double high) {
    return low + (high - low) * (static_cast<double>(engine_() >> 11U) * 0x1p-53);
  }

  glm::dvec3 in_cube(double low, double high) { return {uniform(low, high), uniform(low, high), uniform(low, high)}; }

  glm::dvec3 direction() {
    for (;;) {
      const glm::dvec3 v = in_cube(-1, 1);
      if (length(v) > 0.1 && length(v) < 1) return normalize(v);
    }
  }

  glm::dquat rotation() {
    for (;;) {
      const glm::dquat q{uniform(-1, 1), in_cube(-1, 1)};
      if (length(q) > 0.1 && length(q) < 1) return normalize(q);
    }
  }

  // Its half sizes lie between `least` and `most`. A hull has twelve points on an ellipsoid.
  Shape shape(ShapeType type, double least = 0.2, double most = 1) {
    const glm::dvec3 half = in_cube(least, most);
    switch (type) {
      case ShapeType::kSphere:
        return Shape::sphere(half.x);
      case ShapeType::kCapsule:
        return Shape::capsule(half.x, half.z);
      case ShapeType::kBox:
        return Shape::box(to_vec3(half));
      case ShapeType::kCylinder:
        return Shape::cylinder(half.x, half.z);
      case ShapeType::kHull: {
        std::vector<Vec3> points(12);
        for (Vec3& point : points) point = to_vec3(half * direction());
        return Shape::hull(points);
      }
      default:
        return Shape::plane(to_vec3(direction()));
    }
  }

 private:
  static Vec3 to_vec3(const glm::dvec3& v) { return {v.x, v.y, v.z}; }

  std::mt19937_64 engine_;
};

}  // namespace scree::test
