#pragma once

#include "host/io/export/space.h"

namespace scree::exports {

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
