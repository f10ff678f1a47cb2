#pragma once

#include <cstdint>
#include <optional>

#include "scree/scene.h"

namespace scree::cli {

// Far beyond any run, and still exact in a double.
inline constexpr std::uint64_t kMaxSteps = 1'000'000'000'000'000;

// At most one is given.
struct FrameOptions {
  std::optional<std::uint64_t> every{};
  std::optional<double> fps{};
};

// Which steps are frames: step 0, the step nearest to each frame's time, and the last step.
class FrameSchedule {
 public:
  // Throws InputError if there would be more frames than steps, or more steps than kMaxSteps.
  FrameSchedule(const FrameOptions& options, const Settings& settings);

  // The first frame after a step that is not the last.
  [[nodiscard]] std::uint64_t next_after(std::uint64_t step) const;
  // The same, if the run had no end.
  [[nodiscard]] std::uint64_t next_regular_after(std::uint64_t step) const { return step_of(frames_up_to(step)); }
  // Whether a step would be a frame even if it were not the last.
  [[nodiscard]] bool is_regular(std::uint64_t step) const { return step_of(frames_up_to(step) - 1) == step; }
  [[nodiscard]] std::uint64_t frame_count() const;
  // Frames a simulated second.
  [[nodiscard]] double frame_rate() const { return frame_rate_; }
  [[nodiscard]] double steps_per_frame() const { return steps_per_frame_; }
  // Whether a frame is a whole number of steps, but for the rounding of dt.
  [[nodiscard]] bool is_even() const;

 private:
  [[nodiscard]] std::uint64_t step_of(std::uint64_t frame) const;
  [[nodiscard]] std::uint64_t frames_up_to(std::uint64_t step) const;

  std::uint64_t last_step_;
  double steps_per_frame_;
  double frame_rate_;
};

}  // namespace scree::cli
