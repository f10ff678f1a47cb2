#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <exception>
#include <functional>

#include "host/cli/census.h"
#include "host/cli/commands.h"
#include "host/cli/console.h"
#include "host/cli/pacing.h"
#include "host/cli/run_report.h"
#include "host/cli/setup.h"
#include "host/cli/signals.h"
#include "host/cli/text.h"
#include "scree/error.h"
#include "scree/frames.h"

namespace scree::cli {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

class Run {
 public:
  // The members are made in an order that finds all bad input before an output is touched.
  Run(const Scene& scene, const SimulationOptions& options, const OutputOptions& outputs, Clock::time_point started)
      : outputs_(outputs),
        started_(started),
        last_step_(scene.settings.steps),
        triangles_(take_census(scene).triangles),
        wants_frames_(!outputs.out.empty() || !outputs.csv.empty() || !outputs.series.empty()),
        schedule_(options.frames, scene.settings),
        world_(scene, options.world),
        recorder_(scene, world_.info(),
                  {.dump = outputs.out,
                   .csv = outputs.csv,
                   .series = outputs.series,
                   .contacts = outputs.contacts,
                   .frame_rate = schedule_.frame_rate(),
                   .overwrite = outputs.overwrite,
                   .other_outputs = {outputs.stats}}),
        progress_(last_step_, terminal_width()) {
    const WorldInfo& info = world_.info();
    const std::string particles =
        info.particles > 0 ? ", with " + count_text(info.particles, "particle", "particles") : "";
    print_note(
        row("scene", fmt::format("{}, {}{}", scene.source, count_text(info.bodies, "body", "bodies"), particles)) +
        describe_extras(scene) + describe_steps(scene.settings, info) + describe_backend(info, options.world.backend) +
        (wants_frames_ ? warn_of_uneven_frames(schedule_) : ""));
  }

  // However the stepping ends, all that can still be saved is saved before the first failure is thrown.
  void carry_out() {
    catch_stop_signals();
    attempt([this] { step_to_end(); });
    print_note(progress_.erase());
    attempt([this] { record_frame(); });
    attempt([this] { recorder_.flush(); });
    attempt([this] { report(); });
    if (failure_) std::rethrow_exception(failure_);
    if (outcome() == Outcome::kInterrupted) {
      throw RunError(fmt::format("stopped by {} at step {} of {}", stop_signal(), world_.steps_done(), last_step_));
    }
  }

 private:
  void attempt(const std::function<void()>& work) {
    try {
      work();
    } catch (...) {
      if (!failure_) failure_ = std::current_exception();
    }
  }

  void step_to_end() {
    const Clock::time_point start = Clock::now();
    Pacer pacer;
    record_frame();
    while (world_.steps_done() < last_step_ && stop_signal() == nullptr) {
      const std::uint64_t pause_at = wants_frames_ ? schedule_.next_after(world_.steps_done()) : last_step_;
      const std::uint64_t count = std::min(pacer.run_length(), pause_at - world_.steps_done());
      const Clock::time_point before = Clock::now();
      world_.step(count);
      pacer.measured(count, seconds_since(before));
      if (world_.steps_done() == pause_at) record_frame();
      recorder_.throw_if_failed();
      print_note(progress_.update(world_.steps_done(), seconds_since(start)));
    }
  }

  void record_frame() {
    if (!wants_frames_ || recorded_step_ == world_.steps_done()) return;
    recorder_.record(world_);
    recorded_step_ = world_.steps_done();
  }

  [[nodiscard]] Outcome outcome() const {
    if (failure_) return Outcome::kFailed;
    return world_.steps_done() < last_step_ ? Outcome::kInterrupted : Outcome::kFinished;
  }

  void report() {
    const Profile profile = world_.profile();
    world_.release_scratch();  // to make room for the contacts
    const Summary summary = world_.summary();
    const State state = world_.state();
    const RunReport report{.outcome = outcome(),
                           .info = world_.info(),
                           .summary = summary,
                           .flows = world_.flows(),
                           .profile = profile,
                           .triangles = triangles_,
                           .steps = state.step,
                           .time = state.time,
                           .frames = recorder_.frames_written(),
                           .wall_seconds = seconds_since(started_),
                           .state_hash = fmt::format("{:016x}", state_hash(state))};
    print_note(summary_text(report, outputs_));
    if (!outputs_.stats.empty()) print_result(stats_json(report), outputs_.stats);
  }

  const OutputOptions& outputs_;
  Clock::time_point started_;
  std::uint64_t last_step_;
  std::uint64_t triangles_;
  bool wants_frames_;
  FrameSchedule schedule_;
  World world_;
  Recorder recorder_;
  Progress progress_;
  std::optional<std::uint64_t> recorded_step_;
  std::exception_ptr failure_;
};

}  // namespace

void run(const SimulationOptions& options, const OutputOptions& outputs) {
  const Clock::time_point started = Clock::now();
  Run run(load(options), options, outputs, started);  // the scene is freed before the first step
  run.carry_out();
}

}  // namespace scree::cli
