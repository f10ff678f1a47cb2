#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "host/apps/batch/sweep.h"
#include "scree/world.h"

// results.csv. Nothing in it may depend on timing, packing or ranks.
namespace scree::batch {

// The values are letters of the journal.
enum class RunOutcome : char {
  kUnfinished = 'u',
  kFinished = 'd',
  kFailed = 'f',
  kFailedHere = 'm',  // for want of memory, say, so that the next start tries it again
};

struct Row {
  std::uint32_t run = 0;
  RunOutcome outcome = RunOutcome::kUnfinished;
  std::string text{};  // on one line: the figures of a finished run as CSV, or else the cause

  [[nodiscard]] bool has_failed() const { return outcome == RunOutcome::kFailed || outcome == RunOutcome::kFailedHere; }
};

Row finished_row(std::uint32_t run, const State& state, const Summary& summary, const Flows& flows);
Row failed_row(std::uint32_t run, std::string_view cause, RunOutcome outcome = RunOutcome::kFailed);

bool is_table(const std::filesystem::path& file);

// `rows` has one for each run. Whenever the process dies, the file is the old one or the new one.
void write_table(const std::filesystem::path& file, const SweepFile& sweep, const std::vector<Row>& rows);

}  // namespace scree::batch
