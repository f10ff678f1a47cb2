#include <gmock/gmock.h>
#include <png.h>

#include <random>

#include "host/geometry/visual.h"
#include "scree/error.h"
#include "scree/scene_file.h"
#include "tests/io/render/tableau.h"

namespace scree::test {
namespace {

using Texel = std::array<std::uint8_t, 4>;

std::string png_of(std::uint32_t width, const std::vector<Texel>& texels) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = width;
  image.height = static_cast<std::uint32_t>(texels.size()) / width;
  image.format = PNG_FORMAT_RGBA;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  EXPECT_NE(png_image_write_to_memory(&image, bytes.data(), &size, 0, texels.data(), 0, nullptr), 0);
  return bytes.substr(0, size);
}

// 2 m across, facing -y, with the top of an image at +z. Its collider is a speck.
Shape poster(std::optional<std::uint32_t> appearance = 0, double repeats = 1) {
  Shape shape = Shape::sphere(0.01);
  shape.visual = {{.vertices = {{-1, 0, 1}, {-1, 0, -1}, {1, 0, -1}, {1, 0, 1}},
                   .uvs = {{0, 0}, {0, repeats}, {repeats, repeats}, {repeats, 0}},
                   .triangles = {{0, 1, 2}, {0, 2, 3}},
                   .appearance = appearance}};
  return shape;
}

Tableau gallery(const Appearance& appearance, const std::string& image = "", double repeats = 1) {
  Tableau tableau;
  tableau.manifest.appearances = {appearance};
  tableau.manifest.images = {image};
  tableau.add(poster(0, repeats), glm::vec3(0));
  return tableau;
}

RenderOptions head_on(Bearing sun = {-1.2, 0.6}) {
  return {.camera = Vec3{0, -10, 0}, .look_at = Vec3{}, .sun = sun, .passes = true};
}

// As a metal with no colour mirrors nearly nothing, it shows its emission alone.
const Appearance kLamp{.color = {0, 0, 0}, .metallic = 1, .roughness = 1, .emission = {1, 1, 1}, .emission_map = 0};

TEST(Visual, IsFramedAndDrawnInPlaceOfItsShape) {
  Tableau tableau;
  tableau.add(poster(std::nullopt), {5, 0, 0});
  Shape unseen = Shape::box({30, 30, 30});
  unseen.visual.emplace_back();
  tableau.add(unseen, {0, 0, 0}, BodyType::kDynamic, kBlue);
  const Shot shot = tableau.shoot({.view = Bearing{glm::radians(-90.0), 0}});
  EXPECT_NEAR(shot.red_share(), 0.88 * 0.88 * 0.75, 0.02);

  tableau.add(Shape::compound({{0, {0, 0, 1}}}), {0, 0, 0});
  const Shot parts = tableau.shoot(head_on());
  EXPECT_TRUE(Shot::is_red(parts.at({0.8, 0, 1.8})));
  EXPECT_FALSE(Shot::is_red(parts.at({0.8, 0, -0.2})));
}

TEST(Visual, LaysATextureTheRightWayUpOnATurnedAndScaledBody) {
  const Texel red{230, 0, 0, 255};
  const Texel blue{0, 0, 230, 255};
  const Texel green{0, 230, 0, 255};
  Tableau tableau = gallery({.color_map = 0}, png_of(2, {red, blue, green, green}));
  const Shot shot = tableau.shoot(head_on());
  EXPECT_TRUE(Shot::is_red(shot.at({-0.5, 0, 0.5})) && Shot::is_blue(shot.at({0.5, 0, 0.5})));
  EXPECT_GT(shot.at({0.5, 0, -0.5}).y, 200);

  tableau.state.scale[0] = 2;
  tableau.state.orientation[0] = {0, std::sqrt(0.5F), 0, std::sqrt(0.5F)};  // z to x
  const Shot turned = tableau.shoot(head_on());
  EXPECT_TRUE(Shot::is_red(turned.at({1, 0, 1})) && Shot::is_blue(turned.at({1, 0, -1})));

  RenderOptions by_speed = head_on();
  by_speed.color = ColorBy::kSpeed;
  EXPECT_TRUE(Shot::is_blue(tableau.shoot(by_speed).at({1, 0, 1})));
}

TEST(Visual, KeepsSrgbColorsAndFiltersInLinearLight) {
  const glm::ivec3 plain = gallery(kLamp, png_of(1, {{200, 100, 30, 255}})).shoot(head_on()).at({0, 0, 0});
  EXPECT_EQ(plain, glm::ivec3(200, 100, 30));
  const Shot painted = gallery({.color = {0.8, 0.4, 0.2}}).shoot(head_on());
  EXPECT_EQ(gallery({.color_map = 0}, png_of(1, {{204, 102, 51, 255}})).shoot(head_on()).at({0, 0, 0}),
            painted.at({0, 0, 0}));

  // Half of white's light is 188, and no pixel may pick out one square.
  const Texel black{0, 0, 0, 255};
  const Texel white{255, 255, 255, 255};
  RenderOptions options = head_on();
  options.samples = 1;
  const Shot checks = gallery(kLamp, png_of(2, {black, white, white, black}), 173).shoot(options);
  for (int i = -9; i <= 9; ++i) EXPECT_NEAR(checks.at({0.1 * i, 0, 0.07 * i}).y, 188, 1) << i;
}

TEST(Visual, LetsSightAndSunThroughHolesAndVeils) {
  const Texel leaf{255, 0, 0, 255};
  const Texel hole{0, 255, 0, 0};
  Tableau tableau = gallery({.color_map = 0}, png_of(8, {leaf, leaf, leaf, leaf, hole, hole, hole, hole}));
  const std::uint32_t wall = tableau.add(Shape::box({6, 0.5, 3}), {0, 2.5, 0}, BodyType::kDynamic, kBlue);
  const RenderOptions options = head_on({glm::radians(-135.0), 0});  // The shadow falls 2 m to the right.
  const Shot cut = tableau.shoot(options);
  EXPECT_TRUE(Shot::is_red(cut.at({-0.5, 0, 0})) && Shot::is_blue(cut.at({0.5, 0, 0})));
  EXPECT_EQ(cut.picture.id[cut.index_of({-0.5, 0, 0})], 0);
  EXPECT_EQ(cut.picture.id[cut.index_of({0.5, 0, 0})], wall);
  const int lit = cut.at({-2.5, 2, 0}).z;
  EXPECT_NEAR(cut.at({2.5, 2, 0}).z, lit, 8);
  const int shaded = cut.at({1.5, 2, 0}).z;
  EXPECT_LT(shaded, lit - 35);

  tableau.manifest.appearances = {{.color = {1, 0, 0}, .opacity = 0.4}};
  const Shot veiled = tableau.shoot(options);
  EXPECT_GT(std::min(veiled.at({0, 0, 0}).x, veiled.at({0, 0, 0}).z), 140);
  EXPECT_THAT(veiled.at({1.5, 2, 0}).z, testing::AllOf(testing::Gt(shaded + 10), testing::Lt(lit - 10)));
}

TEST(Visual, ShadesByItsNormalMapAndItsGloss) {
  const auto green = [](const Appearance& appearance, const Texel& texel, Bearing sun) {
    return gallery(appearance, png_of(1, {texel})).shoot(head_on(sun)).at({0, 0, 0}).y;
  };
  const Appearance bumpy{.color = {0.5, 0.5, 0.5}, .roughness = 1, .normal_map = 0};
  const Bearing from_the_right{-0.6, 0};
  const Bearing from_above{glm::radians(-90.0), 1};
  EXPECT_GT(green(bumpy, {200, 128, 232, 255}, from_the_right), green(bumpy, {55, 128, 232, 255}, from_the_right) + 30);
  EXPECT_GT(green(bumpy, {128, 200, 232, 255}, from_above), green(bumpy, {128, 55, 232, 255}, from_above) + 30);

  const Appearance metal{.color = {0.5, 0.5, 0.5}, .metallic = 1, .roughness = 1, .metallic_roughness_map = 0};
  const Texel polished{0, 40, 255, 255};
  const Texel dull{0, 255, 0, 255};
  const Bearing from_behind{glm::radians(-90.0), 0};
  EXPECT_GT(green(metal, polished, from_behind), green(metal, dull, from_behind) + 50);
  EXPECT_LT(green(metal, polished, from_above), green(metal, dull, from_above) - 10);
}

TEST(Visual, LooksRoundByItsNormals) {
  Shape ball = Shape::box({0.1, 0.1, 0.1});
  ball.visual = {model::tessellate(Shape::sphere(2), 16)};
  Tableau tableau;
  tableau.add(ball, glm::vec3(0));
  const Shot shot = tableau.shoot(head_on());
  int seen = 0;
  for (std::size_t i = 0; i < shot.picture.id.size(); ++i) {
    if (shot.picture.id[i] != 0) continue;
    ++seen;
    ASSERT_LT(distance(shot.normal(i), normalize(shot.point(i))), 1e-4) << i;
  }
  EXPECT_GT(seen, 5000);
}

TEST(Visual, DeformsWithTheTimeOfEachFrame) {
  for (const bool has_visual : {false, true}) {
    VisualMesh mesh = poster(std::nullopt).visual[0];
    mesh.normals.assign(4, {0, -1, 0});
    Shape flag = Shape::mesh(mesh.vertices, mesh.triangles);
    // To the plane y = x - 3, far outside its bounds at rest.
    flag.deformation = {.rate = 0.5, .poses = {mesh.vertices, {{2, -1, 1}, {2, -1, -1}, {4, 1, -1}, {4, 1, 1}}}};
    if (has_visual) flag.visual = {mesh};
    Tableau tableau;
    tableau.add(flag, glm::vec3(0), BodyType::kKinematic);
    tableau.state.time = 1;
    const Shot half = tableau.shoot(head_on());
    const std::size_t i = half.index_of({2, 0.25, 0});
    EXPECT_NEAR(half.point(i).y, 0.5 * (half.point(i).x - 1.5), 1e-4);
    EXPECT_LT(distance(half.normal(i), normalize(glm::dvec3(0.5, -1, 0))), 1e-5);
    EXPECT_EQ(half.picture.id[half.index_of({0, 0, 0})], Picture::kSky);
    tableau.state.time = 2;
    EXPECT_NEAR(tableau.shoot().setup.look_at.x, 3, 0.3);
  }
}

// Each piece is shifted by up to `shift` along each axis.
Tableau wall_in_pieces(std::uint32_t count, float shift) {
  Scene scene{.materials = {{.color = Color{0.1, 0.1, 0.9}}}};
  add_fracture(scene, {.shape = scene.add(Shape::box({1.5, 0.1, 1})), .count = count, .inner_material = 0});
  Tableau tableau;
  tableau.manifest.appearances = scene.appearances;
  std::mt19937 random(1);
  const auto draw = [&] { return shift * (static_cast<float>(random() % 2001) / 1000 - 1); };
  const auto near = [&](double at) { return static_cast<float>(at) + draw(); };
  for (const Body& body : scene.bodies)
    tableau.add(scene.shapes[body.shape], {near(body.position.x), near(body.position.y), near(body.position.z)});
  return tableau;
}

TEST(Visual, AFracturedWallLooksWholeUntilItBreaks) {
  // All of the picture is the wall's face, and a pixel is 7 mm of it.
  const RenderOptions options{
      .width = 240, .height = 180, .camera = Vec3{1, -4, 1}, .look_at = Vec3{}, .field_of_view = 0.3, .passes = true};
  const Shot whole = wall_in_pieces(1, 0).shoot(options);
  for (const float shift : {0.0F, 1e-4F}) {
    const Shot cut = wall_in_pieces(150, shift).shoot(options);
    for (std::size_t i = 0; i < cut.picture.rgb.size(); ++i) {
      ASSERT_NEAR(cut.picture.rgb[i], whole.picture.rgb[i], 1) << shift << " at " << i;
      ASSERT_NEAR(cut.point(i / 3).y, -0.1, shift + 1e-5);
    }
  }
  const Shot broken = wall_in_pieces(150, 0.05F).shoot(options);
  int inner = 0;
  for (std::size_t i = 0; i < broken.picture.id.size(); ++i) inner += Shot::is_blue(broken.pixel(i, 0)) ? 1 : 0;
  EXPECT_GT(inner, 1000);
}

TEST(Visual, RefusesAnImageThatIsDamagedOrTooLarge) {
  const auto expect_refused = [](const std::string& image, const std::string& cause) {
    const Tableau tableau = gallery({.name = "paint", .color_map = 0}, image);
    EXPECT_THAT(
        [&] { return tableau.shoot(); },
        testing::ThrowsMessage<InputError>(testing::HasSubstr("image 0, of the appearance \"paint\": " + cause)));
    EXPECT_EQ(tableau.shoot({.color = ColorBy::kId}).picture.width, 160);
  };
  const std::string whole = png_of(4, std::vector<Texel>(16));
  expect_refused(whole.substr(0, whole.size() - 20), "it is not a whole PNG or JPEG");
  expect_refused("GIF89a", "it is not a whole PNG or JPEG");
  expect_refused(png_of(9000, std::vector<Texel>(9000)), "it is 9000x1, and the limit is 8192");
}

}  // namespace
}  // namespace scree::test
