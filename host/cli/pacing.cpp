#include "host/cli/pacing.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/cli/text.h"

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
  const double due = terminal_width_ > 0 ? kTerminalInterval : std::max(kLogInterval, kLogBackOff * shown_at_);
  if (interval < due || step == shown_step_) return {};

  const double recent = interval / static_cast<double>(step - shown_step_);
  const double weight = std::min(1.0, interval / kSmoothingSeconds);
  seconds_per_step_ = std::lerp(seconds_per_step_.value_or(recent), recent, weight);
  shown_step_ = step;
  shown_at_ = elapsed;

  const double left = std::ceil(static_cast<double>(last_step_ - step) * *seconds_per_step_);
  const std::string line =
      fmt::format("step {} of {} ({}%), {} steps/s, {} left", count_text(step), count_text(last_step_),
                  100 * step / last_step_, figure_text(1 / *seconds_per_step_), duration_text(left));
  // A line that wrapped could not be redrawn.
  return terminal_width_ > 0 ? kEraseLine + line.substr(0, terminal_width_ - 1) : line + '\n';
}

std::string Progress::erase() const { return terminal_width_ > 0 && seconds_per_step_ ? kEraseLine : ""; }

}  // namespace scree::cli
