#include "host/io/export/camera.h"

#include <algorithm>

namespace scree::exports {

glm::dquat upright(const glm::dvec3& up, const glm::dvec3& axis) { return glm::normalize(glm::dquat(up, axis)); }

Camera camera_for(const Box& view, const glm::dvec3& up) {
  constexpr double kMargin = 1.05;
  const glm::dvec3 back = upright({0, 0, 1}, up) * glm::normalize(glm::dvec3(0.45, -0.8, 0.45));
  const glm::dquat orientation = glm::quatLookAtRH(-back, up);
  const glm::dvec2 slope = glm::dvec2(Camera::kFilmWidth, Camera::kFilmHeight) / (2 * Camera::kFocalLength * kMargin);
  double distance = 0;
  for (const glm::dvec3& corner : view.corners()) {
    const glm::dvec3 seen = glm::conjugate(orientation) * (corner - view.centre());
    distance = std::max({distance, seen.z + std::abs(seen.x) / slope.x, seen.z + std::abs(seen.y) / slope.y});
  }
  return {.pose = {view.centre() + distance * back, orientation},
          .target = view.centre(),
          .near = distance / 1000,
          .far = distance * 100};
}

}  // namespace scree::exports
