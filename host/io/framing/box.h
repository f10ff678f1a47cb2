#pragma once

#include <array>
#include <glm/glm.hpp>
#include <limits>

namespace scree::framing {

// Aligned with the axes, and empty at first.
struct Box {
  glm::dvec3 low{std::numeric_limits<double>::infinity()};
  glm::dvec3 high{-std::numeric_limits<double>::infinity()};

  static Box around(const glm::dvec3& centre, const glm::dvec3& half) { return {centre - half, centre + half}; }

  [[nodiscard]] bool empty() const { return glm::any(glm::greaterThan(low, high)); }
  [[nodiscard]] glm::dvec3 centre() const { return (low + high) / 2.0; }
  [[nodiscard]] glm::dvec3 half() const { return (high - low) / 2.0; }
  [[nodiscard]] double longest_side() const { return 2 * glm::max(half().x, glm::max(half().y, half().z)); }
  [[nodiscard]] double diagonal() const { return empty() ? 0 : glm::length(high - low); }
  [[nodiscard]] bool holds(const Box& other) const {
    return glm::all(glm::lessThanEqual(low, other.low)) && glm::all(glm::lessThanEqual(other.high, high));
  }
  [[nodiscard]] Box with(const Box& other) const {
    return other.empty() ? *this : Box{glm::min(low, other.low), glm::max(high, other.high)};
  }
  [[nodiscard]] Box grown(double margin) const { return {low - margin, high + margin}; }
  [[nodiscard]] Box within(const Box& other) const { return {glm::max(low, other.low), glm::min(high, other.high)}; }

  [[nodiscard]] std::array<glm::dvec3, 8> corners() const {
    std::array<glm::dvec3, 8> all{};
    for (unsigned i = 0; i < all.size(); ++i) all[i] = glm::mix(low, high, glm::bvec3(i & 1U, i & 2U, i & 4U));
    return all;
  }

  void add(const Box& other) { *this = with(other); }
  void add(const glm::dvec3& point) { add(Box{point, point}); }
};

}  // namespace scree::framing
