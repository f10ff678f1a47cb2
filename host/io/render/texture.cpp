#include "host/io/render/texture.h"

#include <fmt/core.h>
#include <stb/stb_image.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <glm/gtc/color_space.hpp>
#include <memory>

#include "host/geometry/visual.h"
#include "scree/error.h"

namespace scree::render {
namespace {

constexpr int kLongestImageSide = 8192;

const stbi_uc* data_of(std::string_view bytes) { return reinterpret_cast<const stbi_uc*>(bytes.data()); }

[[noreturn]] void refuse_image() { throw InputError("it is not a whole PNG or JPEG; save it again"); }

glm::vec4 without_alpha(const glm::vec4& weighted) {
  return weighted.w > 0 ? glm::vec4(glm::vec3(weighted) / weighted.w, weighted.w) : weighted;
}

}  // namespace

std::uint64_t Texture::pixels_in(std::string_view bytes) {
  glm::ivec2 size(0);
  if (model::image_format(bytes).empty() || bytes.size() > INT_MAX ||
      stbi_info_from_memory(data_of(bytes), static_cast<int>(bytes.size()), &size.x, &size.y, nullptr) == 0)
    refuse_image();
  if (std::max(size.x, size.y) > kLongestImageSide) {
    throw InputError(
        fmt::format("it is {}x{}, and the limit is {} a side; scale it down", size.x, size.y, kLongestImageSide));
  }
  return static_cast<std::uint64_t>(size.x) * size.y;
}

Texture::Texture(std::string_view bytes, bool is_color) : is_color_(is_color), decoded_(256) {
  for (std::size_t i = 0; i < decoded_.size(); ++i) {
    const float share = static_cast<float>(i) / 255;
    decoded_[i] = is_color ? glm::convertSRGBToLinear(glm::vec3(share)).x : share;
  }
  Level& full = levels_.emplace_back();
  full.texels.resize(pixels_in(bytes));
  const std::unique_ptr<stbi_uc, void (*)(void*)> read(
      stbi_load_from_memory(data_of(bytes), static_cast<int>(bytes.size()), &full.size.x, &full.size.y, nullptr, 4),
      stbi_image_free);
  if (!read || static_cast<std::size_t>(full.size.x) * full.size.y != full.texels.size()) refuse_image();
  const stbi_uc* next = read.get();
  for (glm::u8vec4& own : full.texels) {
    own = {next[0], next[1], next[2], is_color ? next[3] : 255};
    has_holes_ = has_holes_ || own.w < 255;
    next += 4;
  }
  while (levels_.back().texels.size() > 1) levels_.push_back(halved(levels_.back()));
}

glm::vec4 Texture::at(glm::vec2 uv, float width) const {
  const float texels = width * std::sqrt(static_cast<float>(levels_[0].texels.size()));
  const float place = texels > 1 ? std::min(std::log2(texels), static_cast<float>(levels_.size() - 1)) : 0;
  const auto finer = static_cast<std::size_t>(place);
  const float share = place - static_cast<float>(finer);
  const glm::vec4 mean = bilinear(levels_[finer], glm::fract(uv));
  return without_alpha(share > 0 ? glm::mix(mean, bilinear(levels_[finer + 1], glm::fract(uv)), share) : mean);
}

glm::vec4 Texture::texel(const Level& level, int x, int y) const {
  const auto wrapped = [](int i, int size) { return i < 0 ? size - 1 : (i < size ? i : 0); };
  const glm::u8vec4 own = level.texels[wrapped(y, level.size.y) * level.size.x + wrapped(x, level.size.x)];
  return glm::vec4(decoded_[own.x], decoded_[own.y], decoded_[own.z], 1) * (static_cast<float>(own.w) / 255);
}

glm::vec4 Texture::bilinear(const Level& level, glm::vec2 uv) const {
  const glm::vec2 place = uv * glm::vec2(level.size) - 0.5F;
  const glm::ivec2 low(glm::floor(place));
  const glm::vec2 share = place - glm::vec2(low);
  const auto row = [&](int y) { return glm::mix(texel(level, low.x, y), texel(level, low.x + 1, y), share.x); };
  return glm::mix(row(low.y), row(low.y + 1), share.y);
}

Texture::Level Texture::halved(const Level& level) const {
  Level half{(level.size + 1) / 2, {}};
  half.texels.reserve(static_cast<std::size_t>(half.size.x) * half.size.y);
  for (int y = 0; y < half.size.y; ++y) {
    for (int x = 0; x < half.size.x; ++x) {
      const glm::vec4 mean = without_alpha(bilinear(level, (glm::vec2(x, y) + 0.5F) / glm::vec2(half.size)));
      half.texels.emplace_back(255.0F * (is_color_ ? glm::convertLinearToSRGB(mean) : mean) + 0.5F);
    }
  }
  return half;
}

}  // namespace scree::render
