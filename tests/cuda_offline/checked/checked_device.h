#pragma once

#include <functional>
#include <map>
#include <memory>
#include <random>
#include <typeindex>

#include "kernels/core/device/fusion.h"
#include "tests/cuda_offline/checked/monitor.h"

#ifndef SCREE_CHECKED
#error "Without SCREE_CHECKED, spans report nothing and this device checks nothing."
#endif

namespace scree::checked {

using kernels::Count;
using kernels::Index;
using kernels::Span;

// A device that takes every liberty which kernels/core/device/device.h allows, and throws Violation when a kernel
// races, goes out of bounds or reads what was never written.
class CheckedDevice {
 public:
  static constexpr Index kTile = 32;  // as on the GPU
  static constexpr bool kHasThreadPartitions = false;

  using Memory = std::unique_ptr<void, std::function<void(void*)>>;

  explicit CheckedDevice(std::uint32_t seed) : random_(seed) {}
  CheckedDevice(const CheckedDevice&) = delete;
  CheckedDevice& operator=(const CheckedDevice&) = delete;

  static bool overlays_scratch() { return false; }  // so that each array is checked by itself
  Memory allocate(std::size_t bytes);
  [[nodiscard]] std::size_t bytes_held() const { return monitor_.bytes_held(); }
  void copy(void* to, const void* from, std::size_t bytes) { monitor_.copy(to, from, bytes); }
  void upload(void* to, const void* from, std::size_t bytes);
  void download(void* to, const void* from, std::size_t bytes) const;

  void watch(const Index* halt) { halt_ = halt; }

  template <class Kernel>
  void once(const Kernel& kernel) {
    if (*halt_ == 0) launch(typeid(Kernel).name(), 1, [&](Index) { kernel(); });
  }

  template <class Kernel>
  void always(const Kernel& kernel) {
    launch(typeid(Kernel).name(), 1, [&](Index) { kernel(); });
  }

  template <class Kernel>
  void for_each(Count count, const Kernel& kernel) {
    together(kernels::Each{count, kernel});
  }

  template <class Kernel>
  void for_each_lane(Count count, const Kernel& kernel) {
    together(kernels::EachLane{count, kernel});
  }

  // The parts' elements are shuffled as one launch.
  template <class... Parts>
  void together(const Parts&... parts) {
    std::vector<Part> shared;
    (add(parts, shared), ...);
    launch(shared);
    (run_last(parts), ...);
  }

  // A skipped launch must have had nothing to do.
  template <class Record>
  void when(const Index* flag, const Record& record) {
    may_have_work_ = *flag != 0;
    record();
    may_have_work_ = true;
  }

  // The elements that each kernel has had, on every checked device.
  static std::map<std::type_index, std::uint64_t>& elements_so_far();

  void reserve(std::size_t items) { reserved_ = std::max(reserved_, items); }
  void scan(Span<Index> in, Span<Index> out, Count count);
  void partition(const kernels::Partition& arrays, Count count);
  void sort(Span<std::uint64_t> keys, Span<std::uint64_t> sorted, Count count, Index bits);
  void sort_indices(Span<Index> keys, Span<Index> sorted, Span<Index> order, Count count, Index bits);

  static void begin_stage(kernels::Stage /*stage*/) {}
  static void end_stages() {}
  [[nodiscard]] static std::array<double, kernels::kStageCount> stage_seconds() { return {}; }

  // Like a graph, it goes on to the end after a halt.
  template <class Record>
  void run(Index steps, const Record& record) const {
    for (Index step = 0; step < steps; ++step) record();
  }
  static void forget_recording() {}

 private:
  using Body = std::function<void(Index)>;

  struct Part {
    std::type_index kernel;
    Count count;
    Body body;
  };

  template <class Kernel>
  void add(const kernels::Each<Kernel>& part, std::vector<Part>& parts) const {
    parts.push_back({typeid(Kernel), part.count, [&part](Index i) { part.kernel(i); }});
  }
  template <class Kernel>
  void add(const kernels::EachLane<Kernel>& part, std::vector<Part>& parts) const {
    if (live(part.count) % kTile != 0) throw Violation("a count of lanes is not a whole number of tiles");
    parts.push_back({typeid(Kernel), part.count, [&part](Index i) { part.kernel.template run<float>(i); }});
  }
  template <class Kernel>
  void add(const kernels::Then<Kernel>& /*part*/, std::vector<Part>& /*parts*/) const {}

  template <class Kernel>
  void run_last(const kernels::Then<Kernel>& part) {
    once(part.kernel);
  }
  template <class Other>
  void run_last(const Other& /*part*/) const {}

  [[nodiscard]] Index live(Count count) const;
  void launch(const char* name, Index elements, const Body& body);
  void launch(const std::vector<Part>& parts);
  void run_library(const char* name, Count count, const Body& body_of_items);

  mutable Monitor monitor_;
  std::mt19937 random_;
  const Index* halt_ = nullptr;
  std::size_t reserved_ = 0;
  bool may_have_work_ = true;
};

}  // namespace scree::checked
