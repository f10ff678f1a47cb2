#pragma once

#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>
#include <optional>
#include <vector>

#include "scree/joints.h"

namespace scree {

// What a joint needs to know of a body when it is made. By default it is the world.
struct JoinedBody {
  glm::dvec3 centre{};
  glm::dquat orientation{1, 0, 0, 0};
  bool dynamic = false;
};

// Where a joint is fixed, along its body's axes and from its centre of mass.
struct JointSide {
  Vec3 anchor{};
  Quat frame{};  // its z is the axis. The two sides' frames agreed when the joint was made.
  bool dynamic = false;
};

struct ModelJoint {
  std::uint32_t id = 0;
  Joint given;
  JointSide a;
  JointSide b;
  double first_length = 0;  // between its anchors

  [[nodiscard]] double length() const { return given.settings.length.value_or(first_length); }
  // Else it is a distance joint that leaves its length to a motor or to limits, or of another type.
  [[nodiscard]] bool is_rod() const {
    return given.type == JointType::kDistance && !given.settings.motor && !given.settings.limits;
  }
};

// A world's joints, by rising id.
struct JointTable {
  std::vector<ModelJoint> joints;
  std::uint32_t next_id = 0;
};

// Of a valid joint.
ModelJoint make_joint(std::uint32_t id, const Joint& joint, const JoinedBody& a, const JoinedBody& b);

// A spring is a servo without a limit. Nothing if the joint is not driven.
std::optional<Motor> drive_of(const ModelJoint& joint);

}  // namespace scree
