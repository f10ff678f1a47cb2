#pragma once

#include <algorithm>
#include <limits>

namespace scree::kernels {

// Whether a world's next step is shared between threads. In a small world they mostly pass cache lines to each other,
// and what that costs depends on which cores the system gives them just now. So the other way is tried now and then.
class ThreadChoice {
 public:
  [[nodiscard]] bool shares() const { return shares_; }

  // What the last one took.
  void note(double seconds) {
    ++steps_;
    // The quickest of a few, since a step may have impacts, or find its data in another core's cache.
    if (is_trial_ || steps_ > stay_ - kTrial) least_ = std::min(seconds, least_);
    if (is_trial_) {
      const bool is_hopeless = !shares_ && least_ > 2 * to_beat_;
      if (steps_ < kTrial && !is_hopeless) return;
      const double lost = steps_ * (least_ / to_beat_ - 1);  // steps
      if (lost >= 0) shares_ = !shares_;
      stay_ = static_cast<int>(std::clamp(lost / kShareForTrials, kShortestStay, kLongestStay));
      is_trial_ = false;
    } else {
      if (steps_ < stay_) return;
      is_trial_ = !shares_ || least_ < kLongStep;
      if (is_trial_) shares_ = !shares_;
      to_beat_ = std::max(least_, kTick);
    }
    steps_ = 0;
    least_ = kNever;
  }

 private:
  static constexpr int kTrial = 3;  // steps
  static constexpr double kShortestStay = 24;
  static constexpr double kLongestStay = 1024;
  static constexpr double kShareForTrials = 0.01;
  static constexpr double kLongStep = 3e-3;  // s: sharing such a one always pays
  static constexpr double kTick = 1e-9;      // s
  static constexpr double kNever = std::numeric_limits<double>::infinity();

  bool shares_ = true;
  bool is_trial_ = false;
  int steps_ = 0;
  int stay_ = 2 * kTrial;
  double least_ = kNever;
  double to_beat_ = kNever;
};

}  // namespace scree::kernels
