// The checkpoint fuzzer's cpu back end: the real engine, on a device that runs no kernel. It restores and reads out a
// state as ever, and the kernels, which are very slow to compile with a fuzzer's instruments, are left out.
#include <stdexcept>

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

[[noreturn]] void refuse_to_step() { throw std::logic_error("the fuzzer's engine cannot step"); }

}  // namespace

template <>
void Pipeline<IdleDevice>::record_step([[maybe_unused]] Index first, [[maybe_unused]] Index end) const {
  refuse_to_step();
}
template <>
void Pipeline<IdleDevice>::finish_step() const {
  refuse_to_step();
}
template <>
void Pipeline<IdleDevice>::end_aims(bool /*committed*/) const {
  refuse_to_step();
}
template <>
void Pipeline<IdleDevice>::wake_disturbed_islands() const {
  refuse_to_step();
}
template <>
void MechanismSolver<IdleDevice>::ask_for([[maybe_unused]] Scratch<IdleDevice>& scratch,
                                          [[maybe_unused]] const Capacity& capacity) {}
template <>
void ClusterSolver<IdleDevice>::ask_for([[maybe_unused]] Scratch<IdleDevice>& scratch) {}

}  // namespace scree::kernels

std::unique_ptr<scree::Engine> scree::make_cpu_engine(const Model& model, std::uint32_t initial_capacity,
                                                      std::uint32_t threads, std::uint32_t simd_width) {
  return std::make_unique<KernelEngine<kernels::IdleDevice>>(model, initial_capacity, threads, simd_width,
                                                             available_memory());
}
