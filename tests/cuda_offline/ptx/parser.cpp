#include <algorithm>
#include <utility>

#include "tests/cuda_offline/ptx/syntax.h"
#include "tests/cuda_offline/ptx/tokens.h"

namespace scree::ptx {
namespace {

bool one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_space(std::string_view word) {
  return one_of(word, {".reg", ".param", ".local", ".global", ".const", ".shared"});
}

std::size_t type_bytes(std::string_view word) {
  if (word == ".pred") return 1;
  if (word.size() < 3 || !one_of(word.substr(0, 2), {".b", ".u", ".s", ".f"})) return 0;
  return is_literal(word.substr(2)) ? literal_bits(word.substr(2)) / 8 : 0;
}

std::vector<std::string> words_until(Tokens& tokens, std::string_view end) {
  std::vector<std::string> words;
  while (!tokens.accept(end)) {
    std::string word = tokens.next();
    if (!one_of(word, {",", "+", "{", "}"})) words.push_back(std::move(word));
  }
  return words;
}

Variable parse_variable_type(Tokens& tokens) {
  Variable variable;
  variable.space = tokens.next();
  bool of_pointee = false;  // what follows .ptr describes the memory pointed to
  while (tokens.peek().starts_with('.')) {
    const std::string word = tokens.next();
    if (word == ".align") {
      const std::uint64_t alignment = literal_bits(tokens.next());
      if (!of_pointee) variable.alignment = alignment;
    } else if (word == ".ptr") {
      of_pointee = true;
    } else if (!of_pointee) {
      variable.element_bytes = type_bytes(word);
      if (variable.element_bytes == 0) tokens.fail("unknown type " + word);
    }
  }
  variable.alignment = std::max(variable.alignment, variable.element_bytes);
  return variable;
}

Variable parse_variable_name(Tokens& tokens, Variable variable) {
  variable.name = tokens.next();
  if (tokens.accept("<")) variable.family = literal_bits(words_until(tokens, ">").at(0));
  while (tokens.accept("[")) {
    const auto size = words_until(tokens, "]");
    variable.elements *= size.empty() ? 0 : literal_bits(size[0]);
  }
  return variable;
}

template <class Sequence>
void parse_variables(Tokens& tokens, Sequence& into) {
  const Variable type = parse_variable_type(tokens);
  for (bool more = true; more;) {
    Variable variable = parse_variable_name(tokens, type);
    more = tokens.accept(",");
    if (tokens.accept("=")) {
      variable.initializer = words_until(tokens, ";");
    } else if (!more) {
      tokens.expect(";");
    }
    into.emplace_back(std::move(variable));
  }
}

std::vector<Variable> parse_parameters(Tokens& tokens) {
  std::vector<Variable> parameters;
  if (!tokens.accept("(")) return parameters;
  while (!tokens.accept(")")) {
    parameters.push_back(parse_variable_name(tokens, parse_variable_type(tokens)));
    tokens.accept(",");
  }
  return parameters;
}

Operand parse_operand(Tokens& tokens) {
  using Form = Operand::Form;
  if (tokens.accept("{")) return {Form::kVector, words_until(tokens, "}")};
  if (tokens.accept("[")) return {Form::kAddress, words_until(tokens, "]")};
  if (tokens.accept("(")) return {Form::kList, words_until(tokens, ")")};
  Operand operand{Form::kScalar, {tokens.next()}};
  if (tokens.peek() == "|" || tokens.peek() == "+") {
    operand.form = tokens.next() == "|" ? Form::kPair : Form::kAddress;
    operand.words.push_back(tokens.next());
  }
  return operand;
}

Statement parse_label_or_instruction(Tokens& tokens) {
  Instruction instruction;
  instruction.line = tokens.line();
  if (tokens.accept("@")) instruction.guard = tokens.next();
  instruction.opcode = tokens.next();
  if (tokens.accept(":")) {
    Label label{instruction.opcode, {}};
    if (tokens.accept(".branchtargets")) label.targets = words_until(tokens, ";");
    return label;
  }
  while (!tokens.accept(";")) {
    instruction.operands.push_back(parse_operand(tokens));
    tokens.accept(",");
  }
  return instruction;
}

std::vector<Statement> parse_body(Tokens& tokens) {
  std::vector<Statement> body;
  for (int depth = 0; depth > 0 || body.empty();) {
    if (tokens.accept("{")) {
      body.emplace_back(Brace::kOpen);
      ++depth;
    } else if (tokens.accept("}")) {
      body.emplace_back(Brace::kClose);
      --depth;
    } else if (is_space(tokens.peek())) {
      parse_variables(tokens, body);
    } else if (tokens.accept(".pragma")) {
      words_until(tokens, ";");
    } else if (tokens.peek() == ".loc") {
      tokens.skip_line();
    } else {
      body.push_back(parse_label_or_instruction(tokens));
    }
  }
  return body;
}

void parse_tuning(Tokens& tokens, Function& function) {
  while (tokens.peek().starts_with('.')) {
    const std::string directive = tokens.next();
    if (!one_of(directive, {".maxntid", ".minnctapersm", ".maxnreg", ".noreturn"})) {
      tokens.fail("unknown directive " + directive);
    }
    std::uint64_t product = 1;
    while (is_literal(tokens.peek())) {
      product *= literal_bits(tokens.next());
      tokens.accept(",");
    }
    if (directive == ".maxntid") function.max_threads = product;
  }
}

void parse_function(Tokens& tokens, Module& module) {
  Function function;
  function.is_kernel = tokens.next() == ".entry";
  function.results = parse_parameters(tokens);
  function.name = tokens.next();
  function.parameters = parse_parameters(tokens);
  parse_tuning(tokens, function);
  if (tokens.accept(";")) return;
  function.body = parse_body(tokens);
  module.functions.push_back(std::move(function));
}

}  // namespace

Module parse(std::string_view text) {
  Module module;
  for (Tokens tokens(text); !tokens.done();) {
    const std::string_view word = tokens.peek();
    if (one_of(word, {".version", ".target", ".address_size", ".file"})) {
      tokens.skip_line();
    } else if (one_of(word, {".visible", ".weak", ".extern"})) {
      tokens.next();
    } else if (one_of(word, {".entry", ".func"})) {
      parse_function(tokens, module);
    } else if (is_space(word)) {
      parse_variables(tokens, module.variables);
    } else if (word == ".section") {  // line information
      words_until(tokens, "}");
    } else {
      tokens.fail("unknown directive " + std::string(word));
    }
  }
  return module;
}

}  // namespace scree::ptx
