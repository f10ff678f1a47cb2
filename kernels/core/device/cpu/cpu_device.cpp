#include "kernels/core/device/cpu/cpu_device.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <atomic>
#include <cstdlib>
#include <cstring>

#include "scree/error.h"

namespace scree::kernels {
namespace {

constexpr std::size_t kCacheLine = 64;
constexpr std::size_t kHugePage = std::size_t{1} << 21U;
constexpr std::size_t kLargeBlock = 2 * kHugePage;  // it then starts on one

// Below this many elements each, waking threads costs more than it saves.
constexpr Index kRowsAThread = 256;
Index elements_a_thread(Weight weight) {
  return weight == Weight::kLight ? 128 : (weight == Weight::kMiddling ? 32 : 2);
}

void free_host_block(void* memory, std::size_t bytes) {
  // malloc would keep a block of up to 32 MB resident, and a buffer that grows never fits into it again.
  if (bytes >= kLargeBlock) madvise(memory, bytes / kHugePage * kHugePage, MADV_DONTNEED);
  std::free(memory);
}

}  // namespace

CpuDevice::Memory CpuDevice::allocate(std::size_t bytes) {
  const bool large = bytes >= kLargeBlock;
  void* memory = nullptr;
  if (bytes_held_ + bytes > memory_limit_ || posix_memalign(&memory, large ? kHugePage : kCacheLine, bytes) != 0) {
    throw RunError(
        fmt::format("out of memory: {} MB more are needed beside the {} MB in use; use fewer bodies or a "
                    "machine with more memory",
                    (bytes >> 20U) + 1, bytes_held_ >> 20U));
  }
  if (large) madvise(memory, bytes, MADV_HUGEPAGE);  // gathers miss the TLB less; a refusal does no harm
  return counted(memory, bytes, bytes_held_, [bytes](void* block) { free_host_block(block, bytes); });
}

// Most of a large copy's time goes to the first touch of each page, which threads can share.
void CpuDevice::copy(void* to, const void* from, std::size_t bytes) const {
  share_tasks(bytes >= kLargeBlock ? threads_ : 1, static_cast<Index>((bytes + kHugePage - 1) / kHugePage),
              [&](Index /*share*/, Index page) {
                const std::size_t first = page * kHugePage;
                std::memcpy(static_cast<char*>(to) + first, static_cast<const char*>(from) + first,
                            std::min(kHugePage, bytes - first));
              });
}

// All or one, since each has its thread partition.
Index CpuDevice::threads_for(Index elements, Index elements_a_thread) const {
  return elements >= 2 * elements_a_thread && !is_alone_ ? threads_ : 1;
}

// Each thread starts on its own share, whose data it mostly has from the last launch, and then helps the others.
void CpuDevice::share_unevenly(Count count, Weight weight, Job job) const {
  if (count.runs > 0) return share_evenly(count, job);
  const Index elements = live(count);
  const Index threads = threads_for(elements, elements_a_thread(weight));
  if (threads == 1) return job(0, elements);
  constexpr Index kChunksAShare = 32;
  const Index least = std::max(elements_a_thread(weight) / 2, 1U);  // in a chunk
  struct alignas(kCacheLine) Cursor {
    std::atomic<Index> taken{0};
  };
  std::vector<Cursor> cursors(thread_partitions());
  const Index grain = weight == Weight::kLight || elements >= 4 * kTile * threads ? kTile : 1;
  const std::uint64_t grains = (elements + grain - 1) / grain;
  const auto chunks = static_cast<Index>(std::clamp<std::uint64_t>(grains * grain / threads / least, 1, kChunksAShare));
  const auto start_of = [&](Index chunk) {
    return static_cast<Index>(std::min<std::uint64_t>(grains * chunk / chunks / threads * grain, elements));
  };
  on_threads(threads, [&](Index own) {
    for (Index i = 0; i < threads; ++i) {
      const Index share = (own + i) % threads;
      while (cursors[share].taken.load(std::memory_order_relaxed) < chunks) {
        const Index k = cursors[share].taken.fetch_add(1, std::memory_order_relaxed);
        if (k < chunks) job(start_of(share * chunks + k), start_of(share * chunks + k + 1));
      }
    }
  });
}

// A thread gets the same rows in every pass, and with them mostly the same bodies, so both stay in its cache.
void CpuDevice::share_evenly(Count count, Job job) const {
  const Index elements = live(count);
  const Index threads = threads_for(elements, kRowsAThread);
  if (threads == 1) return job(0, elements);
  const std::uint64_t tiles = elements / kTile;
  on_threads(threads, [&](Index thread_partition) {
    if (count.runs == 0) {
      job(static_cast<Index>(tiles * thread_partition / thread_partitions()) * kTile,
          static_cast<Index>(tiles * (thread_partition + 1) / thread_partitions()) * kTile);
    }
    for (Index run = thread_partition * count.runs; run < (thread_partition + 1) * count.runs; ++run) {
      job(count.starts[run], count.starts[run + count.runs]);
    }
  });
}

void CpuDevice::run(Index steps, JobRef<> record) {
  for (Index step = 0; step < steps && *halt_ <= kPassingHalt; ++step) {
    const Clock::time_point start = Clock::now();
    is_alone_ = !choice_.shares();
    record();
    is_alone_ = false;
    if (*halt_ == 0) choice_.note(std::chrono::duration<double>(Clock::now() - start).count());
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
