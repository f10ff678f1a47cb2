// The CPU device's scan and sorts, by the number of items and of threads.
#include <benchmark/benchmark.h>

#include <limits>
#include <random>

#include "kernels/core/device/cpu/cpu_device.h"

namespace scree::kernels {
namespace {

constexpr Index kBodyBits = 20;  // of an id among a million

struct Rig {
  Index halt = 0;
  Index items;
  CpuDevice device;

  explicit Rig(const benchmark::State& state)
      : items(static_cast<Index>(state.range(0))),
        device(static_cast<Index>(state.range(1)), 1, std::numeric_limits<std::size_t>::max()) {
    device.watch(&halt);
    device.reserve(items);
  }

  [[nodiscard]] Count count() const { return {&items, items}; }

  template <class Key>
  [[nodiscard]] std::vector<Key> random_keys(Index bits) const {
    std::mt19937_64 random(items);
    std::vector<Key> keys(items);
    for (Key& key : keys) key = static_cast<Key>(random() >> (64 - bits));
    return keys;
  }
};

template <class T>
Span<T> span_of(std::vector<T>& values) {
  return {values.data(), values.size()};
}

// A sort may overwrite its keys, so each gets a fresh copy, off the clock.
template <class Key, class Sort>
void time_sort(benchmark::State& state, const std::vector<Key>& keys, const Sort& sort) {
  std::vector<Key> copy;
  std::vector<Key> sorted(keys.size());
  for ([[maybe_unused]] const auto iteration : state) {
    state.PauseTiming();
    copy = keys;
    state.ResumeTiming();
    sort(span_of(copy), span_of(sorted));
  }
  state.SetItemsProcessed(state.iterations() * state.range(0));
}

void scan(benchmark::State& state) {
  Rig rig(state);
  std::vector<Index> counts = rig.random_keys<Index>(4);
  std::vector<Index> sums(rig.items + 1);
  for ([[maybe_unused]] const auto iteration : state) rig.device.scan(span_of(counts), span_of(sums), rig.count());
  state.SetItemsProcessed(state.iterations() * state.range(0));
}

void sort_pairs(benchmark::State& state) {
  Rig rig(state);
  time_sort(state, rig.random_keys<std::uint64_t>(2 * kBodyBits),
            [&](auto keys, auto sorted) { rig.device.sort(keys, sorted, rig.count(), 2 * kBodyBits); });
}

void sort_indices(benchmark::State& state) {
  Rig rig(state);
  std::vector<Index> order(rig.items);
  time_sort(state, rig.random_keys<Index>(kBodyBits), [&](auto keys, auto sorted) {
    rig.device.sort_indices(keys, sorted, span_of(order), rig.count(), kBodyBits);
  });
}

void by_size_and_threads(benchmark::internal::Benchmark* family) {
  family->ArgsProduct({{10'000, 100'000, 1'000'000}, {1, 2}})->ArgNames({"items", "threads"});
  family->UseRealTime()->Unit(benchmark::kMicrosecond);
}

BENCHMARK(scan)->Name("device/scan")->Apply(by_size_and_threads);
BENCHMARK(sort_pairs)->Name("device/sort")->Apply(by_size_and_threads);
BENCHMARK(sort_indices)->Name("device/sort_indices")->Apply(by_size_and_threads);

}  // namespace
}  // namespace scree::kernels
