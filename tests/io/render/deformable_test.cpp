#include <gmock/gmock.h>

#include "tests/io/render/tableau.h"

namespace scree::test {
namespace {

// A red cloth of two triangles, whose nodes are now at these corners. At rest it was a small square far away.
void add_cloth(Tableau& tableau, const std::vector<std::array<float, 3>>& corners) {
  const std::vector<Triangle> triangles{{0, 1, 2}, {0, 2, 3}};
  tableau.manifest.deformables = {
      {.material = kRed,
       .node_count = 4,
       .triangles = triangles,
       .visual = {{{{90, 0, 0}, {90.1, 0, 0}, {90.1, 0.1, 0}, {90, 0.1, 0}}, {4, Vec3{0, 0, 1}}, {}, triangles}},
       .elements = {0, 0, 0, 1},
       .places = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 1, 0}}}};
  tableau.state.nodes = {corners, {4, {0, 0, 0}}};
}

TEST(Cloth, IsFramedAloneAndLooksAlikeFromBothSides) {
  Tableau tableau;
  add_cloth(tableau, {{4, 0, 0}, {6, 0, 0}, {6, 0, 2}, {4, 0, 2}});
  for (const double side : {-1.0, 1.0}) {
    const Bearing bearing{glm::radians(90 * side), 0};
    const Shot shot = tableau.shoot({.view = bearing, .sun = bearing, .passes = true});
    EXPECT_NEAR(shot.red_share(), 0.88 * 0.88 * 0.75, 0.02);
    const std::size_t pixel = shot.index_of({5.5, 0, 0.7});
    EXPECT_EQ(shot.picture.id[pixel], Picture::kFirstDeformable);
    EXPECT_NEAR(shot.point(pixel).y, 0, 1e-4);
    EXPECT_NEAR(shot.normal(pixel).y, side, 1e-4);
  }
}

TEST(Cloth, CastsAShadowAndLeavesWhatItCoversOpaque) {
  Tableau tableau;
  tableau.add_scenery(Shape::plane({0, 0, 1}));
  tableau.add_scenery(Shape::box({0.2, 0.2, 0.9}), {0, 0, 0.9});
  add_cloth(tableau, {{-1, -1, 2}, {1, -1, 1}, {1, 1, 2}, {-1, 1, 1}});
  const Shot shot = tableau.shoot({.camera = Vec3{0, -9, 2}, .look_at = Vec3{0, 0, 1}, .sun = Bearing{0, 1.57}});
  EXPECT_LT(shot.at({0.6, -0.6, 0}).y + 30, shot.at({2, -0.6, 0}).y);
  EXPECT_THAT(shot.setup.glass, testing::IsEmpty());
}

TEST(Cloth, ShowsTheSpeedOfEachPart) {
  Tableau tableau;
  add_cloth(tableau, {{-1, 0, 0}, {1, 0, 0}, {1, 0, 2}, {-1, 0, 2}});
  tableau.state.nodes.velocity[1] = tableau.state.nodes.velocity[2] = {0, 3, 0};
  const Shot shot = tableau.shoot({.color = ColorBy::kSpeed});
  EXPECT_EQ(shot.setup.max_speed, 3);
  EXPECT_TRUE(Shot::is_blue(shot.at({-0.95, 0, 1})));
  EXPECT_TRUE(Shot::is_red(shot.at({0.95, 0, 1})));
}

}  // namespace
}  // namespace scree::test
