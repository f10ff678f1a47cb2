#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "host/base/field_error.h"
#include "host/scene/json.h"
#include "host/scene/syntax_error.h"
#include "scree/error.h"

namespace scree::scene_file {
namespace {

class TreeBuilder final : public nlohmann::json::json_sax_t {
 public:
  explicit TreeBuilder(std::string_view text) : text_(text) {}

  Json take_result() { return std::move(result_); }

  bool null() override { return add({nullptr}); }
  bool boolean(bool value) override { return add({value}); }
  bool number_integer(std::int64_t value) override { return add({static_cast<double>(value)}); }
  bool number_unsigned(std::uint64_t value) override { return add({value}); }
  bool number_float(double value, const std::string& /*text*/) override { return add({value}); }
  bool string(std::string& value) override { return add({value}); }
  bool binary(binary_t& /*value*/) override { return false; }  // JSON text has none
  bool start_array(std::size_t /*size*/) override { return open({Json::Array{}}); }
  bool start_object(std::size_t /*size*/) override { return open({Json::Object{}}); }
  bool end_array() override { return close(); }

  bool key(std::string& name) override {
    open_.back().key = name;
    open_.back().has_key = true;
    return true;
  }

  bool end_object() override {
    keys_.clear();
    for (const Json::Member& member : std::get<Json::Object>(open_.back().json.value)) keys_.emplace_back(member.key);
    std::sort(keys_.begin(), keys_.end());
    const auto repeated = std::adjacent_find(keys_.begin(), keys_.end());
    if (repeated == keys_.end()) return close();
    throw InputError(fmt::format("{}: the key {} is repeated; keep one", model::member_path(path(), *repeated),
                                 model::in_quotes(*repeated)));
  }

  bool parse_error(std::size_t bytes_read, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    throw InputError(describe_syntax_error(text_, bytes_read, path(), error.what()));
  }

 private:
  struct Container {
    Json json;
    std::string key{};  // of the member being read
    bool has_key = false;
  };

  bool add(Json json) {
    if (open_.empty()) {
      result_ = std::move(json);
    } else if (auto* array = std::get_if<Json::Array>(&open_.back().json.value)) {
      array->push_back(std::move(json));
    } else {
      std::get<Json::Object>(open_.back().json.value).push_back({std::move(open_.back().key), std::move(json)});
      open_.back().has_key = false;
    }
    return true;
  }

  bool open(Json json) {
    if (open_.size() == kMaxDepth) {
      open_.resize(2);  // enough of the path to find the place
      throw InputError(
          fmt::format("{}: the JSON is nested deeper than the limit of {} levels; flatten it", path(), kMaxDepth));
    }
    open_.push_back({.json = std::move(json)});
    return true;
  }

  bool close() {
    Json json = std::move(open_.back().json);
    open_.pop_back();
    return add(std::move(json));
  }

  // Of the value being read.
  [[nodiscard]] std::string path() const {
    std::string result;
    for (const Container& container : open_) {
      if (const auto* array = std::get_if<Json::Array>(&container.json.value)) {
        result += fmt::format("[{}]", array->size());
      } else if (container.has_key) {
        result = model::member_path(result, container.key);
      }
    }
    return result;
  }

  std::string_view text_;
  std::vector<Container> open_;
  std::vector<std::string_view> keys_;
  Json result_;
};

}  // namespace

Json parse_json(std::string_view text) {
  // nlohmann would take a zero byte for the end, and drop what follows.
  if (const std::size_t zero = text.find('\0'); zero != std::string_view::npos) {
    throw InputError(line_and_column(text, zero) + ": found a zero byte; a scene is a JSON text file");
  }
  TreeBuilder builder(text);
  nlohmann::json::sax_parse(text, &builder, nlohmann::json::input_format_t::json, /*strict=*/true,
                            /*ignore_comments=*/true);
  return builder.take_result();
}

}  // namespace scree::scene_file
