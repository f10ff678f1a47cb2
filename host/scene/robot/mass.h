#pragma once

#include "host/model/vectors.h"

namespace scree::robot {

struct Transform {
  glm::dvec3 position{};
  glm::dquat orientation{1, 0, 0, 0};

  glm::dvec3 operator*(const glm::dvec3& point) const { return position + orientation * point; }
  Transform operator*(const Transform& inner) const {
    return {*this * inner.position, glm::normalize(orientation * inner.orientation)};
  }
  [[nodiscard]] Transform inverse() const { return {conjugate(orientation) * -position, conjugate(orientation)}; }
};

struct Mass {
  double mass = 0;
  glm::dvec3 centre{};
  glm::dmat3 inertia{0};  // about the centre

  // Of 1 kg/m³.
  static Mass of_solid(const Shape& shape);
  static Mass of_ellipsoid(const glm::dvec3& radii);
  // As MuJoCo's "legacy" rule has it, unless it is exact: no face counts as facing inwards.
  static Mass of_mesh(const Shape& mesh, bool is_exact);

  [[nodiscard]] Mass moved(const Transform& by) const;
  [[nodiscard]] Inertial inertial() const;
  // Its principal ones.
  [[nodiscard]] glm::dvec3 moments() const;

  Mass operator*(double share) const { return {mass * share, centre, inertia * share}; }
  Mass operator+(const Mass& other) const;
};

inline glm::dmat3 diagonal(const glm::dvec3& v) { return {v.x, 0, 0, 0, v.y, 0, 0, 0, v.z}; }

}  // namespace scree::robot
