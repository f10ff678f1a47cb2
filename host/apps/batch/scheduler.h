#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "host/apps/batch/folder.h"
#include "host/apps/batch/journal.h"
#include "host/apps/batch/messages.h"
#include "host/apps/common/clock.h"
#include "host/apps/common/pacing.h"

namespace scree::batch {

// Hands out the runs that are left, and keeps what comes back. It is on the first rank, for any thread there.
class Scheduler {
 public:
  // Throws as BatchFolder does.
  explicit Scheduler(const Job& job);

  Reply answer(int rank, const Report& report);
  // The first cause is kept.
  void stop(const std::string& cause);
  [[nodiscard]] Tally tally() const;

  // Brings the disk up to date, if it is behind and that is cheap enough or the batch is stopping.
  void save_if_due();
  // Throws RunError if the disk cannot be brought up to date.
  Ending close();

 private:
  struct Hand {
    std::uint32_t unconfirmed = 0;  // runs that it has just been given
    double under_way = 0;
  };

  void keep(const std::vector<Row>& rows);
  void save();

  const Job& job_;
  std::vector<Row> rows_;
  BatchFolder folder_;
  Journal journal_;

  mutable std::mutex mutex_;
  std::deque<std::uint32_t> waiting_;
  std::map<std::pair<int, std::uint32_t>, Hand> hands_;  // by rank and worker
  std::uint32_t unconfirmed_ = 0;
  Tally tally_;
  std::string stopped_by_;
  bool is_saved_ = true;
  cli::Clock::time_point opened_ = cli::Clock::now();
  cli::CheckpointTimer timer_{std::nullopt};
};

}  // namespace scree::batch
