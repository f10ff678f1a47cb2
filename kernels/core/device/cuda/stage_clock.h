#pragma once

#include <string>
#include <typeindex>

#include "kernels/core/device/device.h"

// Stages are timed on the card, because the host is not there while a graph runs. A launch that begins a new interval
// reads the card's clock, and charges the time since the last reading to the interval that was open.
namespace scree::kernels::cuda {

// The words of the clock on the card. The nanoseconds of each interval come first.
inline constexpr Index kMostIntervals = 510;
inline constexpr Index kLastReading = kMostIntervals;
inline constexpr Index kOpenInterval = kMostIntervals + 1;
inline constexpr Index kClockWords = kMostIntervals + 2;

// Gives the launches their intervals: one for each stage, or for each kernel of a stage. 0 is the time between steps.
class StageClock {
 public:
  explicit StageClock(bool by_kernel) : by_kernel_(by_kernel) {}

  // kStageCount for none.
  void begin(std::size_t stage) {
    stage_ = stage;
    open_ = kNoIndex;
  }

  // The interval that the next launch begins, or kNoIndex.
  Index interval_of(const std::type_info& kernel);

  [[nodiscard]] std::array<double, kStageCount> stage_seconds(const std::vector<std::uint64_t>& words) const;
  [[nodiscard]] std::vector<std::pair<std::string, double>> kernel_seconds(
      const std::vector<std::uint64_t>& words) const;

 private:
  using Interval = std::pair<std::size_t, std::type_index>;

  bool by_kernel_;
  std::size_t stage_ = kStageCount;
  Index open_ = 0;
  std::vector<Interval> intervals_{{kStageCount, typeid(void)}};
};

}  // namespace scree::kernels::cuda
