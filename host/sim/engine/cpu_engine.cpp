#include "host/base/machine.h"
#include "host/sim/engine/back_ends.h"
#include "host/sim/engine/kernel_engine.h"
#include "kernels/core/device/cpu/cpu_device.h"

namespace scree {

static_assert(kBuiltSimdWidth == kernels::kWidestSimd);

std::unique_ptr<Engine> make_cpu_engine(const Model& model, const WorldOptions& options) {
  return std::make_unique<KernelEngine<kernels::CpuDevice>>(model, options, options.threads, options.simd_width,
                                                            available_memory());
}

}  // namespace scree
