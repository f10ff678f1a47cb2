#include <gmock/gmock.h>

#include "tests/io/render/tableau.h"

namespace scree::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

Tableau pile_on_a_plane() {
  Tableau tableau;
  tableau.add_scenery(Shape::plane({0, 0, 1}));
  tableau.add_pile();
  return tableau;
}

// All of the pile is in the picture, and it reaches near two opposite edges.
void expect_pile_framed(const Shot& shot, const glm::dvec3& foot = glm::dvec3(0)) {
  glm::dvec2 low(1);
  glm::dvec2 high(0);
  for (int i = 0; i < 8; ++i) {
    const glm::dvec3 corner = foot + 1.5 * glm::dvec3(i % 2 * 2 - 1, i / 2 % 2 * 2 - 1, i / 4);
    const glm::dvec2 place = shot.place_of(corner) / glm::dvec2(shot.picture.width, shot.picture.height);
    low = min(low, place);
    high = max(high, place);
  }
  EXPECT_GT(std::min(low.x, low.y), 0);
  EXPECT_LT(std::max(high.x, high.y), 1);
  EXPECT_GT(std::max(high.x - low.x, high.y - low.y), 0.85);
  EXPECT_GT(shot.red_share(), 0.15);
}

TEST(Framing, FillsThePictureFromAnySideAndInAnyShape) {
  expect_pile_framed(pile_on_a_plane().shoot());
  expect_pile_framed(pile_on_a_plane().shoot({.width = 90, .height = 140}));
  const Shot shot = pile_on_a_plane().shoot({.view = Bearing{glm::radians(90.0), glm::radians(45.0)}});
  expect_pile_framed(shot);
  const glm::dvec3 away = normalize(model::to_glm(shot.setup.camera) - model::to_glm(shot.setup.look_at));
  EXPECT_LT(distance(away, normalize(glm::dvec3(0, 1, 1))), 1e-9);
}

TEST(Framing, IsNotSpoiltByStraysAHugeFloorOrWalls) {
  Tableau tableau;
  tableau.add_scenery(Shape::box({1e4, 1e4, 1}), {0, 0, -1});
  for (const glm::vec3 normal : {glm::vec3(1, 0, 0), glm::vec3(-1, 0, 0), glm::vec3(0, 1, 0), glm::vec3(0, -1, 0)}) {
    tableau.add_scenery(Shape::plane({normal.x, normal.y, 0}), -1.5F * normal);
  }
  tableau.add_scenery(Shape::plane({0, 0, -1}), {0, 0, 2});
  tableau.add_pile();
  tableau.add(Shape::sphere(0.25), {1e6, 0, 1});
  tableau.add(Shape::sphere(0.25), {0, 0, 40});
  expect_pile_framed(tableau.shoot());
}

TEST(Framing, TakesTheNearerOfTwoBodiesThatAreFarApart) {
  Tableau tableau;
  tableau.add(Shape::sphere(0.5), {0, 0, -1e6}, BodyType::kDynamic, kBlue);
  tableau.add(Shape::sphere(0.5), {0, 0, 1});
  EXPECT_GT(tableau.shoot().red_share(), 0.1);
}

TEST(Framing, LeavesOutACrowdThatFellOffTheTable) {
  Tableau tableau;
  tableau.add_scenery(Shape::box({1.5, 1.5, 0.01}));
  tableau.add_pile();
  tableau.add_pile({0, 0, -50});
  tableau.add_pile({0, 0, -60});
  for (std::size_t row = 0; row < tableau.state.size(); ++row) {
    tableau.state.velocity[row][2] = -std::sqrt(2 * 9.81F * std::max(-tableau.state.position[row][2], 0.0F));
  }
  expect_pile_framed(tableau.shoot());
}

void expect_all_in_view(const Tableau& tableau) {
  const Shot shot = tableau.shoot();
  for (const auto& [x, y, z] : tableau.state.position) {
    const glm::dvec2 place = shot.place_of({x, y, z}) / glm::dvec2(shot.picture.width, shot.picture.height);
    EXPECT_TRUE(std::min(place.x, place.y) > 0 && std::max(place.x, place.y) < 1) << x << ' ' << y << ' ' << z;
  }
}

TEST(Framing, KeepsWhatHangsBelowTheScenery) {
  Tableau tableau;
  tableau.add_scenery(Shape::box({0.1, 0.1, 0.02}));
  for (int bead = 1; bead <= 30; ++bead) {
    tableau.add(Shape::sphere(0.03), {0, 0, -0.065 * bead});
    tableau.state.velocity.back() = {1, 0, -0.5F};
  }
  expect_all_in_view(tableau);
}

TEST(Framing, KeepsASecondCrowdUnlessBothWouldBeSpecks) {
  for (const float distance : {30.0F, 3000.0F}) {
    Tableau tableau = pile_on_a_plane();
    for (int i = 0; i < 20; ++i) tableau.add(Shape::sphere(0.25), {distance, 0.5 * i, 0.25});
    if (distance < 100) {
      expect_all_in_view(tableau);
    } else {
      expect_pile_framed(tableau.shoot());
    }
  }
}

TEST(Framing, ShowsALoneBodyWithItsPlanetOrItsBat) {
  Tableau orbit;
  orbit.add_scenery(Shape::sphere(1));
  orbit.add(Shape::sphere(0.1), {5, 0, 0});
  expect_all_in_view(orbit);
  Tableau pitch;
  pitch.add_scenery(Shape::plane({0, 0, 1}));
  pitch.add(Shape::box({1, 0.1, 0.1}), {0, 0, 0.2}, BodyType::kKinematic);
  pitch.add(Shape::sphere(0.2), {8, 0, 0.2});
  expect_all_in_view(pitch);
}

TEST(Framing, ShowsACrowdInAnEmptySkyWithItsScenery) {
  Tableau tableau;
  tableau.add_scenery(Shape::sphere(8), {25, 0, 0});
  tableau.add_pile();
  expect_all_in_view(tableau);
}

TEST(Framing, HoldsFarFromTheOrigin) {
  const glm::vec3 foot(65536, -32768, 8192);
  Tableau tableau;
  tableau.add_scenery(Shape::plane({0, 0, 1}), foot);
  tableau.add_pile(foot);
  const Shot shot = tableau.shoot();
  expect_pile_framed(shot, foot);
  EXPECT_NEAR(shot.red_share(), pile_on_a_plane().shoot().red_share(), 0.002);
}

TEST(Framing, PutsUpAgainstGravity) {
  for (const glm::vec3 up : {glm::vec3(0, 1, 0), glm::vec3(0, 0, -1), glm::vec3(-0.6, 0, 0.8)}) {
    Tableau tableau;
    tableau.manifest.gravity = {-up.x, -up.y, -up.z};
    tableau.add(Shape::sphere(1), up);
    tableau.add(Shape::sphere(1), -up, BodyType::kDynamic, kBlue);
    const Shot shot = tableau.shoot();
    EXPECT_TRUE(Shot::is_red(shot.pixel(80, 35)) && Shot::is_blue(shot.pixel(80, 85))) << up.x << ' ' << up.y;
  }
}

TEST(Framing, ShowsSceneryAloneAndAnEmptyWorld) {
  Tableau tableau;
  tableau.manifest.gravity = {};
  const glm::ivec3 sky = tableau.shoot().pixel(80, 60);
  EXPECT_TRUE(sky.z > sky.x && sky.x > 150);
  tableau.add_scenery(Shape::box({1e3, 1e3, 1}), {0, 0, -1});
  tableau.add(Shape::box({1, 1, 1}), {40, 0, 1}, BodyType::kStatic, kRed);
  EXPECT_GT(tableau.shoot().red_share(), 0.2);
}

TEST(Containers, WallsInFrontTurnToGlassAndThoseBehindStay) {
  Tableau tableau = pile_on_a_plane();
  const std::uint32_t east = tableau.add_scenery(Shape::box({0.1, 1.7, 1.5}), {1.6, 0, 1.5});
  tableau.add_scenery(Shape::box({0.1, 1.7, 1.5}), {-1.6, 0, 1.5});
  tableau.add_scenery(Shape::box({1.5, 0.1, 1.5}), {0, 1.6, 1.5});
  const std::uint32_t south = tableau.add_scenery(Shape::box({1.5, 0.1, 1.5}), {0, -1.6, 1.5});
  const Shot shot = tableau.shoot();
  EXPECT_THAT(shot.setup.glass, ElementsAre(east, south));
  EXPECT_GT(shot.red_share(), 0.1);
  EXPECT_EQ(tableau.shoot({.solid = true}).red_share(), 0);
}

TEST(Containers, SoDoALidAndAClosedMesh) {
  Tableau tableau = pile_on_a_plane();
  const std::uint32_t lid = tableau.add_scenery(Shape::box({2, 2, 0.1}), {0, 0, 1.6});
  const std::uint32_t tent = tableau.add_scenery(Shape::mesh(
      {{-4, -4, 0}, {4, -4, 0}, {4, 4, 0}, {-4, 4, 0}, {0, 0, 4}}, {{0, 1, 4}, {1, 2, 4}, {2, 3, 4}, {3, 0, 4}}));
  const Shot shot = tableau.shoot({.view = Bearing{-1, 1}});
  EXPECT_THAT(shot.setup.glass, ElementsAre(lid, tent));
  EXPECT_TRUE(Shot::is_red(shot.at({0.25, 0.25, 1.5})));
}

TEST(Containers, SoDoesAWallThatTheCameraIsIn) {
  Tableau tableau = pile_on_a_plane();
  tableau.add_scenery(Shape::box({100, 50, 100}), {0, -51.5, 0});
  expect_pile_framed(tableau.shoot());
}

TEST(Containers, AHillDoesNot) {
  Tableau tableau = pile_on_a_plane();
  tableau.add_scenery(Shape::mesh({{-4, -5, 0}, {4, -5, 0}, {4, -2, 2}, {-4, -2, 2}}, {{0, 1, 2}, {0, 2, 3}}));
  EXPECT_THAT(tableau.shoot().setup.glass, IsEmpty());
}

}  // namespace
}  // namespace scree::test
