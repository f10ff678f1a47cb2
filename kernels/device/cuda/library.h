#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

// Every use of CUB and Thrust, behind plain functions, because their templates are slow to compile. Counts are the
// host's, so callers pad their input. All but the first three may be called while a stream is being captured.
namespace scree::kernels::cuda {

// Throws RunError, naming what was being done.
void check(cudaError_t result, const char* doing);

// Throws RunError when the card is full.
void* allocate(std::size_t bytes);
void release(void* memory) noexcept;

// Writes 0, 1, 2, ... and waits for it.
void fill_sequence(std::uint32_t* values, std::size_t count, cudaStream_t stream);

struct Workspace {
  void* memory;
  std::size_t bytes;
  cudaStream_t stream;
};

// Enough for any call below on up to `items` items.
std::size_t workspace_bytes(std::uint32_t items);

void inclusive_sum(const Workspace& workspace, const std::uint32_t* in, std::uint32_t* out, std::uint32_t items);
void sort_keys(const Workspace& workspace, const std::uint64_t* keys, std::uint64_t* sorted, std::uint32_t items,
               std::uint32_t bits);
void sort_pairs(const Workspace& workspace, const std::uint32_t* keys, std::uint32_t* sorted_keys,
                const std::uint32_t* values, std::uint32_t* sorted_values, std::uint32_t items, std::uint32_t bits);

}  // namespace scree::kernels::cuda
