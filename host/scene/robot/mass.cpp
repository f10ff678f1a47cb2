#include "host/scene/robot/mass.h"

#include <numbers>

#include "host/geometry/solid_mass.h"

namespace scree::robot {

namespace {

glm::dmat3 of_point(double mass, const glm::dvec3& arm) {
  return (glm::dmat3(glm::dot(arm, arm)) - glm::outerProduct(arm, arm)) * mass;
}

Mass of_principal(double volume, const glm::dvec3& centre, const glm::dvec3& unit_inertia, const glm::dquat& axes) {
  return Mass{volume, {}, diagonal(unit_inertia * volume)}.moved({centre, axes});
}

// Of the tetrahedra between a point and each face.
model::Integrals integrate(const Shape& mesh, const glm::dvec3& apex, bool is_signed) {
  const auto square = [](const glm::dvec3& v) { return glm::outerProduct(v, v); };
  model::Integrals sums;
  for (const Triangle& face : mesh.triangles) {
    const auto corner = [&](std::size_t i) { return model::to_glm(mesh.points[face[i]]) - apex; };
    const double determinant = glm::dot(corner(0), glm::cross(corner(1), corner(2)));
    const double volume = (is_signed ? determinant : std::abs(determinant)) / 6;
    const glm::dvec3 sum = corner(0) + corner(1) + corner(2);
    sums.volume += volume;
    sums.first += sum * (volume / 4);
    sums.second += (square(corner(0)) + square(corner(1)) + square(corner(2)) + square(sum)) * (volume / 20);
  }
  return sums;
}

}  // namespace

Mass Mass::of_solid(const Shape& shape) {
  const ModelShape cooked = cook_shape(shape);
  return of_principal(cooked.volume, cooked.centre, cooked.unit_inertia, cooked.principal_axes);
}

Mass Mass::of_ellipsoid(const glm::dvec3& radii) {
  const glm::dvec3 squares = radii * radii;
  return of_principal(4 * std::numbers::pi / 3 * radii.x * radii.y * radii.z, {},
                      (squares.x + squares.y + squares.z - squares) / 5.0, {1, 0, 0, 0});
}

Mass Mass::of_mesh(const Shape& mesh, bool is_exact) {
  glm::dvec3 middle{};
  double area = 0;
  for (const Triangle& face : mesh.triangles) {
    const auto corner = [&](std::size_t i) { return model::to_glm(mesh.points[face[i]]); };
    const double own = glm::length(glm::cross(corner(1) - corner(0), corner(2) - corner(0)));
    area += own;
    middle += (corner(0) + corner(1) + corner(2)) * (own / 3);
  }
  const model::Integrals first = integrate(mesh, middle / area, is_exact);
  if (!(std::abs(first.volume) > 0)) return {};
  const glm::dvec3 centre = middle / area + first.first / first.volume;
  const model::Integrals sums = integrate(mesh, centre, is_exact);
  const glm::dmat3& second = sums.second;
  return Mass{sums.volume, centre, glm::dmat3(second[0][0] + second[1][1] + second[2][2]) - second} *
         (sums.volume < 0 ? -1 : 1);
}

Mass Mass::moved(const Transform& by) const {
  const glm::dmat3 turn = glm::mat3_cast(by.orientation);
  return {mass, by * centre, turn * inertia * glm::transpose(turn)};
}

Inertial Mass::inertial() const {
  return {mass,
          model::to_api(centre),
          {inertia[0][0], inertia[1][1], inertia[2][2]},
          {inertia[0][1], inertia[0][2], inertia[1][2]}};
}

glm::dvec3 Mass::moments() const {
  Inertial own = inertial();
  own.mass = 1;
  return model::given_mass(own).unit_inertia;
}

Mass Mass::operator+(const Mass& other) const {
  const double whole = mass + other.mass;
  const glm::dvec3 middle = whole > 0 ? (centre * mass + other.centre * other.mass) / whole : centre;
  return {whole, middle,
          inertia + other.inertia + of_point(mass, centre - middle) + of_point(other.mass, other.centre - middle)};
}

}  // namespace scree::robot
