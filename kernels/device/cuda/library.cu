#include "kernels/device/cuda/library.h"

#include <thrust/device_free.h>
#include <thrust/device_malloc.h>
#include <thrust/execution_policy.h>
#include <thrust/sequence.h>
#include <thrust/system_error.h>

#include <algorithm>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <string>

#include "scree/error.h"

namespace scree::kernels::cuda {
namespace {

// With no memory, each only sets `bytes` to what it needs.
void run_sum(Workspace& w, const std::uint32_t* in, std::uint32_t* out, std::uint32_t items) {
  check(cub::DeviceScan::InclusiveSum(w.memory, w.bytes, in, out, items, w.stream), "scanning");
}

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

void check(cudaError_t result, const char* doing) {
  if (result == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would report it again
  throw RunError(std::string("CUDA failed while ") + doing + ": " + cudaGetErrorString(result));
}

void* allocate(std::size_t bytes) {
  try {
    return thrust::device_malloc(bytes).get();
  } catch (const std::bad_alloc&) {
    check(cudaGetLastError(), "allocating");  // Thrust calls every failure bad_alloc, but a dead device's error stays
    throw RunError("out of GPU memory: " + std::to_string((bytes >> 20U) + 1) +
                   " MB more are needed; use fewer bodies, a larger card or the cpu back end");
  }
}

void release(void* memory) noexcept {
  try {
    thrust::device_free(thrust::device_ptr<void>(memory));
  } catch (const thrust::system_error&) {
    // The device has already failed, and that has been reported.
  }
}

void fill_sequence(std::uint32_t* values, std::size_t count, cudaStream_t stream) {
  try {
    thrust::sequence(thrust::cuda::par.on(stream), values, values + count);
  } catch (const thrust::system_error& error) {
    throw RunError(std::string("CUDA failed while filling a buffer: ") + error.what());
  }
}

std::size_t workspace_bytes(std::uint32_t items) {
  Workspace sum{};
  Workspace keys{};
  Workspace pairs{};
  run_sum(sum, nullptr, nullptr, items);
  run_sort(keys, nullptr, nullptr, items, 64);
  run_sort(pairs, nullptr, nullptr, nullptr, nullptr, items, 32);
  return std::max({sum.bytes, keys.bytes, pairs.bytes});
}

void inclusive_sum(const Workspace& workspace, const std::uint32_t* in, std::uint32_t* out, std::uint32_t items) {
  Workspace own = workspace;
  run_sum(own, in, out, items);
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
