#include <gmock/gmock.h>

#include "tests/io/render/tableau.h"

namespace scree::test {
namespace {

constexpr Color kColorless{1, 1, 1};

// 3 by 3 m and 1 m deep, on a floor.
Tableau pool_of(const Color& color) {
  Tableau tableau;
  tableau.add_scenery(Shape::plane({0, 0, 1}));
  tableau.add_liquid({-1.5, -1.5, 0}, {24, 24, 8}, 0.125F, color);
  return tableau;
}

RenderOptions from_above_the_pool() {
  return {.camera = Vec3{0, -20, 21}, .look_at = Vec3{0, 0, 1}, .field_of_view = 0.1};
}

TEST(LiquidPicture, BendsLightBySnellsLaw) {
  Tableau tableau = pool_of(kColorless);
  const double sine = std::sqrt(0.5) / 1.33;
  const glm::dvec3 ball(0, 0.8 * sine / std::sqrt(1 - sine * sine), 0.2);
  tableau.add(Shape::sphere(0.06), ball);
  const Shot shot = tableau.shoot(from_above_the_pool());
  EXPECT_PRED1(Shot::is_red, shot.at({0, 0, 1}));
  EXPECT_FALSE(Shot::is_red(shot.at(ball)));
}

TEST(LiquidPicture, ShowsALitFloorThatDepthTints) {
  Tableau tableau = pool_of(kColorless);
  const glm::ivec3 clear = tableau.shoot(from_above_the_pool()).at({0, 0, 1});
  tableau.manifest.liquids[0].color = {0.4, 0.7, 1};
  const Shot tinted = tableau.shoot(from_above_the_pool());
  tableau.state.liquid = {};
  const glm::ivec3 dry = tableau.shoot(from_above_the_pool()).at({0, 0, 1});
  EXPECT_NEAR(clear.x, dry.x, 12);
  EXPECT_NEAR(tinted.at({0, 0, 1}).z, clear.z, 1);
  EXPECT_PRED1(Shot::is_blue, tinted.at({0, 0, 1}));
}

TEST(LiquidPicture, MirrorsBodiesAtAGrazingAngleAndHardlyFromAbove) {
  Tableau tableau = pool_of({0, 0, 0});
  tableau.add(Shape::sphere(0.3), {0, 1, 1.4});
  const auto red_in_the_image = [&](double height) {
    const glm::dvec3 image(0, 1, 0.75);
    return tableau.shoot({.camera = Vec3{0, -9, height}, .look_at = Vec3{0, 0, 1}, .field_of_view = 0.3}).at(image).x;
  };
  EXPECT_GT(red_in_the_image(2.2), 100);
  EXPECT_LT(red_in_the_image(12), 50);
}

TEST(LiquidPicture, HasNoSeamInOneColourAndShowsAnotherWithin) {
  Tableau tableau = pool_of(kColorless);
  const Shot whole = tableau.shoot(from_above_the_pool());
  tableau.manifest.liquids.push_back(tableau.manifest.liquids[0]);
  LiquidState& liquid = tableau.state.liquid;
  for (std::size_t row = 0; row < liquid.size(); ++row)
    liquid.source[row] = liquid.position[row][0] > 0 && liquid.position[row][2] < 0.5F ? 1 : 0;
  RenderOptions options = from_above_the_pool();
  options.threads = 3;
  EXPECT_EQ(tableau.shoot(options).picture.rgb, whole.picture.rgb);
  tableau.manifest.liquids[1].color = {1, 0.2, 0.2};
  const Shot two = tableau.shoot(options);
  EXPECT_PRED1(Shot::is_red, two.at({0.8, 0, 1}));
  EXPECT_FALSE(Shot::is_red(two.at({-0.8, 0, 1})));
}

TEST(LiquidPicture, FramesTheBulkFarFromTheOriginWithNoBodiesAndFillsThePasses) {
  Tableau tableau;
  tableau.add_liquid({5000, 0, 0}, {16, 16, 8}, 0.125F);
  tableau.state.liquid.position[0] = {0, 0, -3000};
  const Shot shot = tableau.shoot({.passes = true});
  EXPECT_LT(distance(model::to_glm(shot.setup.look_at), glm::dvec3(5001, 1, 0.5)), 0.4);
  EXPECT_GT(std::ranges::count(shot.picture.id, Picture::kLiquid), shot.picture.id.size() / 4);
  const std::size_t top = shot.index_of({5001, 1, 1});
  EXPECT_NEAR(shot.point(top).z, 1, 0.005);
  EXPECT_NEAR(shot.normal(top).z, 1, 1e-4);
}

TEST(LiquidPicture, TurnsANearWallToGlassButNotAPillarInIt) {
  Tableau tableau = pool_of(kColorless);
  const std::uint32_t wall = tableau.add_scenery(Shape::box({1.5, 0.05, 0.7}), {0, -1.55, 0.7});
  tableau.add_scenery(Shape::box({0.3, 0.3, 1}), {0, -0.5, 1});
  EXPECT_THAT(tableau.shoot({.width = 16, .height = 12}).setup.glass, testing::ElementsAre(wall));
}

TEST(LiquidPicture, IsColouredBySpeed) {
  Tableau tableau = pool_of(kColorless);
  LiquidState& liquid = tableau.state.liquid;
  for (std::size_t row = 0; row < liquid.size(); ++row) liquid.velocity[row][1] = liquid.position[row][0] > 0 ? 3 : 0;
  RenderOptions options = from_above_the_pool();
  options.color = ColorBy::kSpeed;
  const Shot shot = tableau.shoot(options);
  EXPECT_EQ(shot.setup.max_speed, 3);
  EXPECT_PRED1(Shot::is_red, shot.at({0.8, 0, 1}));
  EXPECT_PRED1(Shot::is_blue, shot.at({-0.8, 0, 1}));
}

}  // namespace
}  // namespace scree::test
