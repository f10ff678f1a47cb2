#include "host/apps/cli/bench_scenes.h"

#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "scree/scene_file.h"

namespace scree::cli {
namespace {

constexpr int kSide = 8;
constexpr int kLayers = 16;
constexpr const char* kFloor = R"({"type": "static", "shape": {"type": "plane"}})";

// The items, as the inside of a JSON array.
template <class Item>
std::string list_of(int count, const Item& item) {
  std::string text;
  for (int i = 0; i < count; ++i) text.append(i > 0 ? ", " : "").append(item(i));
  return text;
}

std::string scene_text(const std::string& bodies, const std::string& fills) {
  return fmt::format(R"({{"settings": {{"steps": 240, "sleep": false}}, "bodies": [{}], "fills": [{}]}})", bodies,
                     fills);
}

std::string pile(const std::string& ground, const std::string& shapes, double spacing, double lift) {
  const double half = kSide * spacing / 2;
  const auto wall = [half](int side) {
    const int sign = side % 2 == 0 ? 1 : -1;
    const int x = side < 2 ? sign : 0;
    const int y = sign - x;
    return fmt::format(
        R"({{"type": "static", "shape": {{"type": "plane", "normal": [{}, {}, 0]}}, "position": [{}, {}, 0]}})", x, y,
        -x * half, -y * half);
  };
  return scene_text(ground + ", " + list_of(4, wall),
                    fmt::format(R"({{"type": "grid", "shapes": [{0}], "count": [{1}, {1}, {2}], "spacing": {3},
                                    "position": [{4}, {4}, {5}], "jitter": 0.04, "random_rotation": true}})",
                                shapes, kSide, kLayers, spacing, spacing / 2 - half, spacing / 2 + lift));
}

// 16 points on a spiral over an ellipsoid. Three decimals keep the C library's last bits out of the state hash.
std::string rock(int kind) {
  const auto corner = [kind](int i) {
    const double z = (i - 7.5) / 8;
    const double ring = std::sqrt(1 - z * z);
    const double angle = i * (std::numbers::phi + 0.05 * kind);
    return fmt::format("[{:.3f}, {:.3f}, {:.3f}]", 0.75 * ring * std::cos(angle), 0.65 * ring * std::sin(angle),
                       0.55 * z);
  };
  return fmt::format(R"({{"type": "hull", "points": [{}]}})", list_of(16, corner));
}

std::string wavy_ground() {
  constexpr int kMiddle = 5;
  const auto line = [](int j) {
    const auto height = [j](int i) {
      return fmt::format("{:.3f}", 0.5 + 0.5 * std::sin(2.0 * (i - kMiddle) / 3) * std::cos(2.0 * (j - kMiddle) / 4));
    };
    return fmt::format("[{}]", list_of(2 * kMiddle + 1, height));
  };
  return fmt::format(R"({{"type": "static", "shape": {{"type": "heightfield", "spacing": 2, "heights": [{}]}}}})",
                     list_of(2 * kMiddle + 1, line));
}

// Each fill is one course of all five pyramids.
std::string pyramids() {
  constexpr int kBase = 20;
  const auto course = [](int level) {
    return fmt::format(R"({{"type": "grid", "shape": {{"type": "box", "half_extents": [0.5, 0.5, 0.5]}},
                           "count": [{}, 5, 1], "spacing": [1.05, 4, 0], "position": [{}, 0, {}]}})",
                       kBase - level, 1.05 * level / 2, level + 0.5);
  };
  return scene_text(kFloor, list_of(kBase, course));
}

Vec3 to_vector(const std::array<float, 3>& v) { return {v[0], v[1], v[2]}; }

}  // namespace

std::vector<Scene> built_in_scenes(const std::vector<std::string>& overrides) {
  const auto parse = [&overrides](const std::string& name, const std::string& text) {
    return parse_scene(text, "built-in " + name, overrides);
  };
  return {parse("spheres", pile(kFloor, R"({"type": "sphere", "radius": 0.5})", 1.2, 0)),
          parse("boxes", pile(kFloor, R"({"type": "box", "half_extents": [0.5, 0.4, 0.35]})", 1.65, 0)),
          parse("rocks", pile(wavy_ground(), list_of(8, rock), 1.65, 1)), parse("pyramids", pyramids())};
}

Scene scene_from_state(const Scene& scene, const State& state) {
  Scene resumed = scene;
  resumed.bodies.clear();
  resumed.fills.clear();
  resumed.bodies.reserve(state.size());
  auto fill = scene.fills.begin();
  std::uint64_t first_of_fill = scene.bodies.size();
  for (std::size_t i = 0; i < state.size(); ++i) {
    const std::uint32_t id = state.id[i];
    const bool is_listed = id < scene.bodies.size();
    while (!is_listed && id >= first_of_fill + fill->size()) first_of_fill += (fill++)->size();
    Body& body = resumed.bodies.emplace_back(is_listed ? scene.bodies[id] : fill->body);
    const auto [x, y, z, w] = state.orientation[i];
    body.shape = state.shape[i];
    body.scale = state.scale[i];
    body.position = to_vector(state.position[i]);
    body.orientation = {x, y, z, w};
    body.velocity = to_vector(state.velocity[i]);
    body.angular_velocity = to_vector(state.angular_velocity[i]);
  }
  return resumed;
}

}  // namespace scree::cli
