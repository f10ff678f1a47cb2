#include "kernels/core/device/cuda/library.h"

#include <algorithm>
#include <cub/device/device_radix_sort.cuh>

#include "kernels/core/device/cuda/card.h"

namespace scree::kernels::cuda {
namespace {

// With no memory, each only sets `bytes` to what it needs.
void run_sort(Workspace& w, const std::uint64_t* keys, std::uint64_t* sorted, std::uint32_t items, int bits) {
  check(cub::DeviceRadixSort::SortKeys(w.memory, w.bytes, keys, sorted, items, 0, bits, w.stream), "sorting");
}

void run_sort(Workspace& w, const std::uint32_t* keys, std::uint32_t* sorted_keys, const std::uint32_t* values,
              std::uint32_t* sorted_values, std::uint32_t items, int bits) {
  check(cub::DeviceRadixSort::SortPairs(w.memory, w.bytes, keys, sorted_keys, values, sorted_values, items, 0, bits,
                                        w.stream),
        "sorting");
}

}  // namespace

std::size_t workspace_bytes(std::uint32_t items) {
  Workspace keys{};
  Workspace pairs{};
  run_sort(keys, nullptr, nullptr, items, 64);
  run_sort(pairs, nullptr, nullptr, nullptr, nullptr, items, 32);
  return std::max(keys.bytes, pairs.bytes);
}

void sort_keys(const Workspace& workspace, const std::uint64_t* keys, std::uint64_t* sorted, std::uint32_t items,
               std::uint32_t bits) {
  Workspace own = workspace;
  run_sort(own, keys, sorted, items, static_cast<int>(bits));
}

void sort_pairs(const Workspace& workspace, const std::uint32_t* keys, std::uint32_t* sorted_keys,
                const std::uint32_t* values, std::uint32_t* sorted_values, std::uint32_t items, std::uint32_t bits) {
  Workspace own = workspace;
  run_sort(own, keys, sorted_keys, values, sorted_values, items, static_cast<int>(bits));
}

}  // namespace scree::kernels::cuda
