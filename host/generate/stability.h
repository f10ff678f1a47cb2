#pragma once

#include "host/model/model.h"

// How short a substep must be for springs, drag and penalty contacts.
namespace scree::model {

// A bound on the modes x'' = -stiffness·x - damping·x' of a system.
struct Mode {
  double stiffness = 0;  // 1/s²
  double damping = 0;    // 1/s

  // s: the longest step at which semi-implicit Euler and velocity Verlet are stable. It may be infinite.
  [[nodiscard]] double stable_step() const;
};

Mode fastest_spring_mode(const Model& model);

// The model's substeps, raised as far as its stiffness asks. Throws InputError if the scene gives too few, or if it
// would take too many.
std::uint32_t stable_substeps(const Scene& scene, const Model& model);

}  // namespace scree::model
