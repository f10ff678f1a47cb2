// The checkpoint fuzzer's cpu back end: the real engine, on a device that runs no kernel. It restores and reads out a
// state as ever, and the kernels, which are very slow to compile with a fuzzer's instruments, are left out.
#include <cstdlib>

#include "host/base/machine.h"
#include "host/sim/engine/back_ends.h"
#include "host/sim/engine/kernel_engine.h"
#include "kernels/core/device/cpu/cpu_device.h"

namespace scree::kernels {
namespace {

struct IdleDevice : CpuDevice {
  using CpuDevice::CpuDevice;

  template <class Kernel>
  void for_each(Count /*count*/, const Kernel& /*kernel*/) const {}
};

}  // namespace

template <>
void add_systems(Step<IdleDevice>& /*step*/) {}

// The fuzzer neither steps nor adds bodies.
template <>
class BodyTable<IdleDevice> {
 public:
  static constexpr Index kBlock = 1;

  explicit BodyTable(const auto&... /*arguments*/) {}
  static void grow(const auto&... /*arguments*/) { std::abort(); }
  static void append(const auto&... /*arguments*/) { std::abort(); }
  static void compact(const auto&... /*arguments*/) { std::abort(); }
  static bool is_scattered(const auto&... /*arguments*/) { std::abort(); }
  static void sort_by_place(const auto&... /*arguments*/) { std::abort(); }
  static void sort_by_seat(const auto&... /*arguments*/) { std::abort(); }
  static void shuffle(const auto&... /*arguments*/) { std::abort(); }
};

}  // namespace scree::kernels

std::unique_ptr<scree::Engine> scree::make_cpu_engine(const Model& model, const WorldOptions& options) {
  return std::make_unique<KernelEngine<kernels::IdleDevice>>(model, options, options.threads, options.simd_width,
                                                             available_memory());
}
