#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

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

  // From the merged model's ids to the scene's own, and back.
  [[nodiscard]] std::uint32_t own_id(std::uint32_t id) const {
    return bodies.holds(id) ? id - bodies.first : id - emitted.first + bodies.count;
  }
  [[nodiscard]] std::uint32_t merged_id(std::uint32_t own) const {
    return own < bodies.count ? bodies.first + own : emitted.first + (own - bodies.count);
  }
  [[nodiscard]] bool has_own_id(std::uint32_t own) const { return own < bodies.count + emitted.count; }
};

inline std::uint32_t world_with_id(const std::vector<ModelWorld>& worlds, std::uint32_t id) {
  const auto run = id < worlds.front().emitted.first ? &ModelWorld::bodies : &ModelWorld::emitted;
  const auto found =
      std::ranges::partition_point(worlds, [&](const ModelWorld& one) { return (one.*run).end() <= id; });
  return static_cast<std::uint32_t>(found - worlds.begin());
}

}  // namespace scree
