#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "kernels/core/base/span.h"

// What the pipeline asks of a device. CpuDevice and CudaDevice each provide:
//
//   kTile                        rows in a tile of the solver's storage
//   kHasThreadPartitions         whether some threads each take their elements in order; see Count
//   thread_partitions()          how many of those there are
//   overlays_scratch()           whether arrays that are never needed at once may share memory
//   allocate(bytes)              an owner with get(); the contents are undefined
//   upload, download, copy       finished when they return
//   watch(halt)                  while *halt is not 0, no kernel runs, and scans and sorts give undefined results
//   once(kernel)                 kernel()
//   always(kernel)               the same, even after a halt
//   for_each(count, kernel)      kernel(i), in any order. A CPU calls kernel.take_lanes<Lane>(i, n) instead if there
//                                is one, for up to a lane's worth of elements. It must have the same results.
//   for_each_lane(count, kernel) kernel.run<Lane>(i) for the rows from i on; the count is a multiple of kTile. It gets
//                                AVX-512's lanes only if it has kTakes16Lanes.
//   scan(in, out, count)         out[i] = in[0] + ... + in[i - 1], for i up to and including count
//   partition(arrays, count)     see Partition
//   sort(keys, sorted, count, bits)                  by the low bits, the rest being 0; may overwrite keys
//   sort_indices(keys, sorted, order, count, bits)   the same, stable, with sorted[i] = keys[order[i]]; not in run()
//   reserve(items)               before any sort of that many items
//   run(steps, record)           the launches that record() makes, `steps` times, then one wait. It may end at a halt
//                                above kPassingHalt.
//   begin_stage(stage), end_stages(), stage_seconds()
//   forget_recording()           after a buffer has moved, or record() would launch something else
//
// fusion.h has the calls that a device may offer besides, to save launches.
namespace scree::kernels {

// How many elements a launch covers. The number lives on the device, so that a recorded step can be replayed.
struct Count {
  const Index* live = nullptr;
  Index most = 0;  // what the buffers hold. With 0 there is no launch, whatever the number.
  // If the device has thread partitions. Thread partition s takes, in order, the elements from
  // starts[s·runs + r] up to starts[(s + 1)·runs + r], for each run r.
  const Index* starts = nullptr;
  Index runs = 0;
};

// The halt that the next step clears by itself.
inline constexpr Index kPassingHalt = 1;

// A stable counting sort by a few bins. An element whose key is the number of bins is left out.
struct Partition {
  static constexpr Index kMostBins = 7;

  Span<Index> keys;
  Span<Index> order;        // the elements, bin by bin. It needs room for all.
  Span<Index> starts;       // of each bin in `order`, and then the end of the last
  Span<Index> kept_before;  // by element: how many earlier ones are in a bin. It may be empty.

  [[nodiscard]] SCREE_INLINE Index bins() const { return static_cast<Index>(starts.size()) - 1; }
};

// The parts of a step, in order. The drive is timed with the broad phase.
enum class Stage : std::int8_t { kDrive = -1, kBroadPhase, kNarrowPhase, kPrepare, kSolve, kCommit };
constexpr Stage after(Stage stage) { return static_cast<Stage>(static_cast<int>(stage) + 1); }
inline constexpr std::size_t kStageCount = 5;
inline constexpr std::array<std::string_view, kStageCount> kStageNames{"broad phase", "narrow phase", "prepare",
                                                                       "solve", "commit"};

// Frees a block, and takes it off its device's count of the bytes held.
struct Release {
  std::function<void(void*)> free_block;
  std::size_t* held = nullptr;
  std::size_t bytes = 0;

  void operator()(void* memory) const {
    *held -= bytes;
    free_block(memory);
  }
};

using CountedMemory = std::unique_ptr<void, Release>;

// Adds a new block to `held` for as long as it lives.
inline CountedMemory counted(void* memory, std::size_t bytes, std::size_t& held,
                             std::function<void(void*)> free_block) {
  held += bytes;
  return {memory, Release{std::move(free_block), &held, bytes}};
}

// Typed memory on a device.
template <class T, class Device>
class Buffer {
 public:
  // The contents are lost. The old memory goes first, to keep the peak low.
  void reset(Device& device, std::size_t size) {
    size_ = 0;
    memory_ = {};
    memory_ = device.allocate(std::max<std::size_t>(size, 1) * sizeof(T));
    size_ = size;
  }

  // The contents are kept.
  void grow(Device& device, std::size_t size) {
    if (size <= size_) return;
    Buffer larger;
    larger.reset(device, size);
    if (size_ > 0) device.copy(larger.data(), data(), size_ * sizeof(T));
    *this = std::move(larger);
  }

  void assign(Device& device, const std::vector<T>& values) {
    reset(device, values.size());
    write(device, values.data(), size_);
  }

  void write(Device& device, const T* values, std::size_t count, std::size_t first = 0) {
    if (count > 0) device.upload(data() + first, values, count * sizeof(T));
  }

  [[nodiscard]] std::vector<T> read(const Device& device, std::size_t count) const {
    std::vector<T> values(count);
    if (count > 0) device.download(values.data(), data(), count * sizeof(T));
    return values;
  }

  [[nodiscard]] T read_one(const Device& device, std::size_t i) const {
    T value{};
    device.download(&value, data() + i, sizeof(T));
    return value;
  }

  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Span<T> span() const { return {data(), size_}; }

 private:
  typename Device::Memory memory_{};
  std::size_t size_ = 0;
};

template <class Device, class... T>
void reset_all(Device& device, std::size_t size, Buffer<T, Device>&... buffers) {
  (buffers.reset(device, size), ...);
}

}  // namespace scree::kernels
