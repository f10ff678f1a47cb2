#include "tests/cuda_offline/library/stand_ins.h"

// The shipped file, whose includes of CUB lead to the stand-ins here.
#include "kernels/core/device/cuda/library.cu"  // NOLINT(bugprone-suspicious-include)

namespace scree::emulator {
namespace {

void require_apart(std::vector<Range> ranges) {
  std::ranges::sort(ranges, {}, [](const Range& range) { return address_of(range.start); });
  for (std::size_t i = 1; i < ranges.size(); ++i) {
    require(address_of(ranges[i - 1].start) + ranges[i - 1].bytes <= address_of(ranges[i].start), cudaErrorInvalidValue,
            "two ranges overlap");
  }
}

}  // namespace

cudaError_t call_library(const char* name, void* workspace, std::size_t& workspace_bytes, std::vector<Range> ranges,
                         cudaStream_t stream, const Work& work) {
  return api_call(name, [&] {
    std::size_t needed = 1;
    for (const Range& range : ranges) needed += range.bytes / 2;
    if (workspace == nullptr) {
      workspace_bytes = needed;
      return;
    }
    require(workspace_bytes >= needed, cudaErrorInvalidValue, "the workspace is too small");
    ranges.push_back({workspace, workspace_bytes});
    require_apart(ranges);
    require_current(stream);
    enqueue(stream, [=, bytes = workspace_bytes] {
      ++device().counts.library_calls;
      device().memory.poison(device_array(static_cast<std::byte*>(workspace), bytes));
      work();
    });
  });
}

}  // namespace scree::emulator
