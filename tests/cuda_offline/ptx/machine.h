#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "tests/cuda_offline/ptx/memory.h"

namespace scree::ptx {

class Machine;

// An index into the machine's one file of registers, constants and addresses of variables.
using Slot = std::uint32_t;

// The first slots. Each of the four special vectors takes three.
enum FixedSlot : Slot {
  kTrue,
  kDiscard,
  kTimer,
  kThreadIndex,
  kBlockSize = kThreadIndex + 3,
  kBlockIndex = kBlockSize + 3,
  kGridSize = kBlockIndex + 3,
  kFixedSlots = kGridSize + 3
};

// Where a thread goes from an instruction. From kBarrier on it waits for others: asleep, for other blocks.
enum class Flow : std::uint8_t { kNext, kJump, kJumpTable, kLeave, kBarrier, kSleep, kShuffle, kShuffleUp, kBallot };

// One PTX instruction, translated into the C++ function that carries it out.
struct Op {
  void (*run)(const Op&, Machine&) = nullptr;
  std::array<Slot, 6> slots{};  // in the order of the operands, but for an address
  Slot guard = kTrue;
  Slot address = 0;
  std::uint32_t line = 0;
  std::int64_t offset = 0;  // from the address; or the index of a jump's target or of a call
  Space space = Space::kGeneric;
  bool guard_value = true;
  std::uint8_t mode = 0;      // the length of a vector, or the outcomes that satisfy a comparison
  std::uint8_t operands = 0;  // the slots in use
  std::uint8_t results = 0;   // those of them, from the first on, that it writes
  Flow flow = Flow::kNext;
  bool is_bookkeeping = false;
};

struct Call {
  std::size_t callee = 0;
  std::vector<std::span<std::byte>> arguments;
  std::vector<std::span<std::byte>> results;
};

struct Routine {
  std::string name;
  bool is_kernel = false;
  std::uint64_t max_threads = 0;
  std::vector<std::span<std::byte>> parameters;
  std::vector<std::span<std::byte>> results;
  std::vector<std::span<std::byte>> locals;
  std::vector<std::span<std::byte>> shared;
  std::vector<Op> ops;
  std::map<const Op*, std::vector<Slot>> kept_while_waiting;  // empty until a thread has waited
  std::vector<Call> calls;
  bool running = false;
  std::uint64_t launches = 0;
  std::uint64_t global_writes = 0;  // by all launches of a kernel
};

using Extent = std::array<std::uint32_t, 3>;

inline std::uint64_t volume(Extent extent) { return std::uint64_t{extent[0]} * extent[1] * extent[2]; }

// For each op at which threads wait: the registers that it or a later one may read before they are written again.
std::map<const Op*, std::vector<Slot>> live_registers(const std::vector<Op>& ops);

// Runs a translated module, one thread at a time, each until it ends or waits for others. Every function has one frame,
// so recursion is refused, and so is waiting within a call.
class Machine {
 public:
  Machine(Memory& memory, std::vector<Routine> routines, std::vector<std::uint64_t> slots);

  [[nodiscard]] std::span<Routine> routines() { return routines_; }
  // `arguments` holds the kernel's parameters end to end. Only in a cooperative launch may a block wait for another.
  // Throws Fault.
  void launch(Routine& kernel, Extent grid, Extent block, std::span<const std::byte> arguments,
              bool is_cooperative = false);

  // What cudaGraphSetConditional does.
  std::function<void(std::uint64_t handle, std::uint32_t value)> set_conditional;

  // The rest is for the instructions. A slot holds a value extended by its sign, so any narrower read is right.
  template <class T>
  [[nodiscard]] T get(Slot slot) const {
    if constexpr (std::is_floating_point_v<T>) {
      return std::bit_cast<T>(static_cast<BitsOf<T>>(slots_[slot]));
    } else {
      return static_cast<T>(slots_[slot]);
    }
  }

  template <class T>
  void set(Slot slot, T value) {
    if constexpr (std::is_floating_point_v<T>) {
      slots_[slot] = std::bit_cast<BitsOf<T>>(value);
    } else {
      slots_[slot] = static_cast<std::uint64_t>(value);  // NOLINT(bugprone-signed-char-misuse): the sign is wanted
    }
  }

  const std::byte* readable(const Op& op, std::size_t size) {
    const std::uint64_t address = address_of(op);
    const std::byte* bytes = memory_->bytes(address, size, op.space).data();
    if ((address & (size - 1)) != 0) refuse_misaligned(size);
    return bytes;
  }
  std::byte* writable(const Op& op, std::size_t size);

  void jump(std::int64_t target);
  void skip(std::uint32_t ops) { next_ += ops; }
  void call(std::int64_t index);
  void leave() { next_ = nullptr; }
  void wait_at(const Op& op);
  void call_set_conditional(std::int64_t index);

 private:
  template <class T>
  using BitsOf = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

  [[nodiscard]] std::uint64_t address_of(const Op& op) const {
    return slots_[op.address] + static_cast<std::uint64_t>(op.offset);
  }
  [[noreturn]] static void refuse_misaligned(std::size_t size);
  void set_index(Slot first, std::uint64_t index, Extent extent);
  void run(Routine& routine);
  void run_from(const Op* op);

  // blocks.cpp
  struct Thread;
  struct Block;
  void run_blocks(Extent grid, Extent extent, bool is_cooperative);
  void run_block(Block& block, Extent extent);
  void run_thread(Thread& thread, std::uint64_t number, Extent block, std::span<const std::uint32_t> offers);
  void run_warp(std::span<Thread> warp, std::uint64_t first_thread, Extent block);
  void resume(Thread& thread, std::uint32_t lane, std::span<const std::uint32_t> offers);
  void suspend(Thread& thread);

  Memory* memory_;
  std::vector<Routine> routines_;
  std::vector<std::uint64_t> slots_;
  Routine* kernel_ = nullptr;
  Routine* routine_ = nullptr;
  const Op* next_ = nullptr;
  const Op* waiting_at_ = nullptr;
  std::uint64_t block_ = 0;
  std::uint64_t thread_ = 0;    // in its block
  std::uint64_t meetings_ = 0;  // of whole blocks, at barriers and at their ends
  std::uint64_t jumps_ = 0;
};

}  // namespace scree::ptx
