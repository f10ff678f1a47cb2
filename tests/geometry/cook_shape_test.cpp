#include <gtest/gtest.h>

#include <array>

#include "host/model/model.h"
#include "tests/geometry/point_sets.h"

namespace scree::test {
namespace {

glm::dmat3 tensor(const glm::dvec3& moments, const glm::dquat& axes) {
  const glm::dmat3 turn = glm::mat3_cast(axes);
  return turn * glm::dmat3(moments.x, 0, 0, 0, moments.y, 0, 0, 0, moments.z) * glm::transpose(turn);
}

void expect_tensor(const ModelShape& shape, const glm::dmat3& expected, double tolerance) {
  const glm::dmat3 error = tensor(shape.unit_inertia, shape.principal_axes) - expected;
  for (int column = 0; column < 3; ++column) EXPECT_LT(glm::length(error[column]), tolerance);
}

// Sums thin discs along z.
template <class Radius>
void expect_solid_of_revolution(const ModelShape& shape, double half_length, Radius radius_at) {
  constexpr int kDiscs = 20'000;
  double volume = 0;
  glm::dvec3 moments{};
  for (int i = 0; i < kDiscs; ++i) {
    const double z = half_length * ((2.0 * i + 1) / kDiscs - 1);
    const double r2 = radius_at(z) * radius_at(z);
    const double disc = kPi * r2 * 2 * half_length / kDiscs;
    volume += disc;
    moments += disc * glm::dvec3(r2 / 4 + z * z, r2 / 4 + z * z, r2 / 2);
  }
  EXPECT_NEAR(shape.volume, volume, 1e-7);
  expect_tensor(shape, tensor(moments / volume, {1, 0, 0, 0}), 1e-7);
}

TEST(CookShape, RoundShapesMatchIntegration) {
  const auto capsule_radius = [](double z) { return std::sqrt(0.09 - std::pow(std::max(std::abs(z) - 0.7, 0.0), 2)); };
  expect_solid_of_revolution(cook_shape(Shape::capsule(0.3, 0.7)), 1, capsule_radius);
  expect_solid_of_revolution(cook_shape(Shape::sphere(0.6)), 0.6, [](double z) { return std::sqrt(0.36 - z * z); });
  expect_solid_of_revolution(cook_shape(Shape::cylinder(0.3, 0.7)), 0.7, [](double) { return 0.3; });
}

TEST(CookShape, GivesWidthAndBoundingRadius) {
  const auto sizes = [](const Shape& shape) {
    const ModelShape cooked = cook_shape(shape);
    return std::array{cooked.width, cooked.bounding_radius};
  };
  EXPECT_EQ(sizes(Shape::sphere(3)), (std::array{6.0, 3.0}));
  EXPECT_EQ(sizes(Shape::capsule(3, 1)), (std::array{6.0, 4.0}));
  EXPECT_EQ(sizes(Shape::cylinder(4, 3)), (std::array{6.0, 5.0}));
  EXPECT_EQ(sizes(Shape::box({3, 2, 6})), (std::array{4.0, 7.0}));
  EXPECT_EQ(sizes(Shape::hull(box_surface({3, 2, 6}))), (std::array{4.0, 7.0}));
  EXPECT_EQ(sizes(Shape::plane({0, 0, 1})), (std::array{0.0, 0.0}));
}

TEST(CookShape, IsotropicShapesHaveExactlyEqualMoments) {
  const Shape turned_cube = Shape::hull(rounded_to_float(moved(box_surface(glm::dvec3(0.3)), some_rotation(3))));
  for (const Shape& shape : {Shape::sphere(0.37), Shape::capsule(0.37, 0), Shape::box({0.1, 0.1, 0.1}), turned_cube}) {
    const glm::dvec3 moments = cook_shape(shape).unit_inertia;
    EXPECT_GT(moments.x, 0);
    EXPECT_EQ(moments.x, moments.y);
    EXPECT_EQ(moments.x, moments.z);
  }
}

TEST(CookShape, CubeOfDoubledFaceGridsHasVolumeOneAndInertiaASixth) {
  const std::vector<Vec3> once = box_surface(glm::dvec3(0.5), 5);
  std::vector<Vec3> twice = once;
  twice.insert(twice.end(), once.begin(), once.end());
  const ModelShape cube = cook_shape(Shape::hull(twice));
  EXPECT_DOUBLE_EQ(cube.volume, 1);
  expect_tensor(cube, glm::dmat3(1.0 / 6), 1e-15);
}

TEST(CookShape, MovedHullOfABoxMatchesTheBox) {
  const ModelShape box = cook_shape(Shape::box({0.5, 1, 1.5}));
  EXPECT_EQ(box.volume, 6);
  expect_tensor(box, tensor({13.0 / 12, 10.0 / 12, 5.0 / 12}, {1, 0, 0, 0}), 1e-15);
  for (int seed = 0; seed < 100; ++seed) {
    const glm::dvec3 offset(1000, -3, seed);
    const ModelShape hull = cook_shape(Shape::hull(moved(box_surface({0.5, 1, 1.5}), some_rotation(seed), offset)));
    EXPECT_NEAR(hull.volume, 6, 1e-11);
    EXPECT_LT(glm::distance(hull.centre, offset), 1e-11);
    EXPECT_NEAR(hull.bounding_radius, box.bounding_radius, 1e-11);
    expect_tensor(hull, tensor(box.unit_inertia, some_rotation(seed)), 1e-11);
  }
}

TEST(CookShape, PyramidHasItsCentreAQuarterOfTheWayUp) {
  const ModelShape pyramid = cook_shape(Shape::hull({{-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, {-1, 1, 0}, {0, 0, 4}}));
  EXPECT_NEAR(pyramid.volume, 16.0 / 3, 1e-14);
  EXPECT_LT(glm::distance(pyramid.centre, {0, 0, 1}), 1e-14);
  EXPECT_LT(glm::distance(pyramid.vertices[0], {-1, -1, -1}), 1e-14);
  expect_tensor(pyramid, tensor({0.8, 0.8, 0.4}, {1, 0, 0, 0}), 1e-14);
}

TEST(CookShape, NormalisesAPlaneOfAnyScale) {
  for (const double scale : {1e-300, 1.0, 1e37}) {
    EXPECT_LT(glm::distance(cook_shape(Shape::plane({3 * scale, 0, -4 * scale})).normal, {0.6, 0, -0.8}), 1e-15);
  }
}

}  // namespace
}  // namespace scree::test
