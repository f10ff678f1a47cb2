#pragma once

#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define SCREE_HD __host__ __device__
#define SCREE_DEVICE __device__ __forceinline__  // for what waits for other threads
#define SCREE_APART __host__ __device__
#define SCREE_INLINE __host__ __device__ __forceinline__
#define SCREE_OUT_OF_LINE __host__ __device__ __noinline__ inline
#define SCREE_ROUTINE SCREE_OUT_OF_LINE
#else
#define SCREE_HD
#define SCREE_DEVICE
#define SCREE_APART __attribute__((noinline))  // scalar code that a kernel on lanes calls
#define SCREE_OUT_OF_LINE __attribute__((noinline)) inline
#if defined(__SANITIZE_ADDRESS__) || defined(SCREE_CHECKED)
#define SCREE_INLINE inline  // instrumented and inlined, the kernels take many minutes to compile
#define SCREE_FLAT
#define SCREE_ROUTINE inline
#else
#define SCREE_INLINE __attribute__((always_inline)) inline
#define SCREE_FLAT __attribute__((flatten, noinline))
#define SCREE_ROUTINE SCREE_FLAT inline  // a part of a kernel that is too large to be one function
#endif
#endif

// Loops over a manifold's points must unroll, or their arrays leave the registers.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define SCREE_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define SCREE_UNROLL
#else
#define SCREE_UNROLL _Pragma("GCC unroll 8")
#endif

namespace scree::kernels {

using Index = std::uint32_t;
inline constexpr Index kNoIndex = 0xFFFFFFFFU;

template <class To, class From>
SCREE_INLINE To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

// A kernel's kWeight: whether an element takes a core nanoseconds, about a microsecond, or far longer. Devices go by it
// in sharing out a small launch.
enum class Weight : std::uint8_t { kLight, kMiddling, kHeavy };

template <class Kernel>
constexpr Weight weight_of() {
  if constexpr (requires { Kernel::kWeight; }) {
    return Kernel::kWeight;
  } else {
    return Weight::kLight;
  }
}

// In place of a kernel or a callback.
struct Nothing {
  template <class... Arguments>
  SCREE_HD void operator()(Arguments... /*arguments*/) const {}
};

// What is read after this is read again. On a GPU that costs a hit in the cache, where keeping it costs registers.
SCREE_INLINE void forget_loads() {
#ifdef __CUDA_ARCH__
  asm volatile("" ::: "memory");
#endif
}

SCREE_INLINE constexpr Index round_up(Index count, Index multiple) {
  return (count + multiple - 1) / multiple * multiple;
}

}  // namespace scree::kernels
