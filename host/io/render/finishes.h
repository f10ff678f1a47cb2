#pragma once

#include <map>

#include "host/io/render/texture.h"
#include "scree/dump.h"

namespace scree::render {

// An appearance in linear light, with its images decoded.
struct Finish {
  glm::vec4 color;  // and the opacity
  glm::vec3 emission;
  float metallic;
  float roughness;
  const Texture* color_map;
  const Texture* normal_map;
  const Texture* metallic_roughness_map;
  const Texture* emission_map;

  [[nodiscard]] bool is_sheer() const { return color.w < 1 || (color_map != nullptr && color_map->has_holes()); }
};

// Those of a run's appearances.
class Finishes {
 public:
  // It has none, so bodies keep their own colours.
  Finishes() = default;
  // Throws InputError for an image that cannot be decoded.
  explicit Finishes(const Manifest& manifest);
  Finishes(const Finishes&) = delete;
  Finishes& operator=(const Finishes&) = delete;

  [[nodiscard]] const Finish* find(std::optional<std::uint32_t> appearance) const {
    return appearance && *appearance < finishes_.size() ? &finishes_[*appearance] : nullptr;
  }

 private:
  std::map<std::pair<std::uint32_t, bool>, Texture> textures_;  // by image, and by whether it is a colour
  std::vector<Finish> finishes_;
};

}  // namespace scree::render
