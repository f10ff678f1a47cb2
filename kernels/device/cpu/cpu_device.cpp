#include "kernels/device/cpu/cpu_device.h"

#include <fmt/core.h>
#include <omp.h>
#include <sys/mman.h>

#include <cstdlib>

#include "scree/error.h"

namespace scree::kernels {
namespace {

constexpr std::size_t kCacheLine = 64;
constexpr std::size_t kHugePage = std::size_t{1} << 21U;
// Below this many elements each, waking threads costs more than it saves.
constexpr Index kElementsAThread = 256;

}  // namespace

void CpuDevice::Release::operator()(void* memory) const {
  *held -= bytes;
  std::free(memory);
}

CpuDevice::Memory CpuDevice::allocate(std::size_t bytes) {
  const bool large = bytes >= 2 * kHugePage;
  void* memory = nullptr;
  if (bytes_held_ + bytes > memory_limit_ || posix_memalign(&memory, large ? kHugePage : kCacheLine, bytes) != 0) {
    throw RunError(
        fmt::format("out of memory: {} MB more are needed beside the {} MB in use; use fewer bodies or a "
                    "machine with more memory",
                    (bytes >> 20U) + 1, bytes_held_ >> 20U));
  }
  if (large) madvise(memory, bytes, MADV_HUGEPAGE);  // gathers miss the TLB less; a refusal does no harm
  bytes_held_ += bytes;
  return {memory, Release{&bytes_held_, bytes}};
}

// All or one: libgomp ends and restarts threads when a team's size changes.
int CpuDevice::threads_for(Index elements, Index elements_a_thread) const {
  return elements >= 2 * elements_a_thread ? threads_ : 1;
}

void CpuDevice::share_unevenly(Index elements, Job job) const {
  const int threads = threads_for(elements, kElementsAThread);
  if (threads == 1) return job(0, elements);
  const Index chunk = round_up(elements / (16 * static_cast<Index>(threads)) + 1, 8 * kTile);
#pragma omp parallel for schedule(dynamic) num_threads(threads)
  for (Index first = 0; first < elements; first += chunk) job(first, std::min(first + chunk, elements));
}

// A thread gets the same rows in every pass, and with them mostly the same bodies, so both stay in its cache.
void CpuDevice::share_evenly(Count count, Job job) const {
  const Index elements = live(count);
  const int threads = threads_for(elements, kElementsAThread);
  if (threads == 1) return job(0, elements);
#pragma omp parallel num_threads(threads)
  {
    const auto thread = static_cast<std::uint64_t>(omp_get_thread_num());
    const auto team = static_cast<std::uint64_t>(omp_get_num_threads());
    Index first = 0;
    for (Index part = 0; part <= count.split_count; ++part) {
      const Index last = part < count.split_count ? count.splits[part] : elements;
      const Index tiles = (last - first) / kTile;
      job(first + static_cast<Index>(tiles * thread / team) * kTile,
          first + static_cast<Index>(tiles * (thread + 1) / team) * kTile);
      first = last;
    }
  }
}

void CpuDevice::begin_stage(Stage stage) {
  end_stages();
  stage_ = static_cast<std::size_t>(stage);
}

void CpuDevice::end_stages() {
  const Clock::time_point now = Clock::now();
  if (stage_ < kStageCount) stage_seconds_[stage_] += std::chrono::duration<double>(now - stage_start_).count();
  stage_ = kStageCount;
  stage_start_ = now;
}

}  // namespace scree::kernels
