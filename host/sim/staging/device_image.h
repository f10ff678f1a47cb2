#pragma once

#include "host/sim/staging/body_image.h"
#include "host/sim/staging/fit.h"
#include "host/sim/staging/force_image.h"
#include "host/sim/staging/shape_image.h"
#include "kernels/core/state/world.h"

namespace scree {

// A world before its first step, as the arrays that kernels work on. No emitter has any bodies waiting yet.
struct DeviceImage {
  Fit fit;
  kernels::Layout layout;
  kernels::StepParams params{};
  std::vector<kernels::WorldTerms> terms;
  ShapeImage shapes;
  BodyImage bodies;          // at least one row
  kernels::Index count = 0;  // of those in use
  ForceImage forces;
  std::vector<kernels::Surface> surfaces;
  std::vector<kernels::Index> planes;
  std::vector<kernels::EmitterGate> emitters;
  std::vector<kernels::SinkGate> sinks;
  std::vector<kernels::SinkNode> sink_tree;
};

DeviceImage make_device_image(const Model& model, BodyPacker& packer);

inline DeviceImage make_device_image(const Model& model) {
  BodyPacker packer(model);
  return make_device_image(model, packer);
}

// The number of the first step that ends at or after this time. Steps count from 1.
std::uint64_t step_ending_at(double time, double dt);

}  // namespace scree
