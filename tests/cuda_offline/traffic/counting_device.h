#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <numeric>
#include <span>
#include <typeinfo>

#include "kernels/core/device/device.h"
#include "tests/cuda_offline/traffic/calls.h"

#ifndef SCREE_CHECKED
#error "Without SCREE_CHECKED, spans report nothing and this device counts nothing."
#endif

namespace scree::traffic {

using kernels::Count;
using kernels::Index;
using kernels::Span;

// Runs kernels on one thread with the GPU's tile. Once told to, it notes what each call would cost CudaDevice.
// The parts of a fused launch are counted apart, which can only add to their bytes.
class CountingDevice {
 public:
  static constexpr Index kTile = 32;
  static constexpr bool kHasThreadPartitions = false;

  using Memory = kernels::CountedMemory;

  CountingDevice() = default;
  CountingDevice(const CountingDevice&) = delete;
  CountingDevice& operator=(const CountingDevice&) = delete;

  void start_counting() { counting_ = true; }
  [[nodiscard]] const std::vector<Call>& calls() const { return calls_; }
  [[nodiscard]] std::uint64_t runs() const { return runs_; }

  static bool overlays_scratch() { return true; }
  Memory allocate(std::size_t bytes);
  [[nodiscard]] std::size_t bytes_held() const { return bytes_held_; }
  static void copy(void* to, const void* from, std::size_t bytes) { std::memcpy(to, from, bytes); }
  static void upload(void* to, const void* from, std::size_t bytes) { copy(to, from, bytes); }
  static void download(void* to, const void* from, std::size_t bytes) { copy(to, from, bytes); }

  void watch(const Index* halt) { halt_ = halt; }

  template <class Kernel>
  void once(const Kernel& kernel) {
    begin_launch();
    if (*halt_ == 0) kernel();
    end_launch(typeid(Kernel));
  }

  template <class Kernel>
  void always(const Kernel& kernel) {
    begin_launch();
    kernel();
    end_launch(typeid(Kernel));
  }

  template <class Kernel>
  void for_each(Count count, const Kernel& kernel) {
    launch(typeid(Kernel), count, kernel);
  }

  template <class Kernel>
  void for_each_lane(Count count, const Kernel& kernel) {
    launch(typeid(Kernel), count, [&](Index i) { kernel.template run<float>(i); });
  }

  static void reserve(std::size_t /*items*/) {}
  void scan(Span<Index> in, Span<Index> out, Count count);
  void sort(Span<std::uint64_t> keys, Span<std::uint64_t> sorted, Count count, Index bits);
  // Only between steps, so it is not counted.
  static void sort_indices(Span<Index> keys, Span<Index> sorted, Span<Index> order, Count count, Index /*bits*/) {
    const std::span items(order.data(), *count.live);
    std::iota(items.begin(), items.end(), 0);
    std::ranges::stable_sort(items, {}, [&](Index i) { return keys.data()[i]; });
    std::ranges::transform(items, sorted.data(), [&](Index i) { return keys.data()[i]; });
  }
  void partition(const kernels::Partition& arrays, Count count);

  void begin_stage(kernels::Stage stage) { stage_ = kernels::kStageNames.at(static_cast<std::size_t>(stage)); }
  void end_stages() { stage_ = kNoStage; }
  [[nodiscard]] static std::array<double, kernels::kStageCount> stage_seconds() { return {}; }

  // Like a graph, it goes on to the end after a halt, with launches that do nothing.
  template <class Record>
  void run(Index steps, const Record& record) {
    if (counting_) runs_ += steps;
    for (Index step = 0; step < steps; ++step) record();
  }
  static void forget_recording() {}

 private:
  static constexpr std::string_view kNoStage = "between steps";

  template <class Body>
  void launch(const std::type_info& kernel, Count count, const Body& body) {
    if (count.most == 0) return;
    begin_launch();
    for (Index i = 0, elements = live(count); i < elements; ++i) body(i);
    end_launch(kernel);
  }

  [[nodiscard]] Index live(Count count) const { return *halt_ == 0 && count.most > 0 ? *count.live : 0; }
  void begin_launch() const;
  void end_launch(const std::type_info& kernel);
  void note(Call call);

  bool counting_ = false;
  std::string_view stage_ = kNoStage;
  std::vector<Call> calls_;
  std::uint64_t runs_ = 0;  // of a step, halted or not
  std::size_t bytes_held_ = 0;
  const Index* halt_ = nullptr;
};

}  // namespace scree::traffic
