#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "tests/cuda_offline/runtime/runtime.h"

// Serial stand-ins for what kernels/core/device/cuda/library.cu uses of CUB. They keep its contracts: stream order,
// capture, the size of the workspace, and no overlap.
namespace scree::emulator {

struct Range {
  const void* start;
  std::size_t bytes;
};

// Sizes the workspace if it is null. Otherwise checks the call, and queues work that also tramples the workspace.
cudaError_t call_library(const char* name, void* workspace, std::size_t& workspace_bytes, std::vector<Range> ranges,
                         cudaStream_t stream, const Work& work);

// The order of a stable sort of the keys by their bits from `begin` up to `end`.
template <class Key>
std::vector<std::size_t> order_by_bits(std::span<const Key> keys, int begin, int end) {
  constexpr int kBits = 8 * sizeof(Key);
  if (begin < 0 || begin > end || end > kBits) throw ptx::Fault(ptx::Fault::Kind::kOther, "a sort's bits are amiss");
  const auto digits = [=](Key key) { return begin == end ? 0 : Key(key << (kBits - end)) >> (kBits - end + begin); };
  std::vector<std::size_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return digits(keys[a]) < digits(keys[b]); });
  return order;
}

template <class T>
void permute(const T* from, T* to, const std::vector<std::size_t>& order) {
  const auto source = device_array(from, order.size());
  std::transform(order.begin(), order.end(), device_array(to, order.size()).begin(), [&](auto i) { return source[i]; });
}

}  // namespace scree::emulator

// NOLINTBEGIN(readability-identifier-naming): the library's names
namespace cub {

struct DeviceRadixSort {
  template <class Key>
  static cudaError_t SortKeys(void* workspace, std::size_t& bytes, const Key* keys, Key* sorted, std::size_t items,
                              int begin_bit, int end_bit, cudaStream_t stream) {
    namespace em = scree::emulator;
    const std::size_t size = items * sizeof(Key);
    return em::call_library(__func__, workspace, bytes, {{keys, size}, {sorted, size}}, stream, [=] {
      em::permute(keys, sorted, em::order_by_bits(em::device_array(keys, items), begin_bit, end_bit));
    });
  }

  template <class Key, class Value>
  static cudaError_t SortPairs(void* workspace, std::size_t& bytes, const Key* keys, Key* sorted_keys,
                               const Value* values, Value* sorted_values, std::size_t items, int begin_bit, int end_bit,
                               cudaStream_t stream) {
    namespace em = scree::emulator;
    const std::size_t size = items * sizeof(Key);
    const std::size_t value_size = items * sizeof(Value);
    return em::call_library(__func__, workspace, bytes,
                            {{keys, size}, {sorted_keys, size}, {values, value_size}, {sorted_values, value_size}},
                            stream, [=] {
                              const auto order = em::order_by_bits(em::device_array(keys, items), begin_bit, end_bit);
                              em::permute(keys, sorted_keys, order);
                              em::permute(values, sorted_values, order);
                            });
  }
};

}  // namespace cub
// NOLINTEND(readability-identifier-naming)
