#include "scree/devices.h"

#include <fmt/core.h>

#include "host/base/machine.h"
#include "host/sim/engine/back_ends.h"

namespace scree {

std::uint32_t widest_simd_width() {
#ifdef __x86_64__
  if (kBuiltSimdWidth == 8 && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
      __builtin_cpu_supports("avx512bw"))
    return 16;
#endif
  return kBuiltSimdWidth;
}

DeviceInfo describe_cpu() {
  DeviceInfo info{.backend = Backend::kCpu,
                  .usable = true,
                  .name = processor_name(),
                  .detail = fmt::format("{} threads, {} SIMD lanes", usable_cores(), widest_simd_width()),
                  .memory_bytes = available_memory()};
#ifdef __x86_64__
  if (kBuiltSimdWidth == 8 && !__builtin_cpu_supports("avx2")) {
    info.usable = false;
    info.detail = "this build needs AVX2, which the processor lacks; build with -DSCREE_SIMD_WIDTH=4";
  }
#endif
  return info;
}

std::vector<DeviceInfo> devices() {
  return {describe_cuda(),
          describe_cpu(),
          {.backend = Backend::kReference,
           .usable = true,
           .name = processor_name(),
           .detail = "1 thread, double precision",
           .memory_bytes = available_memory()}};
}

std::string_view backend_name(Backend backend) {
  switch (backend) {
    case Backend::kCuda:
      return "cuda";
    case Backend::kCpu:
      return "cpu";
    case Backend::kReference:
      return "reference";
    case Backend::kAuto:
      break;
  }
  return "auto";
}

}  // namespace scree
