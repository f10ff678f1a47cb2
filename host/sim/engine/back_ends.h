#pragma once

#include "host/model/engine.h"
#include "scree/devices.h"

namespace scree {

// The lanes that this build needs of the processor, and the widest that it has here.
inline constexpr std::uint32_t kBuiltSimdWidth = SCREE_SIMD_WIDTH;
std::uint32_t widest_simd_width();

DeviceInfo describe_cpu();
// Its code may use AVX2: call it only if describe_cpu() says that the processor is usable. The options must give the
// threads and the SIMD width.
std::unique_ptr<Engine> make_cpu_engine(const Model& model, const WorldOptions& options);

DeviceInfo describe_cuda();
std::unique_ptr<Engine> make_cuda_engine(const Model& model, const WorldOptions& options);

}  // namespace scree
