#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "tests/cuda_offline/ptx/machine.h"
#include "tests/cuda_offline/ptx/syntax.h"

namespace scree::ptx {

// Gives a slot to every register, constant and variable, and storage to every variable.
class Symbols {
 public:
  explicit Symbols(Memory& memory);

  void open_scope() { scopes_.emplace_back(); }
  void close_scope() { scopes_.pop_back(); }
  // Returns the variable's storage, which a register does not have.
  std::span<std::byte> declare(const Variable& variable);

  Slot slot(const std::string& word);
  Slot constant(std::uint64_t bits);
  [[nodiscard]] std::span<std::byte> storage(const std::string& name) const { return find(name).storage; }
  [[nodiscard]] const std::vector<std::uint64_t>& initial_slots() const { return slots_; }

 private:
  struct Symbol {
    Slot slot = 0;
    std::span<std::byte> storage;
  };

  Slot add_slot(std::uint64_t bits);
  [[nodiscard]] const Symbol& find(const std::string& name) const;

  Memory* memory_;
  std::vector<std::unordered_map<std::string, Symbol>> scopes_;
  std::unordered_map<std::uint64_t, Slot> constants_;
  std::vector<std::uint64_t> slots_;
};

}  // namespace scree::ptx
