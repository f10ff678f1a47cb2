#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "host/apps/batch/network.h"
#include "host/apps/batch/placement.h"

namespace scree::batch {

// This process's place in the job that started it.
struct Launch {
  std::unique_ptr<Network> network;  // null for a process that is alone
  std::vector<CoreMask> node;        // by local rank
  std::size_t local_rank = 0;
  std::string warning;  // of cores that mpirun's binding leaves idle
};

// Under a launcher with several ranks, it takes this rank's card and joins them. Throws RunError if it cannot.
Launch join_launch();

}  // namespace scree::batch
