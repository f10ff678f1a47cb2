#include "host/scene/overrides.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>
#include <optional>

#include "host/base/field_error.h"
#include "host/base/suggest.h"
#include "host/scene/json_node.h"
#include "scree/error.h"

namespace scree::scene_file {
namespace {

std::optional<std::size_t> as_index(std::string_view step) {
  std::size_t index = 0;
  const auto [end, error] = std::from_chars(step.data(), step.data() + step.size(), index);
  if (error != std::errc() || end != step.data() + step.size()) return std::nullopt;
  return index;
}

std::string_view name_of(const Json& element) {
  if (const auto* object = std::get_if<Json::Object>(&element.value)) {
    for (const Json::Member& member : *object) {
      const auto* name = std::get_if<std::string>(&member.value.value);
      if (member.key == "name" && name != nullptr) return *name;
    }
  }
  return {};
}

// Follows a path into a document, making the objects that are missing on the way.
class Walk {
 public:
  Walk(Json& document, std::string_view path) : at_(&document), rest_(path) {
    for (std::size_t depth = 0; depth == 0 || !rest_.empty(); ++depth) {
      if (depth == kMaxDepth) throw InputError(fmt::format("the path is deeper than the limit of {}", kMaxDepth));
      if (depth > 0 && rest_.starts_with('.')) rest_.remove_prefix(1);
      if (auto* object = std::get_if<Json::Object>(&at_->value)) {
        enter(*object);
      } else if (auto* array = std::get_if<Json::Array>(&at_->value)) {
        enter(*array);
      } else {
        throw InputError(fmt::format("{} is {}, which has no parts; set it whole{}", here(), describe(*at_),
                                     std::holds_alternative<std::string>(at_->value) ? ", or set what it names" : ""));
      }
    }
  }

  [[nodiscard]] Json& target() const { return *at_; }
  [[nodiscard]] std::string here() const { return path_.empty() ? "the scene" : path_; }

 private:
  // "key" or "[3]", which is how errors write an index.
  std::string_view take_step() {
    const std::size_t bracket = rest_.starts_with('[') ? rest_.find(']') : std::string_view::npos;
    const bool bracketed = bracket != std::string_view::npos;
    const std::string_view step = bracketed ? rest_.substr(1, bracket - 1) : rest_.substr(0, rest_.find_first_of(".["));
    if (step.empty()) throw InputError("the path has an empty part; write it as in bodies.3.velocity");
    rest_.remove_prefix(step.size() + (bracketed ? 2 : 0));
    return step;
  }

  // The longest of the names that the path goes on with, since a name may hold dots.
  std::optional<std::size_t> take_name(const std::vector<std::string_view>& names) {
    std::optional<std::size_t> best;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (names[i].empty() || !rest_.starts_with(names[i])) continue;
      const std::string_view after = rest_.substr(names[i].size());
      const bool whole = after.empty() || after[0] == '.' || after[0] == '[';
      if (whole && (!best || names[i].size() > names[*best].size())) best = i;
    }
    if (best) rest_.remove_prefix(names[*best].size());
    return best;
  }

  void enter(Json::Object& object) {
    std::vector<std::string_view> keys(object.size());
    std::transform(object.begin(), object.end(), keys.begin(), [](const auto& m) { return std::string_view(m.key); });
    const std::optional<std::size_t> found = take_name(keys);
    Json::Member& member = found ? object[*found] : member_for_step(object, keys);
    path_ = model::member_path(path_, member.key);
    at_ = &member.value;
  }

  Json::Member& member_for_step(Json::Object& object, const std::vector<std::string_view>& keys) {
    const std::string_view key = take_step();
    if (const auto found = std::find(keys.begin(), keys.end(), key); found != keys.end()) {
      return object[static_cast<std::size_t>(found - keys.begin())];
    }
    const bool in_table = path_ == "materials" || path_ == "shapes";
    // A misspelt name would otherwise make an entry that nothing uses, and the run would ignore the override.
    if (in_table && !rest_.empty()) throw InputError(unknown_word(path_ == "shapes" ? "shape" : "material", key, keys));
    if (!in_table && as_index(key)) throw InputError(fmt::format("the file has no array {}; set it whole", here()));
    return object.emplace_back(Json::Member{std::string(key), {Json::Object{}}});
  }

  void enter(Json::Array& array) {
    const std::size_t index = element_index(array);
    if (index >= array.size()) {
      throw InputError(fmt::format("{} has no element {}; it has {}, counted from 0", here(), index, array.size()));
    }
    path_ += fmt::format("[{}]", index);
    at_ = &array[index];
  }

  // By number, or else by the element's name.
  std::size_t element_index(const Json::Array& array) {
    const std::string_view start = rest_;
    const std::string_view step = take_step();
    if (const std::optional<std::size_t> index = as_index(step)) return *index;
    rest_ = start;
    std::vector<std::string_view> names(array.size());
    std::transform(array.begin(), array.end(), names.begin(), name_of);
    if (const std::optional<std::size_t> index = take_name(names)) return *index;
    std::erase(names, std::string_view());
    if (!names.empty()) throw InputError(unknown_word(path_ == "bodies" ? "body" : "name", step, names));
    throw InputError(fmt::format("{} is an array, so {} must be an index from 0", here(), model::in_quotes(step)));
  }

  Json* at_;
  std::string_view rest_;
  std::string path_;
};

// Whether JSON allows it or not, as with .5 or +1.
bool is_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const char* const end = text.data() + text.size();
  return text.find_first_of("0123456789") != std::string_view::npos &&
         std::from_chars(text.data(), end, value).ptr == end;
}

// A shell strips quotes, so a bare word or path is taken as it is, with no escapes.
Json parse_value(std::string_view text) {
  if (text.find_first_of("[{\"' \t") == 0 || is_number(text) || nlohmann::json::accept(text)) return parse_json(text);
  try {
    return parse_json(nlohmann::json(text).dump());
  } catch (const nlohmann::json::type_error&) {
    throw InputError("the text is not valid UTF-8");
  }
}

}  // namespace

std::string apply_override(Json& document, std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos || equals + 1 == assignment.size()) {
    throw InputError("expected KEY=VALUE, as in settings.dt=0.01");
  }
  Json value;
  try {
    value = parse_value(assignment.substr(equals + 1));
  } catch (const InputError& error) {
    throw InputError(fmt::format("in the value, {} (in a shell, put KEY=VALUE in single quotes)", error.what()));
  }
  const Walk walk(document, assignment.substr(0, equals));
  walk.target() = std::move(value);
  return walk.here();
}

}  // namespace scree::scene_file
