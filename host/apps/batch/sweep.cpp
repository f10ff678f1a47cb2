#include "host/apps/batch/sweep.h"

#include <fmt/core.h>

#include "host/apps/common/text.h"
#include "host/base/input_file.h"
#include "host/base/quoting.h"
#include "host/base/scene_text.h"
#include "host/scene/json_node.h"

namespace scree::batch {
namespace {

using scene_file::Json;
using scene_file::Node;

constexpr std::size_t kMaxKeys = 1000;

// With a point, as it was written: "-0" would be read back as 0.
std::string real_text(double value) {
  const std::string text = fmt::format("{}", value);
  return value >= 0 && text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

// Journals hold checksums of this text. nlohmann spells numbers otherwise, so a batch begun earlier could not go on.
std::string json_text(const Json& json) {  // NOLINT(misc-no-recursion): the parser limits the depth
  if (const auto* text = std::get_if<std::string>(&json.value)) return quoted_text(*text);
  if (const auto* real = std::get_if<double>(&json.value)) return real_text(*real);
  std::string items;
  const auto add = [&items](const std::string& item) { items += (items.empty() ? "" : ",") + item; };
  if (const auto* array = std::get_if<Json::Array>(&json.value)) {
    for (const Json& element : *array) add(json_text(element));
    return '[' + items + ']';
  }
  if (const auto* object = std::get_if<Json::Object>(&json.value)) {
    for (const Json::Member& member : *object) add(quoted_text(member.key) + ':' + json_text(member.value));
    return '{' + items + '}';
  }
  return scene_file::describe(json);
}

Json parse_document(std::string_view bytes) {
  std::string storage;
  const std::string_view text = scene_file::to_utf8(bytes, storage);
  if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) {
    throw InputError(R"(the file is empty; a sweep is like {"scene": "a.json", "vary": {"settings.dt": [0.01]}})");
  }
  return scene_file::parse_json(text);
}

Axis read_axis(const Node& list, const std::string& key, const std::vector<Axis>& earlier) {
  if (key.find('=') != std::string::npos) list.fail("a key cannot hold \"=\"; reach such a body by its index");
  for (const Axis& other : earlier) {
    if (covers(key, other.key)) list.fail(fmt::format("it would undo {}; put it first", quoted_text(other.key)));
  }
  if (list.array().empty()) list.fail("the list is empty; give at least one value");
  Axis axis{.key = key, .values = {}};
  for (const Json& value : list.array()) {
    const auto* text = std::get_if<std::string>(&value.value);
    axis.values.push_back({json_text(value), text != nullptr ? std::optional(*text) : std::nullopt});
  }
  return axis;
}

void read_axes(const Node& vary, SweepFile& sweep) {
  if (vary.object().size() > kMaxKeys) vary.fail(fmt::format("there are more keys than the limit of {}", kMaxKeys));
  double runs = 1;
  for (const Json::Member& member : vary.object()) runs *= static_cast<double>(Node(vary, member).array().size());
  if (runs > kMaxRuns) {
    vary.fail(fmt::format("it makes {:.15g} runs, and the limit is {}; split it into several sweeps", runs,
                          cli::count_text(kMaxRuns)));
  }
  for (const Json::Member& member : vary.object()) {
    sweep.axes.push_back(read_axis(Node(vary, member), member.key, sweep.axes));
  }
  for (std::size_t i = sweep.axes.size(); i-- > 0;) {
    sweep.axes[i].stride = sweep.runs;
    sweep.runs *= static_cast<std::uint32_t>(sweep.axes[i].values.size());
  }
}

}  // namespace

SweepFile read_sweep(const std::filesystem::path& file) {
  return about_file(file, [&] {
    const Json document = parse_document(scene_file::read_file(file, {"a JSON sweep file", "split the sweep"}));
    const Node root(document);
    scene_file::Fields fields(root);
    if (fields.peek("bodies") || fields.peek("fills")) {
      root.fail(R"(this is a scene; a sweep names one, as in {"scene": "a.json", "vary": {"settings.dt": [0.01]}})");
    }
    const auto scene = fields.find_required("scene");
    const auto vary = fields.find_required("vary");
    fields.finish();
    if (scene->text().empty() || scene->text().find('\0') != std::string::npos) {
      scene->fail_expecting("the path of a scene");
    }
    SweepFile sweep{.scene = file.parent_path() / scene->text(), .axes = {}};
    read_axes(*vary, sweep);
    return sweep;
  });
}

bool covers(std::string_view outer, std::string_view inner) {
  return inner.starts_with(outer) &&
         (inner.size() == outer.size() || inner[outer.size()] == '.' || inner[outer.size()] == '[');
}

std::string plain_json(std::string_view bytes) { return json_text(parse_document(bytes)); }

}  // namespace scree::batch
