#pragma once

#include <glm/glm.hpp>

#include "host/model/vectors.h"
#include "scree/render.h"

namespace scree::test {

inline constexpr std::uint32_t kRed = 0;
inline constexpr std::uint32_t kBlue = 1;
inline constexpr std::uint32_t kPlain = 2;

// A picture, and a pinhole camera of the test's own that says where things must be in it.
struct Shot {
  Picture picture;
  RenderSetup setup{};
  double field_of_view = 0;
  glm::dvec3 up{};

  [[nodiscard]] glm::dvec2 place_of(const glm::dvec3& point) const {
    const glm::dvec3 forward = normalize(model::to_glm(setup.look_at) - model::to_glm(setup.camera));
    const glm::dvec3 right = normalize(cross(forward, up));
    const glm::dvec3 to_point = point - model::to_glm(setup.camera);
    const double scale = 0.5 * picture.height / std::tan(0.5 * field_of_view) / dot(to_point, forward);
    return 0.5 * glm::dvec2(picture.width, picture.height) +
           scale * glm::dvec2(dot(to_point, right), dot(to_point, cross(forward, right)));
  }

  [[nodiscard]] glm::ivec3 pixel(std::size_t x, std::size_t y) const {
    const std::size_t at = 3 * (y * picture.width + x);
    return {picture.rgb.at(at), picture.rgb.at(at + 1), picture.rgb.at(at + 2)};
  }

  [[nodiscard]] glm::ivec3 at(const glm::dvec3& point) const {
    const glm::dvec2 place = place_of(point);
    return pixel(static_cast<std::size_t>(place.x), static_cast<std::size_t>(place.y));
  }

  [[nodiscard]] std::size_t index_of(const glm::dvec3& point) const {
    const glm::uvec2 place(place_of(point));
    return place.y * picture.width + place.x;
  }

  // These three go by the picture's passes and matrices alone.
  [[nodiscard]] glm::dvec3 to_world(const glm::dvec3& from_camera) const {
    glm::dmat4 to_camera;
    for (int i = 0; i < 16; ++i) to_camera[i % 4][i / 4] = picture.world_to_camera.at(i / 4).at(i % 4);
    return inverse(to_camera) * glm::dvec4(from_camera, 1);
  }

  [[nodiscard]] glm::dvec3 point(std::size_t i) const {
    const auto& k = picture.intrinsics;
    const glm::dvec2 place(i % picture.width, i / picture.width);
    return to_world(glm::dvec3((place.x - k[0][2]) / k[0][0], (place.y - k[1][2]) / k[1][1], 1) *
                    double{picture.depth.at(i)});
  }

  [[nodiscard]] glm::dvec3 normal(std::size_t i) const {
    const auto& [x, y, z] = picture.normal.at(i);
    return {x, y, z};
  }

  static bool is_red(glm::ivec3 color) { return color.x > color.y + 30 && color.x > color.z + 30; }
  static bool is_blue(glm::ivec3 color) { return color.z > color.x + 50 && color.z > color.y + 30; }

  [[nodiscard]] double red_share() const {
    double red = 0;
    for (std::size_t i = 0; i < picture.rgb.size() / 3; ++i) red += is_red(pixel(i, 0)) ? 1 : 0;
    return red / picture.width / picture.height;
  }
};

// One frame of a run, set up by hand.
struct Tableau {
  Manifest manifest{.frame_rate = 60,
                    .gravity = {0, 0, -9.81},
                    .materials = {{.color = Color{0.9, 0.1, 0.1}}, {.color = Color{0.1, 0.1, 0.9}}, {}}};
  State state;

  std::uint32_t add(const Shape& shape, glm::vec3 position, BodyType type = BodyType::kDynamic,
                    std::uint32_t material = kRed) {
    const auto id = static_cast<std::uint32_t>(state.size());
    manifest.bodies.push_back({id, 1, {.type = type, .material = material}});
    state.id.push_back(id);
    state.shape.push_back(static_cast<std::uint32_t>(manifest.shapes.size()));
    manifest.shapes.push_back(shape);
    state.position.push_back({position.x, position.y, position.z});
    state.orientation.push_back({0, 0, 0, 1});
    state.velocity.emplace_back();
    state.angular_velocity.emplace_back();
    state.scale.push_back(1);
    return id;
  }

  std::uint32_t add_scenery(const Shape& shape, glm::vec3 position = glm::vec3(0)) {
    return add(shape, position, BodyType::kStatic, kPlain);
  }

  // 6 by 6 by 3 red balls that fill 3 by 3 by 1.5 m, standing on `foot`.
  void add_pile(glm::vec3 foot = glm::vec3(0)) {
    for (int i = 0; i < 108; ++i) {
      add(Shape::sphere(0.25), foot + 0.5F * (glm::vec3(i % 6, i / 6 % 6, i / 36) + glm::vec3(-2.5F, -2.5F, 0.5F)));
    }
  }

  // A block at rest, from its low corner.
  void add_liquid(glm::vec3 corner, glm::ivec3 counts, float spacing, const Color& color = {0.6, 0.8, 0.9}) {
    LiquidState& liquid = state.liquid;
    for (int i = 0; i < counts.x * counts.y * counts.z; ++i) {
      const glm::ivec3 site(i % counts.x, i / counts.x % counts.y, i / counts.x / counts.y);
      const glm::vec3 position = corner + spacing * (glm::vec3(site) + 0.5F);
      liquid.id.push_back(static_cast<std::uint32_t>(liquid.size()));
      liquid.source.push_back(static_cast<std::uint32_t>(manifest.liquids.size()));
      liquid.position.push_back({position.x, position.y, position.z});
    }
    liquid.velocity.resize(liquid.size());
    liquid.pressure.resize(liquid.size());
    manifest.liquids.push_back({.material = kPlain, .spacing = spacing, .color = color});
  }

  [[nodiscard]] Shot shoot(RenderOptions options = {}) const {
    if (options.width == RenderOptions{}.width) {
      options.width = 160;
      options.height = 120;
    }
    if (options.threads == 0) options.threads = 1;
    Renderer renderer(manifest, state, options);
    return {renderer.draw(state), renderer.setup(), options.field_of_view, -model::to_glm(manifest.gravity)};
  }
};

}  // namespace scree::test
