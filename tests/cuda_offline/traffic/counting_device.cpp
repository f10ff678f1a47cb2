#include "tests/cuda_offline/traffic/counting_device.h"

#include <new>
#include <numeric>
#include <unordered_set>

#include "kernels/core/device/kernel_name.h"
#include "tests/support/partition.h"

namespace scree::traffic {
namespace {

constexpr std::size_t kSectorBytes = 32;
constexpr std::align_val_t kAlignment{256};  // as cudaMalloc's

struct Sectors {
  std::unordered_set<std::uintptr_t> read;
  std::unordered_set<std::uintptr_t> written;
};

// Of the launch that is being counted, if one is.
std::unique_ptr<Sectors> touched;

// Out of line, so that an access that is not counted costs only a test.
[[gnu::noinline, gnu::cold]] void touch(std::uintptr_t address, std::size_t bytes, checked::Access kind) {
  if (bytes == 0) return;
  for (std::uintptr_t sector = address / kSectorBytes; sector * kSectorBytes < address + bytes; ++sector) {
    if (kind != checked::Access::kWrite) touched->read.insert(sector);
    if (kind != checked::Access::kRead) touched->written.insert(sector);
  }
}

}  // namespace

CountingDevice::Memory CountingDevice::allocate(std::size_t bytes) {
  return kernels::counted(operator new(bytes, kAlignment), bytes, bytes_held_,
                          [](void* memory) { operator delete(memory, kAlignment); });
}

void CountingDevice::begin_launch() const {
  if (counting_) touched = std::make_unique<Sectors>();
}

void CountingDevice::end_launch(const std::type_info& kernel) {
  if (!counting_) return;
  note({.name = kernels::kernel_name(kernel),
        .cost = {kSectorBytes * touched->read.size(), kSectorBytes * touched->written.size()}});
  touched.reset();
}

void CountingDevice::note(Call call) {
  call.stage = stage_;
  if (counting_) calls_.push_back(std::move(call));
}

void CountingDevice::scan(Span<Index> in, Span<Index> out, Count count) {
  out.set(0, 0);
  std::inclusive_scan(in.data(), in.data() + live(count), out.data() + 1);
  note(scan_call(live(count)));
}

void CountingDevice::sort(Span<std::uint64_t> keys, Span<std::uint64_t> sorted, Count count, Index bits) {
  std::sort(sorted.data(), std::copy_n(keys.data(), live(count), sorted.data()));
  note(sort_call(live(count), count.most, bits));
}

void CountingDevice::partition(const kernels::Partition& arrays, Count count) {
  const Index items = live(count);
  test::partition_serially(arrays, items);
  note(partition_call(items, arrays.starts[arrays.bins()] + (arrays.kept_before.size() > 0 ? items : 0)));
}

}  // namespace scree::traffic

void scree::checked::on_access(const void* base, std::size_t /*size*/, std::size_t index, std::size_t count,
                               std::size_t element_bytes, Access kind) {
  if (traffic::touched)
    traffic::touch(reinterpret_cast<std::uintptr_t>(base) + index * element_bytes, count * element_bytes, kind);
}
