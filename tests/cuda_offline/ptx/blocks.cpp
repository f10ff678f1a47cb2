// The threads of a block, and their meetings at barriers and in warps. A warp runs as far as it can before the next
// begins, which is the schedule that is hardest on a missing barrier.
#include <algorithm>
#include <utility>

#include "tests/cuda_offline/ptx/machine.h"

namespace scree::ptx {
namespace {

constexpr std::uint32_t kWarp = 32;

void require_of_block(bool condition, const char* otherwise) {
  if (!condition) throw Fault(Fault::Kind::kOther, otherwise);
}

using Variables = std::vector<std::span<std::byte>>;

void save(const Variables& variables, std::vector<std::byte>& bytes) {
  bytes.clear();
  for (const auto variable : variables) bytes.insert(bytes.end(), variable.begin(), variable.end());
}

void restore(const std::vector<std::byte>& bytes, const Variables& variables) {
  auto next = bytes.begin();
  for (const auto variable : variables) next = std::ranges::copy_n(next, std::ssize(variable), variable.begin()).in;
}

}  // namespace

struct Machine::Thread {
  bool has_begun = false;
  const Op* waits_at = nullptr;  // none once it has ended
  std::uint32_t offer = 0;       // to the others of its warp
  std::vector<std::uint64_t> registers;
  std::vector<std::byte> stack;
};

struct Machine::Block {
  std::uint64_t number;
  std::vector<Thread> threads;
  bool sleeps = false;
  std::vector<std::byte> shared{};  // meanwhile
};

// Last thread first, so that nothing passes by sharing the order of the CPU back end.
void Machine::run_blocks(Extent grid, Extent extent, bool is_cooperative) {
  std::vector<Block> sleeping;
  const auto take_turn = [&](Block block) {
    block_ = block.number;
    set_index(kBlockIndex, block_, grid);
    if (block.sleeps) {
      restore(block.shared, kernel_->shared);
    } else {
      for (const auto variable : kernel_->shared) memory_->poison(variable);
    }
    run_block(block, extent);
    if (!block.sleeps) return;
    require_of_block(is_cooperative, "a block waits for another, which only a cooperative launch may do");
    save(kernel_->shared, block.shared);
    sleeping.push_back(std::move(block));
  };
  for (std::uint64_t number = volume(grid); number-- > 0;) take_turn({number, std::vector<Thread>(volume(extent))});
  while (!sleeping.empty()) {
    const std::uint64_t before = meetings_;
    for (Block& block : std::exchange(sleeping, {})) take_turn(std::move(block));
    require_of_block(meetings_ > before, "blocks wait for each other for ever");
  }
}

// Until it ends, or a thread of it sleeps.
void Machine::run_block(Block& block, Extent extent) {
  std::vector<Thread>& threads = block.threads;
  const auto sleeps = [](const Thread& thread) {
    return thread.waits_at != nullptr && thread.waits_at->flow == Flow::kSleep;
  };
  do {
    if (block.sleeps) {
      for (std::size_t i = threads.size(); i-- > 0;) {
        if (sleeps(threads[i])) run_thread(threads[i], i, extent, {});
      }
    } else {
      for (std::size_t end = threads.size(); end > 0;) {
        const std::size_t first = (end - 1) / kWarp * kWarp;
        run_warp(std::span(threads).subspan(first, end - first), first, extent);
        end = first;
      }
    }
    block.sleeps = std::ranges::any_of(threads, sleeps);
    if (block.sleeps) return;
    require_of_block(std::ranges::count(threads, threads.front().waits_at, &Thread::waits_at) == std::ssize(threads),
                     "not every thread of a block comes to a barrier");
    ++meetings_;
  } while (threads.front().waits_at != nullptr);
}

void Machine::run_warp(std::span<Thread> warp, std::uint64_t first_thread, Extent block) {
  const auto waits_for_warp = [](const Thread& thread) {
    return thread.waits_at != nullptr && thread.waits_at->flow > Flow::kSleep;
  };
  while (true) {
    std::array<std::uint32_t, kWarp> offers{};
    std::ranges::transform(warp, offers.begin(), &Thread::offer);
    for (std::size_t lane = warp.size(); lane-- > 0;) run_thread(warp[lane], first_thread + lane, block, offers);
    if (std::ranges::none_of(warp, waits_for_warp)) return;
    require_of_block(std::ranges::count(warp, warp.front().waits_at, &Thread::waits_at) == kWarp,
                     "not every lane of a warp comes to its instruction");
  }
}

void Machine::run_thread(Thread& thread, std::uint64_t number, Extent block, std::span<const std::uint32_t> offers) {
  thread_ = number;
  set_index(kThreadIndex, thread_, block);
  jumps_ = 0;
  waiting_at_ = nullptr;
  std::exchange(thread.has_begun, true) ? resume(thread, number % kWarp, offers) : run(*kernel_);
  suspend(thread);
}

void Machine::wait_at(const Op& op) {
  require_of_block(routine_ == kernel_, "a thread waits within a call");
  require_of_block(op.flow <= Flow::kSleep || get<std::uint32_t>(op.slots[op.operands - 1]) == ~0U,
                   "only whole warps are known");
  waiting_at_ = &op;
  leave();
}

void Machine::suspend(Thread& thread) {
  thread.waits_at = waiting_at_;
  if (waiting_at_ == nullptr) return;
  if (kernel_->kept_while_waiting.empty()) kernel_->kept_while_waiting = live_registers(kernel_->ops);
  thread.offer = get<std::uint32_t>(waiting_at_->slots[waiting_at_->results]);
  const std::vector<Slot>& kept = kernel_->kept_while_waiting.at(waiting_at_);
  thread.registers.resize(kept.size());
  std::ranges::transform(kept, thread.registers.begin(), [this](Slot slot) { return slots_[slot]; });
  save(kernel_->locals, thread.stack);
}

void Machine::resume(Thread& thread, std::uint32_t lane, std::span<const std::uint32_t> offers) {
  const Op& op = *thread.waits_at;
  auto value = thread.registers.begin();
  for (const Slot slot : kernel_->kept_while_waiting.at(&op)) slots_[slot] = *value++;
  restore(thread.stack, kernel_->locals);

  if (op.flow == Flow::kBallot) {
    std::uint32_t votes = 0;
    for (std::uint32_t other = 0; other < kWarp; ++other) votes |= (offers[other] != 0 ? 1U : 0U) << other;
    set(op.slots[0], votes);
  } else if (op.flow > Flow::kSleep) {
    const bool is_up = op.flow == Flow::kShuffleUp;
    const std::uint32_t number = get<std::uint32_t>(op.slots[op.results + 1]) % kWarp;
    require_of_block(get<std::uint32_t>(op.slots[op.results + 2]) == (is_up ? 0 : kWarp - 1),
                     "only whole warps are known");
    const bool is_in_range = !is_up || number <= lane;
    set(op.slots[0], offers[is_up ? lane - (is_in_range ? number : 0) : number]);
    if (op.results > 1) set(op.slots[1], is_in_range);
  }
  routine_ = kernel_;
  run_from(&op + 1);
}

}  // namespace scree::ptx
