#pragma once

#include "host/reference/manifold.h"
#include "host/sim/staging/staged_shapes.h"
#include "kernels/collide/manifold.h"
#include "tests/support/separating_axes.h"

namespace scree::test {

inline const glm::dquat kUpright{1, 0, 0, 0};

// Two shapes, as both the kernels and the oracles see them. The first lies at the origin.
class PairBench {
 public:
  PairBench(const Shape& first, const Shape& second);

  void pose(const glm::dquat& turn_a, const glm::dvec3& offset, const glm::dquat& turn_b);
  // Moves b along their normal until their signed distance is about this.
  void bring_to(double distance);

  // By the method that the pipeline would choose. `hint` stands for the last step's normal.
  [[nodiscard]] kernels::Separation separation(const glm::dvec3& hint = {}) const;
  [[nodiscard]] kernels::Manifold manifold(float reach) const;
  [[nodiscard]] reference::Proximity exact() const { return reference::signed_distance(a, b); }

  PosedShape a;
  PosedShape b;

 private:
  [[nodiscard]] kernels::Collider collider(const kernels::Shapes& shapes, const PosedShape& posed) const;
  [[nodiscard]] kernels::Shapes shapes() const;

  std::vector<ModelShape> models_;
  StagedShapes staged_;
};

}  // namespace scree::test
