#include "host/apps/batch/scheduler.h"

#include <fmt/core.h>

#include <algorithm>

namespace scree::batch {

Scheduler::Scheduler(const Job& job)
    : job_(job), rows_(job.sweep().runs), folder_(job, rows_), journal_(folder_.journal(), folder_.journal_bytes()) {
  tally_.runs = job.sweep().runs;
  for (std::uint32_t run = 0; run < tally_.runs; ++run) {
    if (rows_[run].outcome == RunOutcome::kUnfinished) waiting_.push_back(run);
    if (rows_[run].has_failed()) ++tally_.failed;
  }
  tally_.done = tally_.runs - static_cast<std::uint32_t>(waiting_.size());
  // Runs that can share launches then come together, whatever the order of the sweep's keys.
  std::ranges::stable_sort(waiting_, {}, [&](std::uint32_t run) { return job.kind(run); });
}

Reply Scheduler::answer(int rank, const Report& report) {
  const std::scoped_lock lock(mutex_);
  if (stopped_by_.empty() && !report.failure.empty()) {
    stopped_by_ = rank == 0 ? report.failure : fmt::format("rank {}: {}", rank, report.failure);
  }
  keep(report.rows);
  waiting_.insert(waiting_.begin(), report.returned.begin(), report.returned.end());

  Reply reply{.stop = !stopped_by_.empty()};
  while (!reply.stop && reply.runs.size() < report.wanted && !waiting_.empty()) {
    if (!reply.runs.empty() && job_.kind(waiting_.front()) != job_.kind(reply.runs.front())) break;
    reply.runs.push_back(waiting_.front());
    waiting_.pop_front();
  }
  const Hand hand{static_cast<std::uint32_t>(reply.runs.size()), report.under_way};
  const Hand before = std::exchange(hands_[{rank, report.worker}], hand);
  unconfirmed_ = unconfirmed_ - before.unconfirmed + hand.unconfirmed;
  tally_.under_way += hand.under_way - before.under_way;
  reply.left = static_cast<std::uint32_t>(waiting_.size()) + unconfirmed_;
  return reply;
}

void Scheduler::keep(const std::vector<Row>& rows) {
  if (rows.empty()) return;
  try {
    folder_.require();
    journal_.append(rows);
  } catch (const RunError& error) {
    if (stopped_by_.empty()) stopped_by_ = error.what();
    return;
  }
  for (const Row& row : rows) {
    rows_.at(row.run) = row;
    ++tally_.done;
    if (row.has_failed()) ++tally_.failed;
  }
  is_saved_ = false;
}

void Scheduler::stop(const std::string& cause) {
  const std::scoped_lock lock(mutex_);
  if (stopped_by_.empty()) stopped_by_ = cause;
}

Tally Scheduler::tally() const {
  const std::scoped_lock lock(mutex_);
  return tally_;
}

void Scheduler::save() {
  is_saved_ = true;
  journal_.sync();
  folder_.require();
  write_table(folder_.table(), job_.sweep(), rows_);
}

// A launcher that ends a job may kill it a second after it asks, so a stop does not wait for the other ranks.
void Scheduler::save_if_due() {
  const std::scoped_lock lock(mutex_);
  const double began = cli::seconds_since(opened_);
  if (is_saved_ || (stopped_by_.empty() && !timer_.is_due(began))) return;
  try {
    save();
  } catch (const RunError& error) {
    if (stopped_by_.empty()) stopped_by_ = error.what();
  }
  timer_.written(began, cli::seconds_since(opened_));
}

Ending Scheduler::close() {
  const std::scoped_lock lock(mutex_);
  const bool is_whole = tally_.done == tally_.runs;
  Ending ending{tally_, folder_.table(), {}, is_whole ? "" : stopped_by_};
  try {
    save();
  } catch (const RunError&) {
    if (is_whole) throw;
    ending.table.clear();  // what stopped the batch is the news
  }
  if (const auto row = std::ranges::find_if(rows_, &Row::has_failed); row != rows_.end()) {
    ending.first_failure = fmt::format("run {}: {}", row->run, row->text);
  }
  return ending;
}

}  // namespace scree::batch
