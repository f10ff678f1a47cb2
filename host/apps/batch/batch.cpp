#include "host/apps/batch/batch.h"

#include <fmt/core.h>

#include <chrono>
#include <cstdlib>
#include <future>
#include <mutex>
#include <thread>

#include "host/apps/batch/launcher.h"
#include "host/apps/batch/pack.h"
#include "host/apps/batch/peers.h"
#include "host/apps/batch/scheduler.h"
#include "host/apps/batch/worker.h"

namespace scree::batch {
namespace {

// The first rank works too, so it must not spin while it waits for reports.
constexpr std::chrono::milliseconds kNapAmongRanks{1};
constexpr std::chrono::milliseconds kNapAlone{50};

std::string signal_text(const Observer& observer) {
  const char* const name = observer.stop_signal();
  return name != nullptr ? fmt::format("stopped by {}", name) : "";
}

WorldInfo back_end_for(const Job& job) {
  constexpr std::size_t kLeastBytesForACard = 32U << 20U;  // of all runs: see docs/performance.md
  WorldOptions options = job.options().world;
  if (options.backend != Backend::kAuto || job.typical_bytes() * job.sweep().runs >= kLeastBytesForACard)
    return try_back_end(options);
  options.backend = Backend::kCpu;
  try {
    WorldInfo device = try_back_end(options);
    device.fallback_reason = "the batch is too small to gain from a GPU";
    return device;
  } catch (const RunError&) {
    return try_back_end(job.options().world);  // a processor that cannot run this build may still have a card
  }
}

// With the threads that this rank may use, which the reference spends on several runs at once.
WorldInfo choose_device(const Job& job, const Launch& launch) {
  const WorldOptions& options = job.options().world;
  WorldInfo device = back_end_for(job);
  if (options.threads > 0) {
    device.threads = options.threads;
    return device;
  }
  if (device.backend == Backend::kReference) device.threads = try_back_end({.backend = Backend::kCpu}).threads;
  if (launch.network && std::getenv("OMP_NUM_THREADS") == nullptr) {
    device.threads = threads_for(launch.local_rank, launch.node, device.threads);
  }
  return device;
}

// A failure goes in the greeting, so that it is told once, and no rank is left waiting.
Greeting prepare(const Options& options, const Launch& launch, std::optional<Job>& job) {
  try {
    job.emplace(options);
    return {.identity = job->identity(), .device = choose_device(*job, launch)};
  } catch (const InputError& error) {
    return {.failure = error.what(), .is_bad_input = true};
  } catch (const std::exception& error) {
    return {.failure = error.what()};
  }
}

void check_greetings(const std::vector<Greeting>& greetings) {
  for (std::size_t rank = 0; rank < greetings.size(); ++rank) {
    const Greeting& greeting = greetings[rank];
    const std::string who = rank == 0 ? "" : fmt::format("rank {}: ", rank);
    if (greeting.is_bad_input) throw InputError(who + greeting.failure);
    if (!greeting.failure.empty()) throw RunError(who + greeting.failure);
    if (greeting.identity != greetings[0].identity) {
      throw InputError(who + "its sweep, scene, flags or release of scree are not those of rank 0");
    }
  }
}

// Answers the other ranks and tends the scheduler, until they and this rank's own crew are done.
void serve(Peers& peers, Scheduler& scheduler, const std::future<void>& own_crew, const Observer& observer) {
  const auto nap = peers.size() > 1 ? kNapAmongRanks : kNapAlone;
  int working = peers.size() - 1;
  for (bool own_is_done = false; working > 0 || !own_is_done;) {
    if (const std::string signal = signal_text(observer); !signal.empty()) scheduler.stop(signal);
    scheduler.save_if_due();
    observer.progressed(scheduler.tally());
    if (const std::optional<Network::Message> message = peers.poll()) {
      const auto report = decode<Report>(message->bytes);
      if (report.is_last) --working;
      if (!report.is_last) peers.send(message->rank, scheduler.answer(message->rank, report));
    } else if (own_is_done) {
      std::this_thread::sleep_for(nap);
    } else {
      own_is_done = own_crew.wait_for(nap) == std::future_status::ready;
    }
  }
}

Ending lead(const std::optional<Job>& job, const Greeting& own, Peers& peers, Launch& launch,
            const Observer& observer) {
  std::vector<Greeting> greetings(static_cast<std::size_t>(peers.size()), own);
  for (int count = 1; count < peers.size(); ++count) {
    const Network::Message message = peers.wait();
    greetings[static_cast<std::size_t>(message.rank)] = decode<Greeting>(message.bytes);
  }
  const auto tell_all = [&peers](const Reply& reply) {
    for (int rank = 1; rank < peers.size(); ++rank) peers.send(rank, reply);
  };
  std::optional<Scheduler> scheduler;
  try {
    check_greetings(greetings);
    if (const std::string signal = signal_text(observer); !signal.empty()) throw RunError(signal);
    scheduler.emplace(job.value());
  } catch (...) {
    tell_all({.stop = true});
    throw;
  }

  Start start{
      job.value().sweep().scene, scheduler->tally(), {}, own.device.backend == Backend::kCuda ? "" : launch.warning};
  for (const Greeting& greeting : greetings) start.ranks.push_back(greeting.device);
  observer.started(start);
  const std::uint32_t left = start.tally.runs - start.tally.done;
  tell_all({.left = left});
  Crew crew(job.value(), own.device, left, peers.size(),
            [&](const Report& report) { return scheduler->answer(0, report); });
  std::future<void> own_crew;
  try {
    own_crew = std::async(std::launch::async, [&crew] { crew.work(); });
    serve(peers, *scheduler, own_crew, observer);
    own_crew.get();
  } catch (...) {
    scheduler->stop("a failure");
    // Leaving in order would wait for ranks that wait for an answer. A rank that just exits ends the job.
    std::ignore = launch.network.release();
    throw;
  }
  return scheduler->close();
}

void follow(const std::optional<Job>& job, const Greeting& own, Peers& peers, const Observer& observer) {
  peers.send(0, own);
  const auto welcome = decode<Reply>(peers.wait().bytes);
  if (welcome.stop) return;
  std::mutex turn;
  Crew(job.value(), own.device, welcome.left, peers.size(), [&](Report report) {
    if (report.failure.empty()) report.failure = signal_text(observer);
    const std::scoped_lock lock(turn);
    peers.send(0, std::move(report));
    return decode<Reply>(peers.wait().bytes);
  }).work();
  peers.send(0, Report{.is_last = true});
}

}  // namespace

std::optional<Ending> run_batch(const Options& options, const Observer& observer) {
  Launch launch = options.no_mpi ? Launch{} : join_launch();
  std::optional<Job> job;
  const Greeting own = prepare(options, launch, job);
  Peers peers(launch.network.get(), observer);
  if (peers.rank() == 0) return lead(job, own, peers, launch, observer);
  follow(job, own, peers, observer);
  return std::nullopt;
}

}  // namespace scree::batch
