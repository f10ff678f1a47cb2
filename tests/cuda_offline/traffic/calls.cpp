#include "tests/cuda_offline/traffic/calls.h"

#include <cmath>

namespace scree::traffic {
namespace {

constexpr std::uint32_t kBitsAPass = 8;  // ONESWEEP_RADIX_BITS in CUB's tuning_radix_sort.cuh

}  // namespace

Cost& Cost::operator+=(const Cost& other) {
  launches += other.launches;
  read += other.read;
  written += other.written;
  return *this;
}

// A key of one pass is taken to be a class, and a longer one to be made of indices.
Cost Call::total(double index_growth) const {
  const long grown_bits = bits > kBitsAPass ? std::lround(bits * index_growth) : bits;
  Cost sum = cost;
  for (long sorted_bits = 0; sorted_bits < grown_bits; sorted_bits += kBitsAPass) sum += pass;
  return sum;
}

// Our memset of the first sum, then the two kernels of dispatch_scan.cuh.
Call scan_call(std::uint64_t capacity) {
  return {.name = "scan", .cost = {capacity > 0 ? 3U : 1U, 4 * capacity, 4 * (capacity + 1)}};
}

// Our padding, then InvokeOnesweep in dispatch_radix_sort.cuh: two memsets, a histogram of the keys and its sums, and
// in each pass a memset and a kernel that moves every item.
Call sort_call(const Sort& sort) {
  if (sort.capacity == 0) return {.name = "sort"};
  const std::uint64_t moved = sort.capacity * (sort.key_bytes + sort.value_bytes);
  return {.name = sort.value_bytes > 0 ? "sort_indices" : "sort",
          .cost = {5, sort.capacity * sort.key_bytes, (sort.capacity - sort.items) * sort.key_bytes},
          .pass = {2, moved, moved},
          .bits = sort.bits};
}

}  // namespace scree::traffic
