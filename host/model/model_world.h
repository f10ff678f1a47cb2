#pragma once

#include <cstdint>

namespace scree {

// Consecutive ids, or places in a list.
struct IdRun {
  std::uint32_t first = 0;
  std::uint32_t count = 0;

  [[nodiscard]] std::uint32_t end() const { return first + count; }
  [[nodiscard]] bool holds(std::uint32_t id) const { return id - first < count; }
};

// One scene's share of a merged model. The ids of all the scenes' bodies come first, and then those of their emitters,
// so each world's keep their order.
struct ModelWorld {
  IdRun bodies{};
  IdRun emitted{};
  IdRun emitters{};
  IdRun sinks{};
  IdRun attractors{};
  IdRun joints{};
  IdRun sensors{};
  IdRun blasts{};
  double pile_width = 0;  // these two as its Fit has them
  double least_radius = 0;
  std::uint32_t max_pairs = 0;
};

}  // namespace scree
