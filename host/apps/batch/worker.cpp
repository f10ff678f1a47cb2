#include "host/apps/batch/worker.h"

#include <algorithm>
#include <chrono>
#include <exception>
#include <thread>
#include <utility>

#include "host/apps/batch/pack.h"
#include "host/apps/common/clock.h"

namespace scree::batch {
namespace {

constexpr std::size_t kMegabyte = 1'000'000;
// Enough to hide the cost of a launch. More would only fall out of the caches, and be lost in a kill.
constexpr std::size_t kCpuPackBytes = 8 * kMegabyte;
constexpr std::size_t kCudaPackBytes = 1000 * kMegabyte;
constexpr std::size_t kLargeRunBytes = 32 * kMegabyte;  // it keeps a team of threads busy
constexpr std::uint32_t kMaxPackRuns = 16'384;
constexpr std::uint32_t kMaxOpenDumps = 256;  // each has a thread and two open files
// So that workers end together though runs differ. A card takes as long over a small pack as over a full one.
constexpr std::uint32_t kCpuPacksAWorker = 4;

constexpr double kReportSeconds = 0.1;
constexpr std::chrono::milliseconds kAskAgainAfter{10};

std::uint32_t share_of(std::uint32_t runs, std::uint32_t takers) { return std::max(1U, (runs + takers - 1) / takers); }

}  // namespace

class Crew::Worker {
 public:
  Worker(Crew& crew, std::uint32_t index) : crew_(crew), index_(index) {}

  void work() {
    while (!stopped_) {
      const Reply reply = send({.wanted = crew_.pack_runs_});
      if (reply.stop || reply.left == 0) return;
      reply.runs.empty() ? std::this_thread::sleep_for(kAskAgainAfter) : carry_out(reply.runs);
    }
  }

 private:
  Reply send(Report report) {
    report.worker = index_;
    Reply reply = crew_.exchange_(std::move(report));
    stopped_ = stopped_ || reply.stop;
    sent_at_ = cli::Clock::now();
    return reply;
  }

  void carry_out(const std::vector<std::uint32_t>& runs) {
    Report report;
    std::vector<LoadedRun> pack = fill_pack(runs, report);
    send(std::move(report));
    if (pack.empty()) return;

    WorldOptions options = crew_.whole_device_;
    std::unique_lock turn(crew_.large_run_, std::defer_lock);
    if (pack.front().bytes > kLargeRunBytes) {
      turn.lock();
    } else {
      options.threads /= crew_.workers_;
    }
    run_pack(crew_.job_, std::move(pack), options, [this](std::vector<Row> rows, double under_way) {
      const bool is_due = !rows.empty() || cli::seconds_since(sent_at_) >= kReportSeconds;
      if (is_due) send({.rows = std::move(rows), .under_way = under_way});
      return !stopped_;
    });
  }

  // The report gets the runs that do not load, and those that do not fit.
  std::vector<LoadedRun> fill_pack(const std::vector<std::uint32_t>& runs, Report& report) const {
    std::vector<LoadedRun> pack;
    std::size_t bytes = 0;
    auto next = runs.begin();
    for (; next != runs.end() && bytes < crew_.pack_bytes_; ++next) {
      try {
        LoadedRun run = crew_.job_.load(*next);
        bytes += run.bytes;
        if (bytes > crew_.pack_bytes_ && !pack.empty()) break;
        pack.push_back(std::move(run));
      } catch (const InputError& error) {
        report.rows.push_back(failed_row(*next, crew_.job_.cause(error)));
      }
    }
    report.returned.assign(next, runs.end());
    return pack;
  }

  Crew& crew_;
  std::uint32_t index_;
  bool stopped_ = false;
  cli::Clock::time_point sent_at_;
};

Crew::Crew(const Job& job, const WorldInfo& device, std::uint32_t runs, int ranks, Exchange exchange)
    : job_(job), exchange_(std::move(exchange)), whole_device_{.backend = device.backend, .threads = device.threads} {
  const bool is_card = device.backend == Backend::kCuda;
  const std::uint32_t own_runs = share_of(runs, static_cast<std::uint32_t>(ranks));
  if (!is_card && job.typical_bytes() <= kLargeRunBytes) workers_ = std::min(device.threads, own_runs);
  pack_bytes_ = is_card ? kCudaPackBytes : kCpuPackBytes;
  pack_runs_ = std::min(kMaxPackRuns, share_of(own_runs, is_card ? 1 : workers_ * kCpuPacksAWorker));
  if (job.options().dumps) pack_runs_ = std::min(pack_runs_, share_of(kMaxOpenDumps, workers_));
  if (device.backend == Backend::kReference) pack_runs_ = 1;
}

void Crew::work() {
  const auto guarded = [this](std::uint32_t index, const auto& action) {
    try {
      action();
    } catch (const std::bad_alloc&) {
      exchange_({.worker = index, .failure = "out of memory"});
    } catch (const std::exception& error) {
      exchange_({.worker = index, .failure = error.what()});
    }
  };
  std::vector<std::jthread> others;
  guarded(0, [&] {
    for (std::uint32_t index = 1; index < workers_; ++index) {
      others.emplace_back([&, index] { guarded(index, [&] { Worker(*this, index).work(); }); });
    }
    Worker(*this, 0).work();
  });
}

}  // namespace scree::batch
