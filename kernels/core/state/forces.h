#pragma once

#include "kernels/core/shapes/shape.h"

namespace scree::kernels {

struct PointAttractor {
  Vec3 position;
  float strength;           // m³/s²
  float softening_squared;  // m²
};

// A spring, as one of its ends sees it.
struct alignas(16) SpringLink {
  static constexpr Index kAnchor = 1U << 31U;

  Index other;  // a node, or kAnchor plus an index into the anchors
  float stiffness;
  float damping;
  float rest_length;
};

// A material under a penalty model. A pair's stiffness is one over the sum of its compliances; under Hertz's, that
// times √(radius·overlap).
struct alignas(16) Elasticity {
  float normal_compliance;
  float shear_compliance;
  float dashpot;        // N·s/m, or negative if none was given
  float damping_ratio;  // that gives its restitution
};

// The forces besides gravity and impulses. Nodes number the ids from the lowest with a spring to the highest. Unlike
// slots they never change, so neither does the order of any sum over them.
template <template <class> class Array>
struct ForceArrays {
  Array<PointAttractor> attractors;
  Array<Index> body_of_node;  // kNoIndex once it has been dropped
  Array<Index> first_link;    // for each node, and one past the last
  Array<SpringLink> links;    // each node's in the order of the scene's springs
  Array<Float4> anchors;
  Array<Elasticity> elasticity;  // by material; empty under impulses
};

// Calls visit() with the same array of each set.
template <class Visit, class... Sets>
void each_force_array(Visit visit, Sets&... sets) {
  visit(sets.attractors...);
  visit(sets.body_of_node...);
  visit(sets.first_link...);
  visit(sets.links...);
  visit(sets.anchors...);
  visit(sets.elasticity...);
}

using Forces = ForceArrays<ConstSpan>;

}  // namespace scree::kernels
