#include <gmock/gmock.h>

#include <numbers>
#include <set>

#include "scree/error.h"
#include "tests/io/render/tableau.h"
#include "tests/support/random_shapes.h"

namespace scree::test {
namespace {

constexpr double kHalfTurn = std::numbers::pi;

// From so far along -y, the view is as good as parallel: 4 m from bottom to top.
RenderOptions from_afar() {
  return {.camera = Vec3{0, -200, 0}, .look_at = Vec3{}, .field_of_view = 2 * std::atan(0.01)};
}

TEST(Picture, ShowsEachShapeWithTheAreaOfItsSilhouette) {
  const Shape sheet = Shape::mesh({{0, 0, 0}, {1, 0, 0}, {0, 0, 1}}, {{0, 1, 2}});
  const std::vector<std::pair<Shape, double>> areas{{Shape::sphere(1), kHalfTurn},
                                                    {Shape::box({1, 0.2, 0.5}), 2},
                                                    {Shape::capsule(0.5, 0.5), 1 + kHalfTurn / 4},
                                                    {Shape::cylinder(0.5, 1), 2},
                                                    {box_hull({0.5, 0.2, 0.5}, {0.5, 0, 0}), 1},
                                                    {sheet, 0.5}};
  for (const auto& [shape, area] : areas) {
    Tableau tableau;
    tableau.add(shape, glm::vec3(0));
    tableau.state.scale[0] = 1.5;
    RenderOptions options = from_afar();
    options.width = options.height = 300;
    options.samples = 1;
    EXPECT_NEAR(tableau.shoot(options).red_share() * 16, area * 2.25, 0.02 * area * 2.25)
        << static_cast<int>(shape.type);
  }
}

// A frame holds the origin of the shape's own frame, and the kernels its centre of mass.
TEST(Picture, PutsOffCentreHullsAndCompoundsWhereTheyAre) {
  Tableau tableau;
  tableau.add(box_hull({0.2, 0.2, 0.2}, {0.5, 0, 0}), {-1.5, 0, 0});
  tableau.add(Shape::compound({{0, {0, 0, 0}}, {0, {0, 0, 1}}}), {1, 0, -1}, BodyType::kDynamic, kBlue);
  tableau.state.scale[0] = 2;
  tableau.state.orientation[0] = {0, -std::sqrt(0.5F), 0, std::sqrt(0.5F)};  // x to z
  const Shot shot = tableau.shoot(from_afar());
  EXPECT_TRUE(Shot::is_red(shot.at({-1.5, 0, 1.3})));
  EXPECT_FALSE(Shot::is_red(shot.at({-1.5, 0, 0.5})));
  EXPECT_TRUE(Shot::is_blue(shot.at({1.5, 0, -1})) && Shot::is_blue(shot.at({1.5, 0, 0})));
  EXPECT_FALSE(Shot::is_blue(shot.at({1.5, 0, -0.5})) || Shot::is_blue(shot.at({1, 0, -1})));
}

TEST(Picture, LaysAShadowWhereItMustFall) {
  Tableau tableau;
  tableau.add_scenery(Shape::plane({0, 0, 1}));
  tableau.add(Shape::sphere(1), {0, 0, 3});
  const Shot shot =
      tableau.shoot({.camera = Vec3{-2, -8, 14}, .look_at = Vec3{-2, 0, 0}, .sun = Bearing{0, kHalfTurn / 4}});
  // An ellipse about (-3, 0) with half axes of √2 and 1.
  const int lit = shot.at({-3, -2.5, 0}).y;
  for (int i = 0; i < 12; ++i) {
    const glm::dvec3 radius(std::sqrt(2) * std::cos(i * kHalfTurn / 6), std::sin(i * kHalfTurn / 6), 0);
    EXPECT_LT(shot.at(glm::dvec3(-3, 0, 0) + 0.85 * radius).y, 0.8 * lit) << i;
    EXPECT_GT(shot.at(glm::dvec3(-3, 0, 0) + 1.15 * radius).y, 0.95 * lit) << i;
  }
}

TEST(Picture, DarkensACornerThatSeesLessSky) {
  Tableau tableau;
  tableau.add_scenery(Shape::plane({0, 0, 1}));
  tableau.add(Shape::box({2, 2, 2}), {0, 0, 2});
  const Shot shot = tableau.shoot({.camera = Vec3{0, -16, 12}, .sun = Bearing{0, -kHalfTurn / 2}});
  EXPECT_LT(shot.at({0, -2.2, 0}).y, 0.88 * shot.at({4.5, -2.2, 0}).y);
}

// The edge crosses a pixel's height in 40 columns.
TEST(Picture, SmoothsAnEdge) {
  Tableau tableau;
  tableau.add(Shape::box({5, 0.1, 1}), {0, 0, -1});
  tableau.state.orientation[0] = {0, 0.0125F, 0, 1};
  const auto shades = [&](std::uint32_t samples) {
    RenderOptions options = from_afar();
    options.samples = samples;
    const Shot shot = tableau.shoot(options);
    std::set<int> greens;
    for (std::size_t x = 0; x < 160; ++x) greens.insert(shot.pixel(x, 60).y);
    return greens.size();
  };
  EXPECT_EQ(shades(1), 2);
  EXPECT_EQ(shades(4), 5);
}

TEST(Picture, ColorsByMaterialSpeedOrId) {
  Tableau tableau;
  tableau.add(Shape::sphere(0.9), {-1, 0, 0}, BodyType::kDynamic, kRed);
  tableau.add(Shape::sphere(0.9), {1, 0, 0}, BodyType::kParticle, kBlue);
  tableau.state.velocity[1] = {3, 0, 4};
  const glm::dvec3 first(-1, 0, 0);
  const glm::dvec3 second(1, 0, 0);
  RenderOptions options = from_afar();
  const Shot by_material = tableau.shoot(options);
  EXPECT_TRUE(Shot::is_red(by_material.at(first)) && Shot::is_blue(by_material.at(second)));

  options.color = ColorBy::kId;
  tableau.manifest.bodies[1].body.material = kRed;
  const Shot by_id = tableau.shoot(options);
  EXPECT_GT(glm::distance(glm::dvec3(by_id.at(first)), glm::dvec3(by_id.at(second))), 60);

  options.color = ColorBy::kSpeed;
  const Shot by_speed = tableau.shoot(options);
  EXPECT_EQ(by_speed.setup.max_speed, 5);
  EXPECT_TRUE(Shot::is_blue(by_speed.at(first)) && Shot::is_red(by_speed.at(second)));
  options.max_speed = 500;
  EXPECT_TRUE(Shot::is_blue(tableau.shoot(options).at(second)));
}

TEST(Picture, IsTheSameForAnyThreadCount) {
  Tableau tableau;
  tableau.add_scenery(Shape::plane({0, 0, 1}));
  for (int i = 0; i < 6; ++i) tableau.add_pile({3 * i, 0, 0});
  const Shot one = tableau.shoot({.width = 301, .height = 203, .threads = 1});
  EXPECT_GT(one.red_share(), 0.05);
  EXPECT_EQ(tableau.shoot({.width = 301, .height = 203, .threads = 3}).picture.rgb, one.picture.rgb);
}

TEST(Picture, RefusesBadOptions) {
  const auto expect_refused = [](const RenderOptions& options, const std::string& cause) {
    EXPECT_THAT([&] { return Tableau().shoot(options); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(cause)));
  };
  expect_refused({.width = 0}, "from 1 to 8192");
  expect_refused({.width = 9000}, "from 1 to 8192");
  expect_refused({.samples = 0}, "from 1 to 256");
  expect_refused({.color = ColorBy::kSpeed, .max_speed = NAN}, "above 0");
  expect_refused({.view = Bearing{0, 2}}, "elevation");
  expect_refused({.camera = Vec3{NAN, 0, 0}}, "the camera must be within");
  expect_refused({.camera = Vec3{1, 2, 3}, .look_at = Vec3{1, 2, 3}}, "the point that it looks at");
  expect_refused({.field_of_view = 3}, "from 1 to 150 degrees");
}

}  // namespace
}  // namespace scree::test
