#pragma once

#include "host/model/engine.h"
#include "scree/devices.h"

namespace scree {

// The widest lanes of this build.
inline constexpr std::uint32_t kBuiltSimdWidth = SCREE_SIMD_WIDTH;

DeviceInfo describe_cpu();
// Its code may use AVX2: call it only if describe_cpu() says that the processor is usable.
std::unique_ptr<Engine> make_cpu_engine(const Model& model, std::uint32_t initial_capacity, std::uint32_t threads,
                                        std::uint32_t simd_width);

DeviceInfo describe_cuda();
std::unique_ptr<Engine> make_cuda_engine(const Model& model, const WorldOptions& options);

}  // namespace scree
