#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "host/apps/common/frame_schedule.h"
#include "scree/world.h"

// Runs a sweep, in one process or on the ranks of an MPI job. docs/batch.md describes it.
namespace scree::batch {

struct Options {
  std::filesystem::path sweep;
  std::filesystem::path out;
  std::vector<std::string> overrides;
  std::optional<std::uint64_t> steps;
  WorldOptions world;
  cli::FrameOptions frames;
  bool dumps = false;
  bool overwrite = false;
  bool no_mpi = false;
};

struct Tally {
  std::uint32_t runs = 0;
  std::uint32_t done = 0;  // failed ones too
  std::uint32_t failed = 0;
  double under_way = 0;  // the sum, over the runs in hand, of the share of their steps that is done
};

struct Start {
  std::filesystem::path scene;
  Tally tally;
  std::vector<WorldInfo> ranks;  // what each one runs on
  std::string warning;
};

struct Ending {
  Tally tally;
  std::filesystem::path table;
  std::string first_failure;  // with its run's number
  std::string stopped_by;     // why there are runs left, if there are
};

struct Observer {
  std::function<const char*()> stop_signal;  // its name, or null. Any thread may call it.
  std::function<void(const Start&)> started;
  std::function<void(const Tally&)> progressed;
};

// Only the first rank has an ending, calls `started` and `progressed`, and throws for what goes wrong on any rank.
// After an InputError, nothing has been touched.
std::optional<Ending> run_batch(const Options& options, const Observer& observer);

}  // namespace scree::batch
