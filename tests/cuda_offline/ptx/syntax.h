#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace scree::ptx {

// PTX that cannot be read, or that the translator does not know.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Operand {
  // a, {a, b}, [a+4], (a, b) and a|b
  enum class Form : std::uint8_t { kScalar, kVector, kAddress, kList, kPair };
  Form form = Form::kScalar;
  std::vector<std::string> words;
};

struct Instruction {
  std::string guard;   // "%p1", "!%p1" or none
  std::string opcode;  // with its modifiers: "ld.global.v4.f32"
  std::vector<Operand> operands;
  std::size_t line = 0;
};

struct Variable {
  std::string space;  // ".reg", ".param", ".local" ...
  std::string name;
  std::size_t element_bytes = 0;
  std::size_t elements = 1;
  std::size_t alignment = 0;
  std::size_t family = 0;  // %r<3> declares %r0, %r1 and %r2
  std::vector<std::string> initializer;
};

struct Label {
  std::string name;
  std::vector<std::string> targets;  // of a jump table
};

enum class Brace : std::uint8_t { kOpen, kClose };

using Statement = std::variant<Instruction, Variable, Label, Brace>;

struct Function {
  std::string name;
  bool is_kernel = false;
  std::vector<Variable> results;
  std::vector<Variable> parameters;
  std::uint64_t max_threads = 0;  // from __launch_bounds__, or 0
  std::vector<Statement> body;
};

struct Module {
  std::vector<Variable> variables;
  std::vector<Function> functions;  // those that have a body
};

// Reads the form of the text, whatever its instructions are.
Module parse(std::string_view text);

// The bits of an integer or of a 0f or 0d float.
std::uint64_t literal_bits(std::string_view word);
bool is_literal(std::string_view word);

// "ld.global.f32" gives ld, global and f32.
std::vector<std::string> split_opcode(std::string_view opcode);

// The C++ name of a function, without the kernels' namespace or a template's parameter list.
std::string demangle(const std::string& name);

}  // namespace scree::ptx
