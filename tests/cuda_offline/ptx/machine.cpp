#include "tests/cuda_offline/ptx/machine.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "tests/cuda_offline/ptx/syntax.h"

namespace scree::ptx {
namespace {

// Ends a thread that waits for another, which would otherwise hang the test.
constexpr std::uint64_t kMostJumps = 50'000'000;
// The timer has to move, but it measures nothing.
constexpr std::uint64_t kNanosecondsPerLaunch = 1000;

void copy_each(const std::vector<std::span<std::byte>>& from, const std::vector<std::span<std::byte>>& to) {
  for (std::size_t i = 0; i < from.size(); ++i) {
    std::copy_n(from[i].begin(), std::min(from[i].size(), to.at(i).size()), to[i].begin());
  }
}

}  // namespace

Machine::Machine(Memory& memory, std::vector<Routine> routines, std::vector<std::uint64_t> slots)
    : memory_(&memory), routines_(std::move(routines)), slots_(std::move(slots)) {}

void Machine::launch(Routine& kernel, Extent grid, Extent block, std::span<const std::byte> arguments,
                     bool is_cooperative) {
  for (const auto parameter : kernel.parameters) {
    std::copy_n(arguments.begin(), parameter.size(), parameter.begin());
    arguments = arguments.subspan(parameter.size());
  }
  std::ranges::copy(grid, slots_.begin() + kGridSize);
  std::ranges::copy(block, slots_.begin() + kBlockSize);
  static std::uint64_t now = 0;  // of all modules
  slots_[kTimer] = now += kNanosecondsPerLaunch;
  kernel_ = &kernel;
  ++kernel.launches;
  try {
    run_blocks(grid, block, is_cooperative);
  } catch (const Fault& fault) {
    for (Routine& routine : routines_) routine.running = false;
    throw Fault(fault.kind(),
                fmt::format("{} (thread {} of {}, PTX line {})", fault.what(), block_ * volume(block) + thread_,
                            demangle(kernel.name), (next_ != nullptr ? next_ - 1 : &kernel.ops.back())->line));
  }
}

void Machine::set_index(Slot first, std::uint64_t index, Extent extent) {
  for (const std::uint32_t size : extent) {
    slots_[first++] = index % size;
    index /= size;
  }
}

void Machine::run(Routine& routine) {
  if (routine.running) throw Fault(Fault::Kind::kOther, demangle(routine.name) + " is recursive");
  for (const auto local : routine.locals) memory_->poison(local);
  routine.running = true;
  routine_ = &routine;
  run_from(routine.ops.data());
  routine.running = false;
}

void Machine::run_from(const Op* op) {
  for (next_ = op; next_ != nullptr;) {
    const Op& now = *next_++;
    if (get<bool>(now.guard) == now.guard_value) now.run(now, *this);
  }
}

void Machine::call_set_conditional(std::int64_t index) {
  const Call& call = routine_->calls[static_cast<std::size_t>(index)];
  std::uint64_t handle = 0;
  std::uint32_t value = 0;
  std::memcpy(&handle, call.arguments.at(0).data(), sizeof handle);
  std::memcpy(&value, call.arguments.at(1).data(), sizeof value);
  set_conditional(handle, value);
  ++kernel_->global_writes;
}

void Machine::call(std::int64_t index) {
  Routine* const caller = routine_;
  const Op* const resume = next_;
  const Call& call = caller->calls[static_cast<std::size_t>(index)];
  Routine& callee = routines_[call.callee];
  copy_each(call.arguments, callee.parameters);
  run(callee);
  copy_each(callee.results, call.results);
  routine_ = caller;
  next_ = resume;
}

void Machine::jump(std::int64_t target) {
  if (++jumps_ > kMostJumps) throw Fault(Fault::Kind::kOther, "a loop does not end");
  next_ = routine_->ops.data() + target;
}

std::byte* Machine::writable(const Op& op, std::size_t size) {
  const std::uint64_t address = address_of(op);
  readable(op, size);
  const Space space = memory_->space_of(address);
  if (space == Space::kConst) throw Fault(Fault::Kind::kIllegalAddress, "constant memory is written");
  if (space == Space::kGlobal && !op.is_bookkeeping) ++kernel_->global_writes;
  return memory_->bytes(address, size, space).data();
}

void Machine::refuse_misaligned(std::size_t size) {
  throw Fault(Fault::Kind::kMisaligned, fmt::format("an access of {} bytes is misaligned", size));
}

}  // namespace scree::ptx
