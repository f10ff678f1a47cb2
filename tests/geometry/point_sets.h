#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include "host/base/random_stream.h"
#include "host/model/vectors.h"

namespace scree::test {

inline constexpr double kPi = std::numbers::pi;

inline Vec3 to_vec3(const glm::dvec3& v) { return {v.x, v.y, v.z}; }

// The faces of a box as grids of side by side points. Those on edges are repeated.
inline std::vector<Vec3> box_surface(const glm::dvec3& half_extents, int side = 2) {
  std::vector<Vec3> points;
  for (int face = 0; face < 6; ++face) {
    for (int cell = 0; cell < side * side; ++cell) {
      const int row = cell / side;
      glm::dvec3 p{};
      p[face % 3] = face < 3 ? -1 : 1;
      p[(face + 1) % 3] = 2.0 * (cell % side) / (side - 1) - 1;
      p[(face + 2) % 3] = 2.0 * row / (side - 1) - 1;
      points.push_back(to_vec3(p * half_extents));
    }
  }
  return points;
}

// Evenly spread over the unit sphere.
inline std::vector<Vec3> sphere_surface(int count) {
  std::vector<Vec3> points;
  for (int i = 0; i < count; ++i) {
    const double z = 1 - (2.0 * i + 1) / count;
    const double angle = 2 * std::numbers::pi * std::numbers::phi * i;
    points.push_back({std::sqrt(1 - z * z) * std::cos(angle), std::sqrt(1 - z * z) * std::sin(angle), z});
  }
  return points;
}

inline std::vector<Vec3> prism(int sides, double radius, double half_height) {
  std::vector<Vec3> points;
  for (int i = 0; i < sides; ++i) {
    const double angle = 2 * std::numbers::pi * i / sides;
    for (const double z : {-half_height, half_height}) {
      points.push_back({radius * std::cos(angle), radius * std::sin(angle), z});
    }
  }
  return points;
}

inline glm::dquat some_rotation(std::uint64_t seed) {
  model::RandomStream random(seed, 0, 0);
  return model::unit(Quat{random.signed_unit(), random.signed_unit(), random.signed_unit(), random.signed_unit()});
}

inline std::vector<Vec3> moved(std::vector<Vec3> points, const glm::dquat& rotation, const glm::dvec3& offset = {}) {
  for (Vec3& p : points) p = to_vec3(rotation * model::to_glm(p) + offset);
  return points;
}

inline std::vector<Vec3> rounded_to_float(std::vector<Vec3> points) {
  for (Vec3& p : points) {
    for (double* coordinate : {&p.x, &p.y, &p.z}) {
      const volatile auto rounded = static_cast<float>(*coordinate);  // or g++ 12's vectoriser drops the round trip
      *coordinate = rounded;
    }
  }
  return points;
}

}  // namespace scree::test
