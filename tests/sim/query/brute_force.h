#pragma once

#include <glm/glm.hpp>
#include <limits>
#include <vector>

#include "kernels/collide/query/ray.h"
#include "scree/scene.h"

namespace scree::test {

struct TrueHit {
  double distance = std::numeric_limits<double>::infinity();
  glm::dvec3 normal{0};
  std::uint32_t body = kernels::kNoIndex;
  std::uint32_t part = 0;  // of a compound
};

// Tests every piece of surface of every listed body, in double precision and by the textbook's formulas. It shares no
// code with the kernels, and takes boxes and hulls as triangles.
class BruteForce {
 public:
  explicit BruteForce(Scene scene);

  [[nodiscard]] TrueHit cast(const kernels::Ray& ray) const;

 private:
  using Corners = std::array<glm::dvec3, 3>;

  [[nodiscard]] TrueHit cast_at(std::uint32_t index, const Vec3& position, const Quat& orientation, double scale,
                                glm::dvec3 origin, glm::dvec3 direction) const;

  Scene scene_;
  std::vector<std::vector<Corners>> triangles_;  // by shape
};

}  // namespace scree::test
