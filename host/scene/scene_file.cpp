#include "scree/scene_file.h"

#include <fmt/format.h>

#include "host/base/field_error.h"
#include "host/base/scene_text.h"
#include "host/scene/json_node.h"
#include "host/scene/overrides.h"
#include "host/scene/scene_reader.h"
#include "host/scene/validation/validate.h"
#include "scree/error.h"

namespace scree {
namespace scene_file {
namespace {

// Puts `context` before the message of any InputError.
template <class Action>
auto within(const std::string& context, Action action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw InputError(context + error.what());
  }
}

Json parse_bytes(std::string_view bytes) {
  std::string storage;
  const std::string_view text = to_utf8(bytes, storage);
  if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) {
    throw InputError(R"(the file is empty; a scene is a JSON object, such as {"version": 1, "bodies": []})");
  }
  return parse_json(text);
}

Scene validated_scene(const Json& document, const std::filesystem::path& folder, SceneFiles& files) {
  ReadScene read = read_scene(document, folder, files);
  try {
    model::validate(read.scene);
  } catch (const model::FieldError& error) {
    const auto [part, index] = error.place();
    if (part == model::Part::kShape) throw InputError(error.message_at(read.shape_paths[index]));
    if (part == model::Part::kMaterial) throw InputError(error.message_at(read.material_paths[index]));
    const std::size_t listed = read.scene.bodies.size() - read.frame_ids.size();
    if (part == model::Part::kBody && index >= listed) {
      throw InputError(error.message_at(fmt::format("from_frame: body {}", read.frame_ids[index - listed])));
    }
    throw;
  }
  return std::move(read.scene);
}

bool is_within(std::string_view path, std::string_view parent) {
  return path.starts_with(parent) &&
         (path.size() == parent.size() || path.find_first_of(":.[", parent.size()) == parent.size());
}

bool is_about(const InputError& error, std::string_view path) {
  const auto* unknown = dynamic_cast<const UnknownKey*>(&error);
  return is_within(error.what(), path) || (unknown != nullptr && is_within(path, unknown->path()));
}

Scene overridden_scene(Json document, const std::filesystem::path& folder, const std::vector<std::string>& overrides,
                       SceneFiles& files) {
  const auto flag = [&](std::size_t i) { return "--set " + model::in_quotes(overrides[i]); };
  std::vector<std::string> paths;
  paths.reserve(overrides.size());
  for (std::size_t i = 0; i < overrides.size(); ++i) {
    paths.push_back(within(flag(i) + ": ", [&] { return apply_override(document, overrides[i]); }));
  }
  try {
    return validated_scene(document, folder, files);
  } catch (const InputError& error) {
    // The user would look for this value in the file in vain.
    for (std::size_t i = paths.size(); i-- > 0;) {
      if (is_about(error, paths[i])) throw InputError(fmt::format("{} (from {})", error.what(), flag(i)));
    }
    throw;
  }
}

}  // namespace

Scene parse_scene(std::string_view json, const std::string& source, const std::vector<std::string>& overrides,
                  SceneFiles& files) {
  Scene scene = within(model::source_prefix(source), [&] {
    return overridden_scene(parse_bytes(json), std::filesystem::path(source).parent_path(), overrides, files);
  });
  scene.source = source;
  return scene;
}

}  // namespace scene_file

Scene parse_scene(std::string_view json, const std::string& source, const std::vector<std::string>& overrides) {
  scene_file::SceneFiles files;
  Scene scene = scene_file::parse_scene(json, source, overrides, files);
  std::vector<std::filesystem::path> paths = files.paths();
  std::error_code ignored;
  if (std::filesystem::is_regular_file(source, ignored)) paths.emplace_back(source);
  for (const std::filesystem::path& path : paths)
    scene.source_files.push_back(std::filesystem::canonical(path, ignored));
  return scene;
}

Scene load_scene(const std::filesystem::path& file, const std::vector<std::string>& overrides) {
  static constexpr scene_file::FileKind kKind{"a JSON scene file", R"(generate bodies with "fills" instead)"};
  const std::string source = file.string();
  const std::string bytes =
      scene_file::within(model::source_prefix(source), [&] { return scene_file::read_file(file, kKind); });
  return parse_scene(bytes, source, overrides);
}

}  // namespace scree
