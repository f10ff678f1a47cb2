#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <random>

#include "scree/state.h"

namespace scree::file_testing {

// Floats of every magnitude, denormals included, seeded by the step.
inline State random_state(std::uint64_t step, std::uint32_t bodies) {
  std::mt19937 random(step);
  const auto fill = [&random](auto& values) {
    for (float& value : values) {
      do value = std::bit_cast<float>(static_cast<std::uint32_t>(random()));
      while (!std::isfinite(value));
    }
  };
  State state;
  state.step = step;
  state.time = static_cast<double>(step) / 60;
  for (std::uint32_t body = 0; body < bodies; ++body) {
    state.id.push_back(2 * body);
    state.shape.push_back(body % 3);
    fill(state.position.emplace_back());
    fill(state.orientation.emplace_back());
    fill(state.velocity.emplace_back());
    fill(state.angular_velocity.emplace_back());
  }
  return state;
}

}  // namespace scree::file_testing
