#include "kernels/core/device/scratch.h"

#include <gtest/gtest.h>

#include <random>

#include "kernels/core/device/cpu/cpu_device.h"

namespace scree::kernels {
namespace {

TEST(Scratch, ArraysOfDifferentLifetimesShareMemory) {
  CpuDevice device(1, 1, std::size_t{1} << 30U);
  Scratch<CpuDevice> scratch;
  Span<float> early;
  Span<float> late;
  Span<float> throughout;
  scratch.ask({Stage::kBroadPhase, Stage::kNarrowPhase}, 1024, early);
  scratch.ask({Stage::kPrepare}, 512, late);
  scratch.ask({Stage::kBroadPhase, Stage::kCommit}, 256, throughout);
  scratch.allocate(device);
  EXPECT_EQ(late.size(), 512);
  EXPECT_EQ(device.bytes_held(), (1024 + 256) * sizeof(float));
  scratch.release();
  EXPECT_EQ(device.bytes_held(), 0);
}

TEST(Scratch, ArraysThatAreNeededAtOnceNeverOverlap) {
  CpuDevice device(1, 1, std::size_t{1} << 30U);
  Scratch<CpuDevice> scratch;
  std::mt19937 random(1);
  std::vector<Span<std::byte>> spans(200);
  std::vector<Lifetime> lifetimes;
  for (Span<std::byte>& span : spans) {
    const auto one = static_cast<Stage>(random() % 5);
    const auto other = static_cast<Stage>(random() % 5);
    lifetimes.push_back({std::min(one, other), std::max(one, other)});
    scratch.ask(lifetimes.back(), 1 + random() % 3000, span);
  }
  scratch.allocate(device);
  for (std::size_t i = 0; i < spans.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const bool apart =
          spans[i].data() + spans[i].size() <= spans[j].data() || spans[j].data() + spans[j].size() <= spans[i].data();
      const bool at_once = lifetimes[i].first <= lifetimes[j].last && lifetimes[j].first <= lifetimes[i].last;
      EXPECT_TRUE(apart || !at_once) << i << " and " << j;
    }
  }
}

}  // namespace
}  // namespace scree::kernels
