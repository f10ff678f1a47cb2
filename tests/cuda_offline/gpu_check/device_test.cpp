// What only a GPU can show of CudaDevice: its scans and CUB's sorts, inside a graph, in one block and in many.
// The same tests run under emulation, which holds the stand-ins to the same contract.
#include <gmock/gmock.h>

#include <numeric>
#include <optional>
#include <random>

#include "kernels/core/device/cuda/cuda_device.h"
#include "scree/devices.h"
#include "scree/error.h"
#include "scree/scene_file.h"
#include "scree/worlds.h"
#include "tests/support/partition.h"

namespace scree::kernels {
namespace {

class CudaLibrary : public testing::TestWithParam<Index> {
 protected:
  template <class T>
  using Array = Buffer<T, CudaDevice>;

  void SetUp() override {
    const DeviceInfo cuda = devices().front();
    if (!cuda.usable) GTEST_SKIP() << "cuda is not usable: " << cuda.detail;
    device_ = std::make_unique<CudaDevice>(CudaOptions{.use_graphs = true});
    counters_.assign(*device_, {0, 0});
    device_->watch(counters_.data());
    device_->reserve(capacity());
  }

  static Index capacity() { return GetParam(); }
  [[nodiscard]] Count count() const { return {counters_.data() + 1, capacity()}; }

  // Replays one graph on fresh random values below 2^bits, of which all, some and then none are live.
  template <class T, class Check>
  void for_each_count(Index bits, const std::function<void(Span<T>)>& record, Check check, bool in_graph = true) {
    Array<T> input;
    input.reset(*device_, capacity());
    std::mt19937_64 random(capacity());
    for (const Index live : {capacity(), capacity() / 3, 0U}) {
      std::vector<T> values(capacity());
      for (T& value : values) value = static_cast<T>(random() >> (64 - bits));
      input.write(*device_, values.data(), values.size());
      counters_.write(*device_, std::array{0U, live}.data(), 2);
      in_graph ? device_->run(1, [&] { record(input.span()); }) : record(input.span());
      values.resize(live);
      check(values);
    }
  }

  std::unique_ptr<CudaDevice> device_;
  Array<Index> counters_;
};

TEST_P(CudaLibrary, Scans) {
  Array<Index> sums;
  sums.reset(*device_, capacity() + 1);
  for_each_count<Index>(
      8, [&](Span<Index> values) { device_->scan(values, sums.span(), count()); },
      [&](const std::vector<Index>& values) {
        std::vector<Index> expected(values.size() + 1);
        std::partial_sum(values.begin(), values.end(), expected.begin() + 1);
        EXPECT_EQ(sums.read(*device_, expected.size()), expected);
      });
}

TEST_P(CudaLibrary, PartitionsStably) {
  Array<Index> order;
  Array<Index> starts;
  Array<Index> kept_before;
  reset_all(*device_, capacity(), order, kept_before);
  starts.reset(*device_, Partition::kMostBins + 1);
  for_each_count<Index>(
      3,
      [&](Span<Index> keys) {
        device_->partition({keys, order.span(), starts.span(), kept_before.span()}, count());
      },
      [&](const std::vector<Index>& keys) {
        const test::Partitioned expected(keys, Partition::kMostBins);
        EXPECT_EQ(starts.read(*device_, starts.size()), expected.starts);
        EXPECT_EQ(order.read(*device_, expected.order.size()), expected.order);
        EXPECT_EQ(kept_before.read(*device_, keys.size()), expected.kept_before);
      });
}

TEST_P(CudaLibrary, SortsWideKeys) {
  Array<std::uint64_t> sorted;
  sorted.reset(*device_, capacity());
  for_each_count<std::uint64_t>(
      42, [&](Span<std::uint64_t> keys) { device_->sort(keys, sorted.span(), count(), 42); },
      [&](std::vector<std::uint64_t> keys) {
        std::ranges::sort(keys);
        EXPECT_EQ(sorted.read(*device_, keys.size()), keys);
      });
}

// With so few bits, many keys tie with each other and with the padding.
TEST_P(CudaLibrary, SortsIndicesStably) {
  Array<Index> sorted;
  Array<Index> order;
  reset_all(*device_, capacity(), sorted, order);
  for_each_count<Index>(
      2, [&](Span<Index> keys) { device_->sort_indices(keys, sorted.span(), order.span(), count(), 2); },
      [&](const std::vector<Index>& keys) {
        std::vector<Index> expected(keys.size());
        std::iota(expected.begin(), expected.end(), 0);
        std::stable_sort(expected.begin(), expected.end(), [&](Index a, Index b) { return keys[a] < keys[b]; });
        EXPECT_EQ(order.read(*device_, keys.size()), expected);
      },
      false);
}

TEST_P(CudaLibrary, GoesOnAfterRunningOutOfMemory) {
  EXPECT_THAT([&] { device_->allocate(std::size_t{1} << 44U); },
              testing::ThrowsMessage<RunError>(testing::HasSubstr("out of GPU memory")));
  EXPECT_NO_THROW(device_->run(1, [&] { device_->end_stages(); }));
}

INSTANTIATE_TEST_SUITE_P(, CudaLibrary, testing::Values(1, 1000, 300001), testing::PrintToStringParamName());

TEST(CudaStates, StayOnTheCardAndHaveTheRowsOfEveryPack) {
  const DeviceInfo cuda = devices().front();
  if (!cuda.usable) GTEST_SKIP() << "cuda is not usable: " << cuda.detail;
  std::vector<Scene> scenes(3, parse_scene(R"({"settings": {"substeps": 1},
    "fills": [{"type": "grid", "shape": {"type": "sphere", "radius": 1}, "count": [3, 1, 1], "spacing": 3}]})"));
  scenes[1].settings.gravity.z = -1;
  Worlds worlds(scenes, {.backend = Backend::kCuda});
  worlds.step();
  const DeviceState rows = worlds.device_state();
  ASSERT_TRUE(rows.on_card);
  std::vector<std::array<float, 3>> positions(rows.rows);
  CudaDevice({}).download(positions.data(), rows.position, positions.size() * sizeof positions.front());
  EXPECT_EQ(positions, worlds.states().bodies.position);
}

}  // namespace
}  // namespace scree::kernels
