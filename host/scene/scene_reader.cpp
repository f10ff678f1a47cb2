#include "host/scene/scene_reader.h"

#include <fmt/format.h>

#include "host/scene/entry_reader.h"
#include "host/scene/from_frame.h"

namespace scree::scene_file {
namespace {

constexpr int kVersion = 1;

void check_version(const Node& node) {
  const double version = node.number();
  if (version == kVersion) return;
  node.fail(fmt::format("version {} is not supported; this scree reads version {}{}", version, kVersion,
                        version > kVersion ? ", so use a later release" : ""));
}

}  // namespace

ReadScene read_scene(const Json& document, const std::filesystem::path& folder, SceneFiles& files) {
  const Node root(document);
  Fields fields(root);
  // First, because a later version will have keys that this one does not know.
  if (const auto version = fields.find("version")) check_version(*version);
  std::string schema_for_editors;
  fields.read("$schema", schema_for_editors);
  const auto frame = fields.find("from_frame");
  ReadScene result;
  model::each_key(result.scene, [&](const model::Key& key, const auto& /*value*/) {
    if (key.form != model::Form::kNoKey) fields.allow({key.name});
  });
  fields.finish();

  EntryReader reader(result, folder, files);
  if (const auto materials = fields.peek("materials")) reader.materials.read_named(*materials);
  if (const auto shapes = fields.peek("shapes")) reader.shapes.read_named(*shapes);
  if (const auto bodies = fields.peek("bodies")) reader.read_bodies(*bodies);
  if (frame) add_frame(*frame, folder, files, result);
  reader.read_rest(fields);
  return result;
}

}  // namespace scree::scene_file
