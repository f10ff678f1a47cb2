#pragma once

#include <functional>
#include <vector>

#include "host/apps/batch/job.h"
#include "host/apps/batch/table.h"

namespace scree::batch {

// Takes the rows of the runs that have ended, and Tally::under_way of the rest. Returns whether to go on.
using PackListener = std::function<bool(std::vector<Row> rows, double under_way)>;

// Steps runs together, each to its own last step, and writes their dumps. What fails one run is that run's row.
// Throws for what would fail the next run too: a dump that cannot be written, or a device that no longer works.
void run_pack(const Job& job, std::vector<LoadedRun> runs, const WorldOptions& options, const PackListener& listener);

// Makes and steps an empty world. Throws as World does.
WorldInfo try_back_end(const WorldOptions& options);

}  // namespace scree::batch
