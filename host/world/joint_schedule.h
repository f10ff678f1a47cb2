#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace scree {

// The order in which joints are solved. It follows from the table alone, so it is the same on every device.
struct JointSchedule {
  std::vector<std::uint32_t> order;        // places in the table
  std::vector<std::uint32_t> batch_start;  // in that order, and one past the last
  std::vector<std::uint32_t> colours;      // the batches of each
};

// For each joint, the two members that it moves, with 0 for one that it does not.
JointSchedule schedule_joints(const std::vector<std::array<std::uint32_t, 2>>& moved, std::size_t members);

}  // namespace scree
