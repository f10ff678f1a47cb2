#include "kernels/core/device/cuda/stage_clock.h"

#include <utility>

#include "kernels/core/device/kernel_name.h"

namespace scree::kernels::cuda {

Index StageClock::interval_of(const std::type_info& kernel) {
  const Interval wanted{stage_, by_kernel_ && stage_ < kStageCount ? kernel : typeid(void)};
  const auto interval = static_cast<Index>(std::ranges::find(intervals_, wanted) - intervals_.begin());
  if (interval == kMostIntervals) return kNoIndex;
  if (interval == intervals_.size()) intervals_.push_back(wanted);
  return std::exchange(open_, interval) == interval ? kNoIndex : interval;
}

std::array<double, kStageCount> StageClock::stage_seconds(const std::vector<std::uint64_t>& words) const {
  std::array<double, kStageCount> seconds{};
  for (std::size_t i = 1; i < intervals_.size(); ++i)
    seconds[intervals_[i].first] += 1e-9 * static_cast<double>(words[i]);
  return seconds;
}

std::vector<std::pair<std::string, double>> StageClock::kernel_seconds(const std::vector<std::uint64_t>& words) const {
  std::vector<std::pair<std::string, double>> seconds;
  for (std::size_t i = 1; by_kernel_ && i < intervals_.size(); ++i) {
    seconds.emplace_back(std::string(kStageNames[intervals_[i].first]) + ": " + kernel_name(intervals_[i].second),
                         1e-9 * static_cast<double>(words[i]));
  }
  return seconds;
}

}  // namespace scree::kernels::cuda
