#pragma once

#include <array>
#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>
#include <limits>

#include "scree/state.h"

namespace scree::exports {

using Float3 = std::array<float, 3>;
using Float4 = std::array<float, 4>;

inline glm::dvec3 widened(const Float3& v) { return {v[0], v[1], v[2]}; }
inline Float3 narrowed(const glm::dvec3& v) {
  return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}
inline Float4 xyzw(const glm::dquat& q) {
  return {static_cast<float>(q.x), static_cast<float>(q.y), static_cast<float>(q.z), static_cast<float>(q.w)};
}
inline Float4 wxyz(const Float4& q) { return {q[3], q[0], q[1], q[2]}; }

struct Pose {
  glm::dvec3 position{0};
  glm::dquat orientation{1, 0, 0, 0};
  double scale = 1;

  [[nodiscard]] glm::dvec3 to_world(const glm::dvec3& p) const { return position + orientation * (scale * p); }
  [[nodiscard]] glm::dvec3 to_local(const glm::dvec3& p) const {
    return glm::conjugate(orientation) * (p - position) / scale;
  }
  friend bool operator==(const Pose&, const Pose&) = default;
};

inline Pose pose_of(const State& state, std::size_t row) {
  const Float4& q = state.orientation[row];
  return {widened(state.position[row]), glm::normalize(glm::dquat(q[3], q[0], q[1], q[2])), state.scale[row]};
}

// Aligned with the axes, and empty at first.
struct Box {
  glm::dvec3 low{std::numeric_limits<double>::infinity()};
  glm::dvec3 high{-std::numeric_limits<double>::infinity()};

  static Box around(const glm::dvec3& centre, const glm::dvec3& half) { return {centre - half, centre + half}; }

  [[nodiscard]] bool empty() const { return glm::any(glm::greaterThan(low, high)); }
  [[nodiscard]] glm::dvec3 centre() const { return (low + high) / 2.0; }
  [[nodiscard]] glm::dvec3 half() const { return (high - low) / 2.0; }
  [[nodiscard]] double longest_side() const { return 2 * glm::max(half().x, glm::max(half().y, half().z)); }
  [[nodiscard]] Box grown(double margin) const { return {low - margin, high + margin}; }
  [[nodiscard]] Box within(const Box& other) const { return {glm::max(low, other.low), glm::min(high, other.high)}; }

  [[nodiscard]] std::array<glm::dvec3, 8> corners() const {
    std::array<glm::dvec3, 8> all{};
    for (unsigned i = 0; i < all.size(); ++i) all[i] = glm::mix(low, high, glm::bvec3(i & 1U, i & 2U, i & 4U));
    return all;
  }
  [[nodiscard]] Box placed(const Pose& pose) const {
    const glm::dmat3 turn = glm::mat3_cast(pose.orientation);
    const glm::dmat3 reach(glm::abs(turn[0]), glm::abs(turn[1]), glm::abs(turn[2]));
    return around(pose.to_world(centre()), reach * half() * pose.scale);
  }

  void add(const Box& other) {
    if (!other.empty()) *this = {glm::min(low, other.low), glm::max(high, other.high)};
  }
  void add(const glm::dvec3& point) { add(Box{point, point}); }
};

}  // namespace scree::exports
