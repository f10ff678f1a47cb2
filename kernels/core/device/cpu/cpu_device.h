#pragma once

#include <chrono>
#include <memory>

#include "kernels/core/device/cpu/simd_512.h"
#include "kernels/core/device/cpu/simd_doubles.h"
#include "kernels/core/device/cpu/thread_choice.h"
#include "kernels/core/device/cpu/threads.h"
#include "kernels/core/device/device.h"

namespace scree::kernels {

// Runs kernels on threads and SIMD lanes. device.h describes the calls.
class CpuDevice {
 public:
  static constexpr Index kTile = 16;
  static constexpr bool kHasThreadPartitions = true;

  using Memory = CountedMemory;

  // Linux grants more memory than it has and kills the process that touches it, so we keep to a limit ourselves.
  CpuDevice(Index threads, Index simd_width, std::size_t memory_limit)
      : threads_(threads), simd_width_(simd_width), memory_limit_(memory_limit) {}
  CpuDevice(const CpuDevice&) = delete;
  CpuDevice& operator=(const CpuDevice&) = delete;

  [[nodiscard]] Index thread_partitions() const { return threads_; }

  [[nodiscard]] Index lanes_of_doubles() const {
    return kHasOneWidth || simd_width_ > 1 ? Lanes<SimdDoubles>::kWidth : 1;
  }

  static bool overlays_scratch() { return true; }
  Memory allocate(std::size_t bytes);
  [[nodiscard]] std::size_t bytes_held() const { return bytes_held_; }
  void copy(void* to, const void* from, std::size_t bytes) const;
  void upload(void* to, const void* from, std::size_t bytes) const { copy(to, from, bytes); }
  void download(void* to, const void* from, std::size_t bytes) const { copy(to, from, bytes); }

  void watch(const Index* halt) { halt_ = halt; }

  template <class Kernel>
  void once(const Kernel& kernel) const {
    if (*halt_ == 0) kernel();
  }

  template <class Kernel>
  static void always(const Kernel& kernel) {
    kernel();
  }

  template <class Kernel>
  void for_each(Count count, const Kernel& kernel) const {
    share_unevenly(count, weight_of<Kernel>(), [&](Index first, Index last) {
      if constexpr (requires { kernel.template take_lanes<Widest>(first, last); }) {
        if constexpr (kMayUse512) {
          if (simd_width_ == 16) return run_lanes<Simd<16>>(kernel, first, last);
        }
        if (simd_width_ >= kWidestSimd) return run_lanes<Widest>(kernel, first, last);
      }
      run_each(kernel, first, last);
    });
  }

  template <class Kernel>
  void for_each_lane(Count count, const Kernel& kernel) const {
    if constexpr (!kHasOneWidth) {
      if (simd_width_ == 1) return share_lanes<float>(count, kernel);
      if (simd_width_ < kWidestSimd) return share_lanes<Simd<4>>(count, kernel);
    }
    if constexpr (kMayUse512 && requires { Kernel::kTakes16Lanes; }) {
      if (simd_width_ == 16) return share_lanes<Simd<16>>(count, kernel);
    }
    share_lanes<Widest>(count, kernel);
  }

  static void reserve(std::size_t /*items*/) {}
  void partition(const Partition& arrays, Count count) const;
  void scan(Span<Index> in, Span<Index> out, Count count) const;
  void sort(Span<std::uint64_t> keys, Span<std::uint64_t> sorted, Count count, Index bits) const;
  void sort_indices(Span<Index> keys, Span<Index> sorted, Span<Index> order, Count count, Index bits) const;

  void begin_stage(Stage stage);
  void end_stages();
  [[nodiscard]] std::array<double, kStageCount> stage_seconds() const { return stage_seconds_; }

  void run(Index steps, JobRef<> record);
  static void forget_recording() {}

 private:
#ifdef __SANITIZE_ADDRESS__
  static constexpr bool kHasOneWidth = true;  // each takes minutes to compile, and the checked device covers one lane
#else
  static constexpr bool kHasOneWidth = false;
#endif
  static constexpr bool kMayUse512 = kWidestSimd == 8 && !kHasOneWidth;

  using Widest = Simd<kWidestSimd>;  // that every kernel takes
  using Clock = std::chrono::steady_clock;
  using Job = JobRef<Index, Index>;  // the first element, and the end

  template <class T, class Kernel>
  void share_lanes(Count count, const Kernel& kernel) const {
    share_evenly(count, [&kernel](Index first, Index last) {
      if constexpr (requires { Kernel::kHasBins; }) {
        kernel.each_bin(first, last, [](const auto& part, Index from, Index to) { run_lanes<T>(part, from, to); });
      } else {
        run_lanes<T>(kernel, first, last);
      }
    });
  }

  template <class Kernel>
  static void run_each(const Kernel& kernel, Index first, Index last) {
    const Kernel own = kernel;  // so that its stores cannot alias its spans
    for (Index i = first; i < last; ++i) own(i);
  }

  // As one function, so that the kernel's spans stay in registers, and all of it may use AVX-512.
  template <class T, class Kernel>
  SCREE_FLAT static void run_lanes(const Kernel& kernel, Index first, Index last) {
    loop_over_lanes<T>(kernel, first, last);
  }
  template <std::same_as<Simd<16>> T, class Kernel>
  SCREE_512 SCREE_FLAT static void run_lanes(const Kernel& kernel, Index first, Index last) {
    loop_over_lanes<T>(kernel, first, last);
  }

  template <class T, class Kernel>
  static SCREE_INLINE void loop_over_lanes(const Kernel& kernel, Index first, Index last) {
    constexpr Index kWidth = Lanes<T>::kWidth;
    if constexpr (requires { kernel.template take_lanes<T>(first, last); }) {
      for (Index i = first; i < last; i += kWidth) kernel.template take_lanes<T>(i, min(last - i, kWidth));
    } else {
      const Kernel own = kernel;
      for (Index i = first; i < last; i += kWidth) own.template run<T>(i);
    }
  }

  [[nodiscard]] Index live(Count count) const { return *halt_ == 0 && count.most > 0 ? *count.live : 0; }
  [[nodiscard]] Index threads_for(Index elements, Index elements_a_thread) const;
  void share_unevenly(Count count, Weight weight, Job job) const;
  void share_evenly(Count count, Job job) const;

  Index threads_;
  ThreadChoice choice_;
  bool is_alone_ = false;  // in this step
  Index simd_width_;
  std::size_t memory_limit_;
  std::size_t bytes_held_ = 0;
  const Index* halt_ = nullptr;
  std::array<double, kStageCount> stage_seconds_{};
  std::size_t stage_ = kStageCount;
  Clock::time_point stage_start_{};
};

template <>
struct DoublesOn<CpuDevice> {
  using Type = SimdDoubles;
};

}  // namespace scree::kernels
