#include "host/export/framing.h"

#include <algorithm>

namespace scree::exports {
namespace {

// The middle half of the bodies' centres along each axis, from a sample.
Box middle_half(const std::vector<Box>& bodies) {
  constexpr std::size_t kSample = 4096;
  const std::size_t stride = bodies.size() / kSample + 1;
  Box middle;
  std::vector<double> places;
  for (int axis = 0; axis < 3; ++axis) {
    places.clear();
    for (std::size_t i = 0; i < bodies.size(); i += stride) places.push_back(bodies[i].centre()[axis]);
    std::ranges::sort(places);
    middle.low[axis] = places[places.size() / 4];
    middle.high[axis] = places[places.size() - 1 - places.size() / 4];
  }
  return middle;
}

}  // namespace

Box bounds_without_strays(const std::vector<Box>& bodies) {
  constexpr double kSpreads = 3;
  constexpr double kOwnSizes = 10;
  Box bounds;
  if (bodies.empty()) return bounds;
  const Box middle = middle_half(bodies);
  for (const Box& body : bodies) {
    const Box reach = middle.grown(kSpreads * middle.longest_side() + kOwnSizes * body.longest_side());
    if (!body.within(reach).empty()) bounds.add(body);
  }
  return bounds;
}

Box view_of(const Box& action, const Box& scenery) {
  if (action.empty()) return scenery.empty() ? Box::around({0, 0, 0}, {1, 1, 1}) : scenery;
  Box view = action;
  view.add(scenery.within(action.grown(action.longest_side() / 2)));
  return view;
}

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
