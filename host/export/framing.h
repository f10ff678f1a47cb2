#pragma once

#include <vector>

#include "host/export/space.h"

// Where to look, and from where.
namespace scree::exports {

// Leaves out the few bodies that have left the rest far behind, as those that fall off a table do.
Box bounds_without_strays(const std::vector<Box>& bodies);

// The action, with as much of the scenery as is near it. Either may be empty, and the result never is.
Box view_of(const Box& action, const Box& scenery);

// The least turn that takes `up` to `axis`.
glm::dquat upright(const glm::dvec3& up, const glm::dvec3& axis);

// It looks along its -z, with +y up, as cameras do in USD, Blender and glTF.
struct Camera {
  static constexpr double kFocalLength = 50;  // mm
  static constexpr double kFilmWidth = 36;
  static constexpr double kFilmHeight = 20.25;

  Pose pose{};
  glm::dvec3 target{};
  double near = 0;
  double far = 0;

  static double vertical_angle() { return 2 * std::atan(kFilmHeight / 2 / kFocalLength); }
};

// From above and to one side, as close as shows the whole view.
Camera camera_for(const Box& view, const glm::dvec3& up);

}  // namespace scree::exports
