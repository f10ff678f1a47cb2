#include "tests/cuda_offline/traffic/counting_device.h"

#include <cxxabi.h>

#include <cstdlib>
#include <new>
#include <numeric>
#include <unordered_set>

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

std::string short_name(const std::type_info& type) {
  const std::unique_ptr<char, void (*)(void*)> full(abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr),
                                                    std::free);
  std::string name = full ? full.get() : type.name();
  constexpr std::string_view kPrefix = "scree::kernels::";
  for (std::size_t at = name.find(kPrefix); at != std::string::npos; at = name.find(kPrefix))
    name.erase(at, kPrefix.size());
  return name;
}

}  // namespace

CountingDevice::Memory CountingDevice::allocate(std::size_t bytes) {
  return kernels::counted(operator new(bytes, kAlignment), bytes, bytes_held_,
                          [](void* memory, std::size_t) { operator delete(memory, kAlignment); });
}

void CountingDevice::begin_launch() const {
  if (counting_) touched = std::make_unique<Sectors>();
}

void CountingDevice::end_launch(const std::type_info& kernel) {
  if (!counting_) return;
  note({.name = short_name(kernel),
        .cost = {1, kSectorBytes * touched->read.size(), kSectorBytes * touched->written.size()}});
  touched.reset();
}

void CountingDevice::note(Call call) {
  call.stage = stage_;
  if (counting_) calls_.push_back(std::move(call));
}

void CountingDevice::scan(Span<Index> in, Span<Index> out, Count count) {
  out.set(0, 0);
  std::inclusive_scan(in.data(), in.data() + live(count), out.data() + 1);
  note(scan_call(count.most));
}

void CountingDevice::sort(Span<std::uint64_t> keys, Span<std::uint64_t> sorted, Count count, Index bits) {
  std::sort(sorted.data(), std::copy_n(keys.data(), live(count), sorted.data()));
  note(sort_call({live(count), count.most, sizeof(std::uint64_t), 0, bits}));
}

void CountingDevice::sort_indices(Span<Index> keys, Span<Index> sorted, Span<Index> order, Count count, Index bits) {
  const Index items = live(count);
  std::iota(order.data(), order.data() + items, 0);
  std::stable_sort(order.data(), order.data() + items, [&](Index a, Index b) { return keys[a] < keys[b]; });
  for (Index i = 0; i < items; ++i) sorted.set(i, keys[order[i]]);
  note(sort_call({items, count.most, sizeof(Index), sizeof(Index), bits}));
}

void CountingDevice::mark_time() { note({.name = "time mark", .cost = {.launches = 1}}); }

void CountingDevice::begin_stage(kernels::Stage stage) {
  stage_ = kernels::kStageNames.at(static_cast<std::size_t>(stage));
  mark_time();
}

void CountingDevice::end_stages() {
  mark_time();
  stage_ = kNoStage;
}

}  // namespace scree::traffic

void scree::checked::on_access(const void* base, std::size_t /*size*/, std::size_t index, std::size_t count,
                               std::size_t element_bytes, Access kind) {
  if (traffic::touched)
    traffic::touch(reinterpret_cast<std::uintptr_t>(base) + index * element_bytes, count * element_bytes, kind);
}
