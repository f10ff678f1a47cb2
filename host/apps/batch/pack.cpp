#include "host/apps/batch/pack.h"

#include <algorithm>
#include <limits>
#include <new>
#include <optional>
#include <span>
#include <stdexcept>
#include <utility>

#include "host/apps/batch/folder.h"
#include "host/apps/common/clock.h"
#include "host/apps/common/pacing.h"
#include "scree/frames.h"
#include "scree/worlds.h"

namespace scree::batch {
namespace {

// The reference has no Worlds, so this gives one World their calls.
class LoneWorld {
 public:
  LoneWorld(const Scene& scene, const WorldOptions& options) : world_(scene, options) {}

  void step(std::uint64_t count) {
    try {
      world_.step(count);
    } catch (const RunError& error) {
      failure_ = WorldFailure{.cause = error.what()};
    }
  }
  static void stop(std::span<const std::uint32_t> /*worlds*/) {}
  [[nodiscard]] std::optional<WorldFailure> failure(std::uint32_t /*world*/) const { return failure_; }
  [[nodiscard]] WorldInfo info(std::uint32_t /*world*/) const { return world_.info(); }
  [[nodiscard]] State state(std::uint32_t /*world*/) const { return world_.state(); }
  [[nodiscard]] Summary summary(std::uint32_t /*world*/) const { return world_.summary(); }
  [[nodiscard]] Flows flows(std::uint32_t /*world*/) const { return world_.flows(); }

 private:
  World world_;
  std::optional<WorldFailure> failure_;
};

// A dump's failure is no fault of its run, so it must not be caught as one.
template <class Action>
void on_disk(Action action) {
  try {
    action();
  } catch (const Error& error) {
    throw std::runtime_error(error.what());
  }
}

struct Member {
  LoadedRun run;
  std::optional<Recorder> recorder{};
  std::optional<std::uint64_t> recorded_step{};
  bool has_ended = false;

  void record(const State& state) {
    if (!recorder || std::exchange(recorded_step, state.step) == state.step) return;
    on_disk([&] { recorder->record(state); });
  }
};

class Pack {
 public:
  Pack(const Job& job, const WorldOptions& options, const PackListener& listener)
      : job_(job), options_(options), listener_(listener) {}

  // A pack that outgrows memory goes on as two halves, until the run that cannot fit is alone.
  void run(std::vector<Member*> all) {
    std::vector<std::vector<Member*>> groups{std::move(all)};
    while (!groups.empty() && listener_(std::exchange(rows_, {}), 0)) {
      std::vector<Member*> group = std::move(groups.back());
      groups.pop_back();
      const std::optional<std::string> trouble = attempt(group);
      if (!trouble) continue;
      std::erase_if(group, [](const Member* member) { return member->has_ended; });
      for (Member* member : group) member->recorder.reset();
      try_back_end(options_);
      if (group.size() == 1) end(*group[0], failed_row(group[0]->run.number, *trouble, RunOutcome::kFailedHere));
      if (group.size() <= 1) continue;
      const auto middle = group.begin() + std::ssize(group) / 2;
      groups.emplace_back(middle, group.end());
      groups.emplace_back(group.begin(), middle);
    }
    listener_(std::exchange(rows_, {}), 0);
  }

 private:
  std::optional<std::string> attempt(const std::vector<Member*>& group) {
    try {
      options_.backend == Backend::kReference ? step_each(group) : step_together(group);
      return std::nullopt;
    } catch (const Error& error) {
      return job_.cause(error);
    } catch (const std::bad_alloc&) {
      return "out of memory; use fewer bodies, or a machine with more";
    }
  }

  // Some faults of a scene show only when its world is made.
  template <class Make>
  bool admit(Member& member, Make make) {
    try {
      make();
      return true;
    } catch (const InputError& error) {
      end(member, failed_row(member.run.number, job_.cause(error)));
      return false;
    }
  }

  void step_each(const std::vector<Member*>& group) {
    for (Member* member : group) {
      std::optional<LoneWorld> world;
      admit(*member, [&] { world.emplace(member->run.scene, options_); });
      if (world) step_to_ends(*world, {member});
    }
  }

  void step_together(const std::vector<Member*>& group) {
    WorldList list(options_);
    std::vector<Member*> members;
    for (Member* member : group) {
      if (admit(*member, [&] { list.add(member->run.scene); })) members.push_back(member);
    }
    if (members.empty()) return;
    Worlds worlds(std::move(list));
    step_to_ends(worlds, members);
  }

  template <class Simulation>
  void step_to_ends(Simulation& worlds, const std::vector<Member*>& members) {
    for (std::uint32_t world = 0; job_.options().dumps && world < members.size(); ++world) {
      open_dump(*members[world], worlds.info(world));
    }
    cli::Pacer pacer;
    for (std::uint64_t step = 0;;) {
      std::vector<std::uint32_t> ended;
      std::uint64_t pause_at = std::numeric_limits<std::uint64_t>::max();
      double under_way = 0;
      for (std::uint32_t world = 0; world < members.size(); ++world) {
        Member& member = *members[world];
        if (member.has_ended) continue;
        observe(worlds, world, member, step);
        if (member.has_ended) {
          ended.push_back(world);
          continue;
        }
        const std::uint64_t last_step = member.run.scene.settings.steps;
        pause_at = std::min(pause_at, member.recorder ? member.run.frames.next_after(step) : last_step);
        under_way += static_cast<double>(step) / static_cast<double>(last_step);
      }
      if (pause_at == std::numeric_limits<std::uint64_t>::max()) return;
      if (!listener_(std::exchange(rows_, {}), under_way)) return;
      if (!ended.empty()) worlds.stop(ended);
      const std::uint64_t count = std::min(pacer.run_length(), pause_at - step);
      const cli::Clock::time_point before = cli::Clock::now();
      worlds.step(count);
      pacer.measured(count, cli::seconds_since(before));
      step += count;
    }
  }

  template <class Simulation>
  void observe(const Simulation& worlds, std::uint32_t world, Member& member, std::uint64_t step) {
    const std::optional<WorldFailure> failure = worlds.failure(world);
    if (!failure && step < member.run.scene.settings.steps) {
      if (member.recorder && member.run.frames.is_regular(step)) member.record(worlds.state(world));
      return;
    }
    const State state = worlds.state(world);
    member.record(state);
    const std::uint32_t run = member.run.number;
    end(member, failure ? failed_row(run, job_.cause(RunError(failure->cause)))
                        : finished_row(run, state, worlds.summary(world), worlds.flows(world)));
  }

  void open_dump(Member& member, const WorldInfo& info) const {
    const RecorderOptions options{.dump = dump_folder(job_.options().out, member.run.number),
                                  .frame_rate = member.run.frames.frame_rate(),
                                  .overwrite = true,
                                  .of_batch = true};
    member.recorded_step.reset();
    on_disk([&] { member.recorder.emplace(member.run.scene, info, options); });
  }

  // A row vouches for its dump, so that comes first.
  void end(Member& member, Row row) {
    if (member.recorder) on_disk([&] { member.recorder->flush(); });
    member.recorder.reset();
    rows_.push_back(std::move(row));
    member.has_ended = true;
  }

  const Job& job_;
  const WorldOptions& options_;
  const PackListener& listener_;
  std::vector<Row> rows_;
};

}  // namespace

void run_pack(const Job& job, std::vector<LoadedRun> runs, const WorldOptions& options, const PackListener& listener) {
  std::vector<Member> members;
  std::vector<Member*> all;
  members.reserve(runs.size());
  all.reserve(runs.size());
  for (LoadedRun& run : runs) all.push_back(&members.emplace_back(Member{std::move(run)}));
  Pack(job, options, listener).run(std::move(all));
}

WorldInfo try_back_end(const WorldOptions& options) {
  World world(Scene{}, options);
  world.step();
  return world.info();
}

}  // namespace scree::batch
