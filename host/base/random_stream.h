#pragma once

#include <cstdint>
#include <glm/glm.hpp>

#include "kernels/core/math/random.h"

namespace scree::model {

// A stream for each, so that turning one on leaves the others as they were.
inline constexpr std::uint64_t kShapeChannel = 0;
inline constexpr std::uint64_t kPositionChannel = 1;
inline constexpr std::uint64_t kRotationChannel = 2;
inline constexpr std::uint64_t kSizeChannel = 3;

// Random numbers that are a function of (seed, index, channel) alone, built on the SplitMix64 mixer. Scenes depend on
// every bit of them, so nothing here may ever change.
class RandomStream {
 public:
  RandomStream(std::uint64_t seed, std::uint64_t index, std::uint64_t channel)
      : counter_(
            kernels::mix_bits(kernels::mix_bits(kernels::mix_bits(seed + kernels::kGoldenGamma) + index) + channel)) {}

  // Uniform over [0, count).
  std::uint32_t below(std::uint32_t count) { return static_cast<std::uint32_t>(next() % count); }

  // Uniform over [-1, 1), and exact.
  double signed_unit() { return static_cast<double>(next() >> 11U) * 0x1p-52 - 1; }

  // Uniform over [0, 1), and exact.
  double unit() { return static_cast<double>(next() >> 11U) * 0x1p-53; }

  // Uniform over the cube [-1, 1)³.
  glm::dvec3 in_cube() {
    const double x = signed_unit();
    const double y = signed_unit();
    const double z = signed_unit();
    return {x, y, z};
  }

 private:
  std::uint64_t next() {
    counter_ += kernels::kGoldenGamma;
    return kernels::mix_bits(counter_);
  }

  std::uint64_t counter_;
};

}  // namespace scree::model
