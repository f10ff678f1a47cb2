#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>

#include "host/apps/batch/job.h"
#include "host/apps/batch/messages.h"

namespace scree::batch {

// Takes a report to the scheduler, wherever that is. Any thread may call it.
using Exchange = std::function<Reply(Report)>;

// The workers of one process. A card has one. On a CPU, small runs go faster on a thread each than on a team of
// threads that must meet after every kernel, so there is a worker for each thread.
class Crew {
 public:
  // `runs` are those that are left for all the ranks.
  Crew(const Job& job, const WorldInfo& device, std::uint32_t runs, int ranks, Exchange exchange);

  // Returns when no runs are left, or the batch stops. What goes wrong is reported to the scheduler.
  void work();

 private:
  class Worker;

  const Job& job_;
  Exchange exchange_;
  WorldOptions whole_device_;
  std::uint32_t workers_ = 1;
  std::uint32_t pack_runs_ = 1;
  std::size_t pack_bytes_ = 0;
  std::mutex large_run_;  // one at a time, to bound memory
};

}  // namespace scree::batch
