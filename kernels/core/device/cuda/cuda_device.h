#pragma once

#include "kernels/core/device/cuda/cuda_stream.h"
#include "kernels/core/device/cuda/library.h"
#include "kernels/core/device/cuda/stage_clock.h"
#include "kernels/core/device/fusion.h"

namespace scree::kernels {
namespace cuda {

struct Launch;
struct Meeting;
struct Tallies;

}  // namespace cuda

// Runs kernels on a CudaStream. device.h and fusion.h describe the calls; launch.cuh has those that need nvcc.
class CudaDevice : public CudaStream {
 public:
  static constexpr Index kTile = 32;
  static constexpr bool kHasThreadPartitions = false;

  explicit CudaDevice(const CudaOptions& options);

  template <class Kernel>
  void once(const Kernel& kernel) {
    together(Then{kernel});
  }
  template <class Kernel>
  void for_each(Count count, const Kernel& kernel) {
    together(Each{count, kernel});
  }
  template <class Kernel>
  void for_each_lane(Count count, const Kernel& kernel) {
    together(EachLane{count, kernel});
  }
  template <class Kernel>
  void always(const Kernel& kernel);
  template <class First, class... Parts>
  void together(const First& first, const Parts&... parts);
  template <class Loop>
  bool in_one_block(Index bodies, Index rows, const Loop& loop);
  template <class Loop>
  void cooperate(Index most, const Loop& loop);

  template <class Fill, class Plan>
  void fill_and_scan(Count count, const Fill& fill, Span<Index> in, Span<Index> out, const Plan& plan);
  template <class Fill, class Plan>
  void fill_and_partition(Count count, const Fill& fill, const Partition& arrays, const Plan& plan);
  void scan(Span<Index> in, Span<Index> out, Count count);
  void partition(const Partition& arrays, Count count);

  void reserve(std::size_t items);
  void sort(Span<std::uint64_t> keys, Span<std::uint64_t> sorted, Count count, Index bits);
  void sort_indices(Span<Index> keys, Span<Index> sorted, Span<Index> order, Count count, Index bits);

  void begin_stage(Stage stage) { intervals_.begin(static_cast<std::size_t>(stage)); }
  void end_stages();
  [[nodiscard]] std::array<double, kStageCount> stage_seconds() const {
    return intervals_.stage_seconds(clock_.read(*this, cuda::kClockWords));
  }
  // Empty without the switch time-kernels.
  [[nodiscard]] std::vector<std::pair<std::string, double>> kernel_seconds() const {
    return intervals_.kernel_seconds(clock_.read(*this, cuda::kClockWords));
  }

 private:
  struct Grid {
    Index blocks;
    Index threads;
    Index spread = 0;  // as in cuda::Launch
  };

  // Launches function(a cuda::Launch, arguments...), whose time is charged to `kernel`.
  template <class Function, class... Arguments>
  void launch(const std::type_info& kernel, Grid grid, Function function, const Arguments&... arguments);
  [[nodiscard]] cuda::Launch next_launch(const std::type_info& kernel, Grid grid);
  [[nodiscard]] Index spread_for(Weight weight) const;
  [[nodiscard]] Grid grid_for(Index threads, bool blocks_meet = false) const;
  [[nodiscard]] Grid tally_grid_for(Index elements) const;
  [[nodiscard]] cuda::Tallies tallies() const;
  void spread_sums(Count count, Span<Index> in, Span<Index> out);
  void spread_bins(Count count, const Partition& arrays);
  [[nodiscard]] cuda::Workspace workspace() const { return {workspace_.data(), workspace_.size(), stream()}; }

  Index processors_ = 1;
  std::size_t reserved_ = 0;
  cuda::StageClock intervals_{switches().time_kernels};
  Buffer<std::uint64_t, CudaDevice> clock_;
  Buffer<Index, CudaDevice> arrivals_;          // of a launch's blocks at their end
  Buffer<cuda::Meeting, CudaDevice> meetings_;  // a team's, and its part's
  Buffer<Index, CudaDevice> tallies_;
  Buffer<std::byte, CudaDevice> workspace_;
  Buffer<Index, CudaDevice> sequence_;
};

}  // namespace scree::kernels
