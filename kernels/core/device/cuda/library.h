#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

// Every use of CUB, behind plain functions, because its templates are slow to compile. Counts are the host's, so
// callers pad their input. The sorts may be called while a stream is being captured.
namespace scree::kernels::cuda {

struct Workspace {
  void* memory;
  std::size_t bytes;
  cudaStream_t stream;
};

// Enough for either sort of up to `items` items.
std::size_t workspace_bytes(std::uint32_t items);

void sort_keys(const Workspace& workspace, const std::uint64_t* keys, std::uint64_t* sorted, std::uint32_t items,
               std::uint32_t bits);
void sort_pairs(const Workspace& workspace, const std::uint32_t* keys, std::uint32_t* sorted_keys,
                const std::uint32_t* values, std::uint32_t* sorted_values, std::uint32_t items, std::uint32_t bits);

}  // namespace scree::kernels::cuda
