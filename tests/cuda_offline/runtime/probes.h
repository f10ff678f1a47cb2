#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "kernels/core/base/portable.h"

// Small kernels with which the stand-in is itself tested.
namespace scree::emulator {

// out[i] = in[i] + value, with a thread an element and at most 128 threads a block.
void launch_add(dim3 grid, dim3 block, cudaStream_t stream, int* out, const int* in, int value);

struct alignas(16) Mixed {
  float real;
  std::int32_t whole;
  std::uint64_t wide;
};

// A little of all that kernels do, so that nvcc emits a wide range of instructions.
[[gnu::noinline]] SCREE_HD inline Mixed mix(Mixed in, const float* table, std::uint32_t seed) {
  const auto bits = static_cast<std::uint32_t>(in.whole);
  const float x = table[bits % 7] * in.real + 0.3F;
  switch (seed % 8) {
    case 0:
      return {x / (in.real * in.real + 1), in.whole / 7, in.wide / 1000003};
    case 1:
      return {__builtin_sqrtf(x * x), in.whole % static_cast<int>(seed | 3U), in.wide % (seed + 1)};
    case 2:
      return {__builtin_floorf(x), static_cast<int>(x), in.wide << (seed % 64) | in.wide >> 57U};
    case 3:
      return {static_cast<float>(in.whole), static_cast<std::int8_t>(bits) * 3, in.wide * 0x9E3779B97F4A7C15U};
    case 4:
      return {x < in.real ? -x : x, in.whole >> (seed % 32), static_cast<std::uint64_t>(std::int64_t{in.whole} * -5)};
    case 5:
      return {1 / x, static_cast<int>(bits << 5U | bits >> 27U), (in.wide >> 11U & 0x3FFU) | (bits & 0xFF00U)};
    case 6:
      return {static_cast<float>(in.wide), static_cast<std::uint16_t>(bits) / 3, in.wide ^ ~std::uint64_t{bits}};
    default:
      return {x - in.real, in.whole < 5 && x > 0 ? 1 : 2, kernels::bit_cast<std::uint32_t>(x) + in.wide};
  }
}

SCREE_HD inline Mixed mix_with_table(Mixed in, std::uint32_t seed) {
  float table[7];
  for (int i = 0; i < 7; ++i) table[i] = in.real * static_cast<float>(i - 3);
  return mix(in, table, seed);
}

// values[i] = mix_with_table(values[i], i)
void launch_mix(Mixed* values, std::uint32_t count);

}  // namespace scree::emulator
