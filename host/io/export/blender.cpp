#include "host/base/npz_writer.h"
#include "host/io/export/camera.h"
#include "host/io/export/formats.h"
#include "host/io/export/labels.h"
#include "scree_export_scripts.inc"

// The data that scripts/blender_scene.py builds a scene from. Actors become objects, and the rest instances.
namespace scree::exports {
namespace {

Json describe_look(const Look& look, const std::string& label) {
  return {{"name", label}, {"geometry", look.geometry}, {"material", look.material}, {"wall", look.see_through}};
}

Json describe_for_blender(const Survey& survey) {
  Json geometries = Json::array();
  for (const std::uint32_t geometry : survey.geometries()) {
    geometries.push_back({{"number", geometry}, {"name", geometry_label(survey, geometry)}});
  }
  Json prototypes = Json::array();
  for (const Look& look : survey.prototypes) prototypes.push_back(describe_look(look, look_label(survey, look)));
  Json objects = Json::array();
  for (const auto& [id, actor] : survey.actors) {
    Json& object = objects.emplace_back(describe_look(actor.look, actor_label(survey, id)));
    object["id"] = id;
    object["fixed"] = actor.is_fixed();
    object["position"] = narrowed(actor.first_pose.position);
    object["orientation"] = xyzw(actor.first_pose.orientation);
    object["scale"] = actor.first_pose.scale;
  }
  Json json = describe(survey, ExportFormat::kBlender);
  json["upright"] = xyzw(upright(survey.up, {0, 0, 1}));
  json["geometries"] = std::move(geometries);
  json["prototypes"] = std::move(prototypes);
  json["objects"] = std::move(objects);
  return json;
}

void write_meshes(OutputFile& file, const Survey& survey) {
  const std::uint32_t segments = survey.segments();
  NpzWriter npz(file);
  for (const std::uint32_t geometry : survey.geometries()) {
    const Surface surface = survey.surface(geometry, segments);
    npz.add(fmt::format("vertices_{}", geometry), surface.vertices);
    npz.add(fmt::format("triangles_{}", geometry), surface.triangles);
    // Vertices are split along sharp edges, so Blender's own smooth normals are the right ones.
    npz.add_scalar(fmt::format("smooth_{}", geometry), static_cast<std::uint8_t>(!surface.normals.empty()));
  }
  npz.finish();
}

void write_poses(OutputFile& file, const Survey& survey, const State& state) {
  constexpr std::uint32_t kNoPrototype = 0xFFFFFFFF;
  std::vector<std::uint32_t> prototype(state.size(), kNoPrototype);
  for (std::size_t row = 0; row < state.size(); ++row) {
    if (survey.actor(state.id[row]) == nullptr) prototype[row] = survey.prototype(state, row);
  }
  NpzWriter npz(file);
  npz.add_scalar("time", state.time);
  npz.add("id", state.id);
  npz.add("prototype", prototype);
  npz.add("position", state.position);
  npz.add("orientation", state.orientation);
  npz.add("scale", state.scale);
  npz.add("velocity", state.velocity);
  npz.add("angular_velocity", state.angular_velocity);
  npz.finish();
}

}  // namespace

void write_blender(const Survey& survey, ExportFolder& folder) {
  folder.begin(json_text(describe_for_blender(survey)));
  folder.write(kBlenderShapes, [&](OutputFile& file) { write_meshes(file, survey); });
  folder.for_each_frame(survey, [&](std::size_t frame, const State& state) {
    folder.write(kBlenderPoses.file(survey.frames[frame]), [&](OutputFile& file) { write_poses(file, survey, state); });
  });
  folder.write(kBlenderPlayback, scripts::scree_playback);
  folder.write(kBlenderBuilder, scripts::scree_builder);
  folder.write(kBlenderScript, scripts::blender_scene);
}

}  // namespace scree::exports
