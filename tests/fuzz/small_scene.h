#pragma once

#include "scree/scene.h"

namespace scree::fuzz {

// A valid scene may ask for any amount of work, and the fuzzers do not wait for that.
inline bool is_small(const Scene& scene) {
  constexpr std::uint64_t kMostPlaced = 200;
  constexpr double kMostEmittedInAStep = 20;
  std::uint64_t placed = scene.bodies.size();
  for (const Fill& fill : scene.fills) placed += fill.size();
  double emitted = 0;
  for (const Emitter& emitter : scene.emitters) emitted += emitter.rate * scene.settings.dt;
  return placed <= kMostPlaced && emitted <= kMostEmittedInAStep;
}

}  // namespace scree::fuzz
