#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "kernels/core/device/cpu/cpu_device.h"
#include "scree/error.h"
#include "tests/support/partition.h"

namespace scree::kernels {
namespace {

template <class T>
Span<T> span_of(std::vector<T>& values) {
  return {values.data(), values.size()};
}

// By number of items. The largest is shared among threads.
class CpuAlgorithms : public testing::TestWithParam<Index> {
 protected:
  CpuAlgorithms() { device_.watch(&halt_); }

  template <class T>
  std::vector<T> random_keys(Index bits) {
    std::vector<T> keys(items_);
    for (T& key : keys) key = static_cast<T>(random_() >> (64 - bits));
    return keys;
  }

  Index halt_ = 0;
  Index items_ = GetParam();
  Count count_{&items_, items_};
  CpuDevice device_{3, 4, 1U << 30U};
  std::mt19937_64 random_{items_};
};

TEST_P(CpuAlgorithms, ScanGivesEachPrefixAndTheTotal) {
  std::vector<Index> values = random_keys<Index>(5);
  std::vector<Index> expected(items_ + 1);
  std::partial_sum(values.begin(), values.end(), expected.begin() + 1);
  std::vector<Index> sums(items_ + 1, 7);
  device_.scan(span_of(values), span_of(sums), count_);
  EXPECT_EQ(sums, expected);
}

TEST_P(CpuAlgorithms, PartitionIsStableAndLeavesOutTheLastKey) {
  std::vector<Index> keys = random_keys<Index>(2);
  const test::Partitioned expected(keys, 3);
  test::Partitioned found(std::vector<Index>(items_), 3);
  device_.partition({span_of(keys), span_of(found.order), span_of(found.starts), span_of(found.kept_before)}, count_);
  found.order.resize(found.starts.back());
  EXPECT_EQ(found.starts, expected.starts);
  EXPECT_EQ(found.order, expected.order);
  EXPECT_EQ(found.kept_before, expected.kept_before);
}

TEST_P(CpuAlgorithms, SortOrdersKeysOfAnyWidth) {
  for (const Index bits : {2U, 12U, 30U, 34U, 52U}) {
    std::vector<std::uint64_t> keys = random_keys<std::uint64_t>(bits);
    std::vector<std::uint64_t> expected = keys;
    std::sort(expected.begin(), expected.end());
    std::vector<std::uint64_t> sorted(items_);
    device_.sort(span_of(keys), span_of(sorted), count_, bits);
    EXPECT_EQ(sorted, expected) << bits;
  }
}

TEST_P(CpuAlgorithms, SortOfIndicesIsStable) {
  for (const Index bits : {1U, 3U, 12U, 26U}) {
    std::vector<Index> keys = random_keys<Index>(bits);
    std::vector<Index> expected(items_);
    std::iota(expected.begin(), expected.end(), 0U);
    std::stable_sort(expected.begin(), expected.end(), [&](Index a, Index b) { return keys[a] < keys[b]; });
    std::vector<Index> sorted(items_);
    std::vector<Index> order(items_);
    device_.sort_indices(span_of(keys), span_of(sorted), span_of(order), count_, bits);
    EXPECT_EQ(order, expected) << bits;
    EXPECT_TRUE(std::is_sorted(sorted.begin(), sorted.end()));
  }
}

TEST_P(CpuAlgorithms, EachElementRunsOnceAndNoneAfterAHalt) {
  std::vector<Index> visits(items_);
  const auto visit = [&](Index i) { ++visits[i]; };
  device_.for_each(count_, visit);
  halt_ = 1;
  device_.for_each(count_, visit);
  EXPECT_EQ(visits, std::vector<Index>(items_, 1));
}

INSTANTIATE_TEST_SUITE_P(Sizes, CpuAlgorithms, testing::Values(0, 1, 777, 70001));

TEST(CpuMemory, PastTheLimitIsAnErrorAndGrowthKeepsTheContents) {
  CpuDevice device(1, 4, 4096);
  Buffer<Index, CpuDevice> buffer;
  buffer.assign(device, {1, 2, 3});
  buffer.grow(device, 100);
  EXPECT_THROW(buffer.grow(device, 2000), RunError);
  EXPECT_EQ(buffer.read(device, 3), (std::vector<Index>{1, 2, 3}));
  EXPECT_EQ(device.bytes_held(), 400);
}

}  // namespace
}  // namespace scree::kernels
