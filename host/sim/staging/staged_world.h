#pragma once

#include "host/sim/staging/fit.h"
#include "host/sim/staging/staged_bodies.h"
#include "host/sim/staging/staged_forces.h"
#include "host/sim/staging/staged_shapes.h"
#include "kernels/core/state/world.h"

namespace scree {

// A world before its first step, as the arrays that kernels work on. No emitter has any bodies waiting yet.
struct StagedWorld {
  Fit fit;
  kernels::Layout layout;
  kernels::StepParams params{};
  std::vector<kernels::WorldParams> world_params;
  StagedShapes shapes;
  StagedBodies bodies;       // at least one row
  kernels::Index count = 0;  // of those in use
  StagedForces forces;
  std::vector<kernels::Surface> surfaces;
  std::vector<kernels::PairFriction> pair_frictions;
  std::vector<kernels::Index> planes;
  std::vector<kernels::EmitterGate> emitters;
  std::vector<kernels::SinkGate> sinks;
  std::vector<kernels::SinkNode> sink_tree;
};

StagedWorld stage_world(const Model& model, BodyPacker& packer);

inline StagedWorld stage_world(const Model& model) {
  BodyPacker packer(model);
  return stage_world(model, packer);
}

// The number of the first step that ends at or after this time. Steps count from 1.
std::uint64_t step_ending_at(double time, double dt);

}  // namespace scree
