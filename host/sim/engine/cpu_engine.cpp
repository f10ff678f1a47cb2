#include "host/base/machine.h"
#include "host/sim/engine/back_ends.h"
#include "host/sim/engine/kernel_engine.h"
#include "kernels/device/cpu/cpu_device.h"

namespace scree {

static_assert(kBuiltSimdWidth == kernels::kWidestSimd);

std::unique_ptr<Engine> make_cpu_engine(const Model& model, std::uint32_t initial_capacity, std::uint32_t threads,
                                        std::uint32_t simd_width) {
  return std::make_unique<KernelEngine<kernels::CpuDevice>>(model, initial_capacity, threads, simd_width,
                                                            available_memory());
}

}  // namespace scree
