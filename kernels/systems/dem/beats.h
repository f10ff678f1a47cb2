#pragma once

#include "kernels/systems/dem/body_motion.h"
#include "kernels/systems/dem/contact_forces.h"

namespace scree::kernels {

// A step's evaluations of the forces. Velocity Verlet is semi-implicit Euler with half of the first kick moved to the
// end.
struct Beats {
  Index substeps;
  bool verlet;

  [[nodiscard]] SCREE_INLINE Index count() const { return substeps + (verlet ? 1 : 0); }
  SCREE_INLINE Beat operator[](Index i) const {
    if (i == substeps) return {1, 0.5F, 0};
    return verlet && i == 0 ? Beat{0, 0.5F, 1} : Beat{1, 1, 1};
  }
};

template <Index kTile, bool kHertz>
struct BeatsInOneBlock {
  SolverView<kTile> solver;
  Count rows;
  Count bodies;
  Beats beats;

  template <class Block>
  SCREE_DEVICE void operator()(Block block) const {
    for (Index i = 0; i < beats.count(); ++i) {
      block.for_each_lane(rows, PenaltyForces<kTile, kHertz>{solver, beats[i]});
      block.for_each_lane(bodies, OverBodies<KickAndDrift<kTile>>{{solver, beats[i], i + 1 == beats.count()}});
    }
  }
};

}  // namespace scree::kernels
