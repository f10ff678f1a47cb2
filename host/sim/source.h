#pragma once

#include <map>

#include "host/sim/summary.h"

namespace scree {

// What all the worlds of one scene share, by the scene's own ids.
struct Source {
  using Ids = std::map<std::string, std::uint32_t, std::less<>>;

  WorldInfo info;
  EnergyMeter energy;
  std::vector<std::string> body_names;  // of the listed bodies
  std::vector<Joint> joints;
  std::vector<Pose> sensor_poses;
  Ids body_ids;
  Ids joint_ids;
  Ids sensor_ids;

  Source(const Model& model, const WorldInfo& back_end);

  [[nodiscard]] std::string describe(std::uint32_t body) const;
};

}  // namespace scree
