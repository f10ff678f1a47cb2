#pragma once

#include "host/scene/robot/description.h"

namespace scree::robot {

// Where a frame is, and how its origin moves.
struct Stage {
  Transform pose;
  glm::dvec3 velocity{};
  glm::dvec3 spin{};

  [[nodiscard]] glm::dvec3 velocity_at(const glm::dvec3& point) const {
    return velocity + glm::cross(spin, point - pose.position);
  }
};

// For each link, its frame before its first freedom and after each.
using Posture = std::vector<std::vector<Stage>>;

Posture posture_of(const Description& robot, const Transform& base, const RobotKeyframe& state);

// Of each link and all that hang on it, in world space.
std::vector<Mass> borne_masses(const Description& robot, const Posture& posture);

// Where a hinge's or a slider's number is.
struct Coordinate {
  std::size_t link;
  std::size_t freedom;
  std::size_t position;
};

// What a file's state means in a scene.
class States {
 public:
  // Fails if two joints share a name.
  States(const Description& robot, const Transform& base);

  // The pose that the file gives.
  [[nodiscard]] const RobotKeyframe& reference() const { return reference_; }
  [[nodiscard]] RobotKeyframe keyframe(std::size_t index) const;
  [[nodiscard]] RobotKeyframe start(const RobotFile& options) const;
  [[nodiscard]] const Coordinate& coordinate(const Where& user, const std::string& name) const;

 private:
  const Description& robot_;
  Transform base_;
  RobotKeyframe reference_;
  std::map<std::string, Coordinate> coordinates_;
};

}  // namespace scree::robot
