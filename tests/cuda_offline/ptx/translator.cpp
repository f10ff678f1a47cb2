#include "tests/cuda_offline/ptx/translator.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "tests/cuda_offline/ptx/decoder.h"

namespace scree::ptx {
namespace {

void jump(const Op& op, Machine& machine) { machine.jump(op.offset); }
void leave(const Op& /*op*/, Machine& machine) { machine.leave(); }
void wait(const Op& op, Machine& machine) { machine.wait_at(op); }
void trap(const Op& /*op*/, Machine& /*machine*/) { throw Fault(Fault::Kind::kOther, "a trap or a failed assertion"); }

// Followed by a jump for each of the table's `offset` targets.
void jump_by_index(const Op& op, Machine& machine) {
  const auto index = machine.get<std::uint32_t>(op.slots[0]);
  if (index >= op.offset) throw Fault(Fault::Kind::kOther, "an index is past the end of a jump table");
  machine.skip(index);
}

bool decode_meeting(Decoder& d) {
  Flow flow = Flow::kNext;
  if (d.is("bar") && d.take("sync") && d.operands().size() == 1 && d.operands()[0].words.at(0) == "0") {
    d.op().run = wait;
    flow = Flow::kBarrier;
  } else if (d.is("nanosleep") && d.take("u32")) {
    d.bind(wait, 1);
    flow = Flow::kSleep;
  } else if (d.is("vote") && d.take("sync") && d.take("ballot") && d.take("b32")) {
    d.bind(wait, 3);
    flow = Flow::kBallot;
  } else if (d.is("shfl") && d.take("sync") && d.take("b32") && (d.has("up") || d.has("idx"))) {
    d.bind(wait, d.operands().at(0).words.size() + 4);
    flow = d.take("up") ? Flow::kShuffleUp : Flow::kShuffle;
    d.take("idx");
  }
  d.op().flow = flow;
  return flow != Flow::kNext;
}

void decode_data_instruction(Decoder& decoder) {
  const auto is_any = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::any_of(names, [&](std::string_view name) { return decoder.is(name); });
  };
  if (is_any({"mov", "selp", "cvta", "ld", "ldu", "st", "atom", "red"})) {
    decode_move(decoder);
  } else if (is_any({"setp", "set"})) {
    decode_comparison(decoder);
  } else if (decoder.is("cvt")) {
    decode_conversion(decoder);
  } else if (decoder.peek_type().kind == 'f') {
    decode_float(decoder);
  } else if (is_any({"add", "sub", "mul", "mad", "div", "rem", "min", "max", "neg", "abs"})) {
    decode_integer(decoder);
  } else {
    decode_bits(decoder);
  }
}

class FunctionTranslator {
 public:
  FunctionTranslator(const Module& module, Symbols& symbols) : module_(&module), symbols_(&symbols) {}

  Routine translate(const Function& function) {
    routine_.name = function.name;
    routine_.is_kernel = function.is_kernel;
    routine_.max_threads = function.max_threads;
    symbols_->open_scope();
    for (const Variable& variable : function.parameters) routine_.parameters.push_back(symbols_->declare(variable));
    for (const Variable& variable : function.results) routine_.results.push_back(symbols_->declare(variable));
    for (const Statement& statement : function.body) std::visit([this](const auto& s) { add(s); }, statement);
    symbols_->close_scope();
    routine_.ops.push_back({.run = leave});
    for (const auto& [op, label] : jumps_) routine_.ops[op].offset = static_cast<std::int64_t>(find(label).first);
    return std::move(routine_);
  }

 private:
  using Place = std::pair<std::size_t, const Label*>;

  void add(Brace brace) { brace == Brace::kOpen ? symbols_->open_scope() : symbols_->close_scope(); }

  void add(const Variable& variable) {
    const auto storage = symbols_->declare(variable);
    if (variable.space == ".local") routine_.locals.push_back(storage);
    if (variable.space == ".shared") routine_.shared.push_back(storage);
  }

  void add(const Label& label) {
    if (!labels_.try_emplace(label.name, routine_.ops.size(), &label).second) {
      throw Unsupported("label " + label.name + " is used twice");
    }
  }

  void add(const Instruction& instruction) {
    try {
      Decoder decoder(instruction, *symbols_);
      if (!decode_meeting(decoder) && !decode_control(decoder)) decode_data_instruction(decoder);
      routine_.ops.push_back(decoder.finish());
      if (decoder.is("brx")) add_jump_table(instruction);
    } catch (const Unsupported& error) {
      throw Unsupported(fmt::format("{} in '{}' ({}, PTX line {})", error.what(), instruction.opcode,
                                    demangle(routine_.name), instruction.line));
    }
  }

  bool decode_control(Decoder& d) {
    if (d.is("bra")) {
      d.op().run = jump;
      d.op().flow = Flow::kJump;
      jumps_.emplace_back(routine_.ops.size(), d.operands().at(0).words.at(0));
    } else if (d.is("brx") && d.take("idx") && d.op().guard == kTrue) {
      d.op().run = jump_by_index;
      d.op().flow = Flow::kJumpTable;
      d.op().operands = 1;
      d.op().slots[0] = symbols_->slot(d.operands().at(0).words.at(0));
    } else if (d.is("call")) {
      decode_call(d);
    } else if (d.is("ret") || (d.is("exit") && routine_.is_kernel)) {
      d.bind(leave, 0);
      d.op().flow = Flow::kLeave;
    } else if (d.is("trap")) {
      d.bind(trap, 0);
    } else if (d.is("membar") || d.is("fence")) {
      d.ignore({"cta", "gl", "gpu", "sys", "sc", "acq_rel"});
      d.bind([](const Op&, Machine&) {}, 0);
    } else {
      return false;
    }
    d.take("uni");
    return true;
  }

  void add_jump_table(const Instruction& instruction) {
    const auto& targets = find(instruction.operands.at(1).words.at(0)).second->targets;
    routine_.ops.back().offset = static_cast<std::int64_t>(targets.size());
    for (const std::string& target : targets) {
      jumps_.emplace_back(routine_.ops.size(), target);
      routine_.ops.push_back({.run = jump, .line = static_cast<std::uint32_t>(instruction.line), .flow = Flow::kJump});
    }
  }

  // call (results), name, (arguments)
  void decode_call(Decoder& d) {
    Call call;
    std::string name;
    for (const Operand& operand : d.operands()) {
      if (operand.form != Operand::Form::kList) {
        name += operand.words.at(0);
        continue;
      }
      for (const std::string& word : operand.words) {
        const auto storage = symbols_->storage(word);
        if (storage.empty()) throw Unsupported("unknown way to pass " + word);
        (name.empty() ? call.results : call.arguments).push_back(storage);
      }
    }
    if (name == "__assertfail") {
      d.op().run = trap;
      return;
    }
    if (name == "cudaGraphSetConditional") {
      d.op().run = [](const Op& op, Machine& machine) { machine.call_set_conditional(op.offset); };
    } else {
      const auto callee = std::ranges::find(module_->functions, name, &Function::name);
      if (callee == module_->functions.end()) throw Unsupported("unknown function " + name);
      call.callee = static_cast<std::size_t>(callee - module_->functions.begin());
      d.op().run = [](const Op& op, Machine& machine) { machine.call(op.offset); };
    }
    d.op().offset = static_cast<std::int64_t>(routine_.calls.size());
    routine_.calls.push_back(std::move(call));
  }

  [[nodiscard]] Place find(const std::string& label) const {
    const auto entry = labels_.find(label);
    if (entry == labels_.end()) throw Unsupported("unknown label " + label);
    return entry->second;
  }

  const Module* module_;
  Symbols* symbols_;
  Routine routine_;
  std::map<std::string, Place> labels_;
  std::vector<std::pair<std::size_t, std::string>> jumps_;
};

}  // namespace

Machine translate(const Module& module, Memory& memory) {
  Symbols symbols(memory);
  for (const Variable& variable : module.variables) symbols.declare(variable);
  std::vector<Routine> routines;
  routines.reserve(module.functions.size());
  for (const Function& function : module.functions) {
    routines.push_back(FunctionTranslator(module, symbols).translate(function));
  }
  return {memory, std::move(routines), symbols.initial_slots()};
}

}  // namespace scree::ptx
