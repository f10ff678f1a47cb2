#include "host/apps/common/pacing.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/apps/common/text.h"

namespace scree::cli {
namespace {

constexpr double kRunSeconds = 0.1;
// Steps get dearer as a pile lands, so one quick run is not trusted far.
constexpr double kMaxGrowth = 2;

constexpr double kLeastCheckpointSeconds = 5;
constexpr double kCheckpointShare = 0.02;  // of the wall time

constexpr double kTerminalInterval = 0.2;
constexpr double kLogInterval = 5;
// A long run's log gets a line each time it has gone on for this much longer.
constexpr double kLogBackOff = 0.05;
constexpr double kSmoothingSeconds = 3;
constexpr const char* kEraseLine = "\r\x1b[K";

double time_between_lines(int terminal_width, double shown_at) {
  return terminal_width > 0 ? kTerminalInterval : std::max(kLogInterval, kLogBackOff * shown_at);
}

// A line that wrapped could not be redrawn.
std::string as_shown(const std::string& line, int terminal_width) {
  return terminal_width > 0 ? kEraseLine + line.substr(0, terminal_width - 1) : line + '\n';
}

}  // namespace

void Pacer::measured(std::uint64_t steps, double seconds) {
  const double most = std::max(static_cast<double>(run_length_), kMaxGrowth * static_cast<double>(steps));
  const double fitting = seconds > 0 ? kRunSeconds * static_cast<double>(steps) / seconds : most;
  run_length_ = static_cast<std::uint64_t>(std::clamp(fitting, 1.0, most));
}

void CheckpointTimer::written(double began, double ended) {
  due_at_ = ended + interval_.value_or(std::max(kLeastCheckpointSeconds, (ended - began) / kCheckpointShare));
}

std::string Progress::update(std::uint64_t step, double elapsed) {
  const double interval = elapsed - shown_at_;
  if (interval < time_between_lines(terminal_width_, shown_at_) || step == shown_step_) return {};

  const double recent = interval / static_cast<double>(step - shown_step_);
  const double weight = std::min(1.0, interval / kSmoothingSeconds);
  seconds_per_step_ = std::lerp(seconds_per_step_.value_or(recent), recent, weight);
  shown_step_ = step;
  shown_at_ = elapsed;

  const double left = std::ceil(static_cast<double>(last_step_ - step) * *seconds_per_step_);
  const std::string line =
      fmt::format("step {} of {} ({}%), {} steps/s, {} left", count_text(step), count_text(last_step_),
                  100 * step / last_step_, figure_text(1 / *seconds_per_step_), duration_text(left));
  return as_shown(line, terminal_width_);
}

std::string Progress::erase() const { return terminal_width_ > 0 && seconds_per_step_ ? kEraseLine : ""; }

std::string BatchProgress::update(std::uint64_t done, std::uint64_t failed, double under_way, double elapsed) {
  if (elapsed - shown_at_ < time_between_lines(terminal_width_, shown_at_)) return {};
  shown_at_ = elapsed;
  const auto all = static_cast<double>(runs_);
  const double reached = std::clamp(static_cast<double>(done) + under_way, static_cast<double>(done), all);
  std::string line = fmt::format("{} of {} done ({:.0f}%)", count_text(done), count_text(runs_, "run", "runs"),
                                 std::floor(100 * reached / all));
  if (failed > 0) line += fmt::format(", {} failed", count_text(failed));
  if (const double gained = reached - static_cast<double>(done_before_); gained > 0) {
    line += fmt::format(", {} left", duration_text(std::ceil(elapsed * (all - reached) / gained)));
  }
  return as_shown(line, terminal_width_);
}

std::string BatchProgress::erase() const { return terminal_width_ > 0 && shown_at_ > 0 ? kEraseLine : ""; }

}  // namespace scree::cli
