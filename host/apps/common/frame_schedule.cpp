#include "host/apps/common/frame_schedule.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "scree/error.h"

namespace scree::cli {
namespace {

// A dt written as 0.0166667 still means 60 steps a second.
constexpr double kRateTolerance = 1e-4;

double steps_between_frames(const FrameOptions& options, double dt) {
  if (!options.fps) return static_cast<double>(options.every.value_or(1));
  const double steps = 1 / (*options.fps * dt);
  if (steps < 1 - kRateTolerance) {
    throw InputError(
        fmt::format("--fps {} is more than the scene's {:.6g} steps a second; lower it, or add --set settings.dt={}",
                    *options.fps, 1 / dt, 1 / *options.fps));
  }
  return std::clamp(steps, 1.0, static_cast<double>(kMaxSteps));
}

}  // namespace

FrameSchedule::FrameSchedule(const FrameOptions& options, const Settings& settings)
    : last_step_(settings.steps),
      steps_per_frame_(steps_between_frames(options, settings.dt)),
      frame_rate_(options.fps.value_or(1 / (steps_per_frame_ * settings.dt))) {
  if (last_step_ > kMaxSteps) throw InputError(fmt::format("settings.steps: it must be at most {}", kMaxSteps));
}

std::uint64_t FrameSchedule::next_after(std::uint64_t step) const {
  return std::min(next_regular_after(step), last_step_);
}

std::uint64_t FrameSchedule::frame_count() const { return last_step_ == 0 ? 1 : frames_up_to(last_step_ - 1) + 1; }

bool FrameSchedule::is_even() const {
  return std::abs(steps_per_frame_ - std::round(steps_per_frame_)) <= kRateTolerance * steps_per_frame_;
}

std::uint64_t FrameSchedule::step_of(std::uint64_t frame) const {
  // The nudge settles every tie for the later step, whichever way the product was rounded.
  constexpr double kNudge = 1e-6;
  return static_cast<std::uint64_t>(std::round(static_cast<double>(frame) * steps_per_frame_ + kNudge));
}

std::uint64_t FrameSchedule::frames_up_to(std::uint64_t step) const {
  auto frames = static_cast<std::uint64_t>(static_cast<double>(step) / steps_per_frame_);
  while (step_of(frames) <= step) ++frames;
  return frames;
}

}  // namespace scree::cli
