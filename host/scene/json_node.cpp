#include "host/scene/json_node.h"

#include <fmt/format.h>

#include <cmath>

#include "host/base/field_error.h"
#include "scree/error.h"

namespace scree::scene_file {
namespace {

struct Describe {
  std::string operator()(std::nullptr_t) const { return "null"; }
  std::string operator()(const std::string& text) const { return "the text " + model::in_quotes(text); }
  std::string operator()(const Json::Array& array) const { return fmt::format("an array of {}", array.size()); }
  std::string operator()(const Json::Object& /*object*/) const { return "an object"; }

  template <class Scalar>
  std::string operator()(Scalar value) const {
    return fmt::format("{}", value);
  }
};

bool is_value_in_quotes(const Json& json) {
  const auto* text = std::get_if<std::string>(&json.value);
  if (text == nullptr || text->empty()) return false;
  return *text == "true" || *text == "false" || text->find_first_not_of("0123456789.eE+-") == std::string::npos;
}

}  // namespace

std::string describe(const Json& json) { return std::visit(Describe{}, json.value); }

std::string Node::path() const {
  std::vector<const Node*> chain;
  for (const Node* node = this; node->parent_ != nullptr; node = node->parent_) chain.push_back(node);
  std::reverse(chain.begin(), chain.end());
  std::string result;
  for (const Node* node : chain) {
    result =
        node->key_ != nullptr ? model::member_path(result, *node->key_) : fmt::format("{}[{}]", result, node->index_);
  }
  return result;
}

std::string Node::message(std::string_view problem) const {
  return fmt::format("{}: {}", parent_ == nullptr ? "top level" : path(), problem);
}

void Node::fail_expecting(std::string_view expected) const {
  std::string problem = fmt::format("expected {}, but found {}", expected, describe(*json_));
  if (is_value_in_quotes(*json_)) problem += "; write it without quotes";
  if (is<std::nullptr_t>() && key_ != nullptr) problem += "; for a default, leave the key out";
  fail(problem);
}

const Json::Array& Node::array() const {
  if (!is<Json::Array>()) fail_expecting("an array [...]");
  return std::get<Json::Array>(json_->value);
}

const Json::Object& Node::object() const {
  if (!is<Json::Object>()) fail_expecting("an object {...}");
  return std::get<Json::Object>(json_->value);
}

const std::string& Node::text() const {
  if (!is<std::string>()) fail_expecting("text in double quotes");
  return std::get<std::string>(json_->value);
}

double Node::number() const {
  if (is<std::uint64_t>()) return static_cast<double>(std::get<std::uint64_t>(json_->value));
  if (!is<double>()) fail_expecting("a number");
  return std::get<double>(json_->value);
}

std::uint64_t Node::whole_number(std::uint64_t least, std::uint64_t most) const {
  const double* real = std::get_if<double>(&json_->value);
  if (is<std::uint64_t>() || (real != nullptr && *real >= 0 && *real < 0x1p64 && *real == std::floor(*real))) {
    const std::uint64_t value =
        real != nullptr ? static_cast<std::uint64_t>(*real) : std::get<std::uint64_t>(json_->value);
    if (value >= least && value <= most) return value;
  }
  fail_expecting(fmt::format("a whole number from {} to the limit of {}", least, most));
}

void Node::expect_array_of(std::size_t size, std::string_view expected) const {
  if (!is<Json::Array>() || array().size() != size) fail_expecting(expected);
}

void Node::get(bool& out) const {
  if (!is<bool>()) fail_expecting("true or false");
  out = std::get<bool>(json_->value);
}

Vec3 Node::number_or_vector() const {
  if (is_number()) return {number(), number(), number()};
  expect_array_of(3, "a number, or 3 numbers [x, y, z]");
  return vector();
}

Vec3 Node::vector() const {
  expect_array_of(3, "3 numbers [x, y, z]");
  return {Node(*this, 0).number(), Node(*this, 1).number(), Node(*this, 2).number()};
}

void Node::get(Quat& out) const {
  expect_array_of(4, "a quaternion of 4 numbers [x, y, z, w]");
  out = {Node(*this, 0).number(), Node(*this, 1).number(), Node(*this, 2).number(), Node(*this, 3).number()};
}

void Node::get(Color& out) const {
  constexpr std::string_view kExpected = R"(3 numbers [red, green, blue] from 0 to 1, or text such as "#c8a165")";
  if (!is<std::string>()) {
    expect_array_of(3, kExpected);
    for (std::size_t i = 0; i < 3; ++i) out[i] = Node(*this, i).number();
    return;
  }
  const std::string& hex = text();
  if (hex.size() != 7 || hex[0] != '#' || hex.find_first_not_of("0123456789abcdefABCDEF", 1) != std::string::npos) {
    fail_expecting(kExpected);
  }
  for (std::size_t i = 0; i < 3; ++i) out[i] = std::stoi(hex.substr(1 + 2 * i, 2), nullptr, 16) / 255.0;
}

void Node::get(JointLimits& out) const {
  expect_array_of(2, "2 numbers [lower, upper]");
  out = {Node(*this, 0).number(), Node(*this, 1).number()};
}

void Node::get(std::array<bool, 3>& axes) const {
  if (!is<std::string>() || text().find_first_not_of("xyz") != std::string::npos) {
    fail_expecting(R"(letters out of x, y and z, such as "xz")");
  }
  axes = {};
  for (const char letter : text()) axes[static_cast<std::size_t>(letter - 'x')] = true;
}

void Node::get(std::array<double, 2>& out) const {
  if (!is_number()) expect_array_of(2, "a number, or 2 numbers [x, y]");
  for (std::size_t i = 0; i < 2; ++i) out[i] = is_number() ? number() : Node(*this, i).number();
}

Fields::Fields(const Node& node) : node_(&node) { known_.reserve(32); }

std::optional<Node> Fields::peek(std::string_view key) const {
  for (const Json::Member& member : node_->object()) {
    if (member.key == key) return Node(*node_, member);
  }
  return std::nullopt;
}

std::optional<Node> Fields::find(std::string_view key) {
  known_.push_back(key);
  return peek(key);
}

std::optional<Node> Fields::find_required(std::string_view key) {
  std::optional<Node> found = find(key);
  if (!found && missing_.empty()) missing_ = key;
  return found;
}

void Fields::finish() const {
  for (const Json::Member& member : node_->object()) {
    if (std::find(known_.begin(), known_.end(), member.key) != known_.end()) continue;
    throw UnknownKey(node_->message(unknown_word("key", member.key, known_)), Node(*node_, member).path());
  }
  if (!missing_.empty()) node_->fail(fmt::format("the key \"{}\" is missing; add it", missing_));
}

}  // namespace scree::scene_file
