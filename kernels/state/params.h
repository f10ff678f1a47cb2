#pragma once

#include "kernels/math/vector.h"

namespace scree::kernels {

// What is fixed over a step. Kernels read it from device memory, so a recorded step sees changes.
struct StepParams {
  Vec3 gravity;            // m/s²
  float dt;                // s
  float substep;           // s
  float substep_rate;      // 1/s
  float recovery_rate;     // 1/s, of overlap
  float softness;          // a contact's give, as a share of its response
  float fall;              // m: how far gravity moves a resting body in a step
  float bounce_threshold;  // m/s
  float finest_cell;       // m: bounds up to this size share the grid's first level
  float sleep_speed;       // m/s; if negative, each body has its own
  Index max_pairs;
  Index continuous;  // 0 or 1
  Index filtered;    // 1 if groups and masks keep some bodies apart
};

// Parameters of the launches themselves. When one changes, the step is recorded again.
struct Layout {
  Index bodies = 0;
  Index planes = 0;
  Index substeps = 1;
  Index hash_bits = 4;  // at least 4
  Index id_bits = 1;
  bool any_restitution = false;
  bool any_surface_effects = false;
  bool any_parts = false;  // compounds or meshes
  bool sleep = false;
  bool continuous = true;
};

}  // namespace scree::kernels
