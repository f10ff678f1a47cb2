#pragma once

#include "host/scene/robot/posture.h"

namespace scree::robot {

// The inertia in joint space, as Lᵀ·D·L by Featherstone's method for trees.
class JointInertia {
 public:
  JointInertia(const Description& robot, const Posture& posture);

  // What an effort on this sum of coordinates meets while the other joints are free: 1 / (J·M⁻¹·Jᵀ).
  [[nodiscard]] double of(const std::vector<std::pair<Coordinate, double>>& terms) const;

 private:
  struct Axis {
    glm::dvec3 spin;
    glm::dvec3 velocity;        // at the world's origin
    std::size_t parent;         // axis 0 stands for the world
    std::vector<double> row{};  // against itself, its parent, and so on
  };

  void add(const glm::dvec3& spin, const glm::dvec3& velocity, std::size_t& last, const Mass& borne, double armature);

  std::vector<Axis> axes_{1};
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> last_axes_;  // by link and freedom
};

}  // namespace scree::robot
