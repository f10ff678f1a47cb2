#include "tests/cuda_offline/checked/monitor.h"

#include <cxxabi.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>

namespace scree::checked {
namespace {

constexpr std::align_val_t kAlignment{64};
constexpr std::array kVerbs{"reads", "writes", "atomically updates"};

thread_local Monitor* active = nullptr;

const char* verb(Access kind) { return kVerbs.at(static_cast<std::size_t>(kind)); }

}  // namespace

// Outside a launch it is the host, or a CpuDevice, that holds the span.
void on_access(const void* base, std::size_t size, std::size_t index, std::size_t count, std::size_t element_bytes,
               Access kind) {
  if (active != nullptr) active->access(base, size, index, count, element_bytes, kind);
}

void* Monitor::allocate(std::size_t bytes) {
  void* memory = operator new(bytes, kAlignment);
  std::memset(memory, 0xFF, bytes);
  allocations_[reinterpret_cast<std::uintptr_t>(memory)] = {std::vector<std::uint8_t>(bytes)};
  return memory;
}

void Monitor::release(void* memory) {
  allocations_.erase(reinterpret_cast<std::uintptr_t>(memory));
  operator delete(memory, kAlignment);
}

std::size_t Monitor::bytes_held() const {
  std::size_t bytes = 0;
  for (const auto& [start, allocation] : allocations_) bytes += allocation.written.size();
  return bytes;
}

Monitor::Launch::Launch(Monitor& monitor, const char* mangled_kernel) {
  monitor.kernel_ = mangled_kernel;
  ++monitor.launch_;
  active = &monitor;
}

Monitor::Launch::~Launch() { active = nullptr; }

void Monitor::access(const void* base, std::size_t size, std::size_t index, std::size_t count,
                     std::size_t element_bytes, Access kind) {
  if (index > size || count > size - index) {
    fail(fmt::format("{} index {}, past the end of a span of {}", verb(kind), index + count - 1, size));
  }
  if (count == 0) return;
  const auto [allocation, span_offset] = locate(base, size * element_bytes);
  if (allocation->element_bytes != element_bytes) {
    if (allocation->launch == launch_) fail("sees one buffer as two types, which hides races");
    allocation->element_bytes = element_bytes;
    allocation->cells.assign(allocation->written.size() / element_bytes, Cell{0, {}});
  }
  allocation->launch = launch_;
  const std::size_t first_cell = span_offset / element_bytes;
  for (std::size_t i = index; i < index + count; ++i) visit(allocation->cells[first_cell + i], i, kind);

  std::uint8_t* written = &allocation->written[span_offset + index * element_bytes];
  if (kind == Access::kWrite) {
    std::memset(written, 1, count * element_bytes);
  } else if (std::memchr(written, 0, count * element_bytes) != nullptr) {
    fail(fmt::format("{} index {} of a span of {} elements of {} bytes, which was never written", verb(kind), index,
                     size, element_bytes));
  }
}

void Monitor::visit(Cell& cell, std::size_t index, Access kind) {
  if (cell.launch != launch_) cell = Cell{launch_, {}};
  for (const Access earlier : {Access::kRead, Access::kWrite, Access::kAtomic}) {
    if (earlier == kind && kind != Access::kWrite) continue;
    const Visitors& visitors = cell.by_kind[static_cast<std::size_t>(earlier)];
    const std::uint32_t other = visitors.first == element_ ? visitors.second : visitors.first;
    if (other != kNobody) {
      fail(fmt::format("{} index {}, which element {} {}: a race", verb(kind), index, other, verb(earlier)));
    }
  }
  Visitors& own = cell.by_kind[static_cast<std::size_t>(kind)];
  if (own.first != element_) own = {element_, own.first};
}

void Monitor::mark(const void* memory, std::size_t bytes, bool written) {
  const Place place = locate(memory, bytes);
  std::fill_n(place.allocation->written.data() + place.offset, bytes, written ? 1 : 0);
}

void Monitor::copy(void* to, const void* from, std::size_t bytes) {
  const Place target = locate(to, bytes);
  const Place source = locate(from, bytes);
  std::copy_n(source.allocation->written.data() + source.offset, bytes,
              target.allocation->written.data() + target.offset);
  std::memcpy(to, from, bytes);
}

Monitor::Place Monitor::locate(const void* memory, std::size_t bytes) {
  const auto address = reinterpret_cast<std::uintptr_t>(memory);
  auto entry = allocations_.upper_bound(address);
  if (entry != allocations_.begin()) {
    --entry;
    const std::size_t offset = address - entry->first;
    if (offset + bytes <= entry->second.written.size()) return {&entry->second, offset};
  }
  fail(fmt::format("uses {} bytes that are not inside one of the device's buffers", bytes));
}

void Monitor::fail(const std::string& what) const {
  if (active == nullptr) throw Violation("the host " + what);
  const std::unique_ptr<char, void (*)(void*)> name(abi::__cxa_demangle(kernel_, nullptr, nullptr, nullptr), std::free);
  throw Violation(fmt::format("element {} of {} {}", element_, name ? name.get() : kernel_, what));
}

}  // namespace scree::checked
