#include "host/io/export/camera.h"
#include "host/io/export/formats.h"
#include "host/io/export/gltf_animation.h"
#include "host/io/export/labels.h"
#include "host/io/export/planes.h"
#include "scree/error.h"

namespace scree::exports {
namespace {

[[noreturn]] void refuse_for_gltf(const Survey& survey, const std::string& cause, std::string_view or_else = "") {
  throw InputError(fmt::format("{}: too large for glTF: {}; use --to usd or --to blender{}",
                               survey.dump->folder().string(), cause, or_else));
}

void check_gltf_counts(const Survey& survey) {
  if (survey.actors.size() > kMaxGltfBodies) {
    refuse_for_gltf(survey, fmt::format("these frames have more than the {} bodies that it takes", kMaxGltfBodies));
  }
  std::uint64_t poses = 0;
  for (const auto& [id, actor] : survey.actors) poses += key_count(actor);
  if (poses > kMaxGltfPoses) {
    refuse_for_gltf(survey, fmt::format("these frames have {} poses, and it takes {}", poses, kMaxGltfPoses),
                    ", or choose fewer with --frames");
  }
}

// The meshes and materials, each made when a node first needs it.
class GltfLooks {
 public:
  GltfLooks(const Survey& survey, GltfBuffer& buffer) : survey_(survey), segments_(survey.segments()) {
    for (const std::uint32_t geometry : survey.geometries()) {
      const Surface surface = survey.surface(geometry, segments_);
      Json& primitive = primitives_[geometry];
      primitive["attributes"]["POSITION"] = buffer.add_positions(surface.vertices);
      if (!surface.normals.empty()) {
        primitive["attributes"]["NORMAL"] = buffer.add(surface.normals.size(), 3, GltfBuffer::Target::kVertices);
      }
      primitive["indices"] = buffer.add(3 * surface.triangles.size(), 1, GltfBuffer::Target::kIndices);
      if (buffer.size() > kMaxGltfMeshBytes) {
        refuse_for_gltf(survey, fmt::format("its shapes need more than the {} bytes that it takes", kMaxGltfMeshBytes));
      }
    }
  }

  std::size_t mesh(const Look& look) {
    const auto [entry, is_new] = mesh_numbers_.try_emplace(look, meshes_.size());
    if (is_new) {
      Json primitive = primitives_.at(look.geometry);
      primitive["material"] = material(look);
      meshes_.push_back({{"name", geometry_label(survey_, look.geometry)}, {"primitives", Json::array({primitive})}});
    }
    return entry->second;
  }

  [[nodiscard]] const Json& meshes() const { return meshes_; }
  [[nodiscard]] const Json& materials() const { return materials_; }

  // The bytes that the constructor laid out.
  void write(OutputFile& file) const {
    for (const auto& [geometry, primitive] : primitives_) {
      const Surface surface = survey_.surface(geometry, segments_);
      write_items(file, surface.vertices);
      write_items(file, surface.normals);
      write_items(file, surface.triangles);
    }
  }

 private:
  std::size_t material(const Look& look) {
    const auto [entry, is_new] = material_numbers_.try_emplace({look.material, look.see_through}, materials_.size());
    if (is_new) {
      const Float3 color = linear_color(survey_, look.material);
      const Json surface{{"baseColorFactor", {color[0], color[1], color[2], look.see_through ? kWallOpacity : 1}},
                         {"metallicFactor", 0},
                         {"roughnessFactor", kRoughness}};
      materials_.push_back({{"name", material_label(survey_, look.material) + (look.see_through ? " wall" : "")},
                            {"pbrMetallicRoughness", surface},
                            {"alphaMode", look.see_through ? "BLEND" : "OPAQUE"},
                            {"doubleSided", true}});
    }
    return entry->second;
  }

  const Survey& survey_;
  std::uint32_t segments_;
  std::map<std::uint32_t, Json> primitives_;  // by geometry
  std::map<Look, std::size_t> mesh_numbers_;
  std::map<std::pair<std::uint32_t, bool>, std::size_t> material_numbers_;
  Json meshes_ = Json::array();
  Json materials_ = Json::array();
};

Json gltf_node(const std::string& name, const Pose& pose) {
  return {{"name", name},
          {"translation", narrowed(pose.position)},
          {"rotation", xyzw(pose.orientation)},
          {"scale", narrowed(glm::dvec3(pose.scale))}};
}

// The bodies, then the camera, then the root that holds them all and turns them upright.
Json gltf_nodes(const Survey& survey, GltfLooks& looks, const Camera& camera) {
  Json nodes = Json::array();
  for (const auto& [id, actor] : survey.actors) {
    Pose pose = actor.first_pose;
    if (actor.first_frame > 0) pose.scale = 0;
    Json& node = nodes.emplace_back(gltf_node(actor_label(survey, id), pose));
    node["mesh"] = looks.mesh(actor.look);
    node["extras"] = {{"scree_id", id}};
  }
  nodes.emplace_back(gltf_node("Camera", camera.pose))["camera"] = 0;
  Json root = gltf_node("World", {.orientation = upright(survey.up, {0, 1, 0})});
  for (std::size_t i = 0; i < nodes.size(); ++i) root["children"].push_back(i);
  nodes.push_back(std::move(root));
  return nodes;
}

}  // namespace

void write_gltf(const Survey& survey, ExportFolder& folder) {
  check_gltf_counts(survey);
  GltfBuffer buffer;
  GltfLooks looks(survey, buffer);
  const GltfAnimation animation(survey, buffer);
  const Camera camera = camera_for(survey.view, survey.up);
  const Json lens{{"yfov", Camera::vertical_angle()},
                  {"aspectRatio", Camera::kFilmWidth / Camera::kFilmHeight},
                  {"znear", camera.near},
                  {"zfar", camera.far}};

  Json document{{"asset", {{"version", "2.0"}, {"generator", "scree"}}}, {"scene", 0}};
  document["nodes"] = gltf_nodes(survey, looks, camera);
  document["scenes"] = Json::array({{{"nodes", Json::array({document["nodes"].size() - 1})}}});
  document["cameras"] = Json::array({{{"type", "perspective"}, {"perspective", lens}}});
  // glTF allows no empty array.
  const auto add_if_any = [&document](const char* key, Json items) {
    if (!items.empty()) document[key] = std::move(items);
  };
  add_if_any("meshes", looks.meshes());
  add_if_any("materials", looks.materials());
  add_if_any("animations", animation.animations());

  folder.begin(json_text(describe(survey, ExportFormat::kGltf)));
  folder.write(kGltfFile, [&](OutputFile& file) {
    buffer.write_head(file, std::move(document));
    looks.write(file);
    animation.write(file);
  });
  folder.report_progress(survey.frames.size(), survey.frames.size());
}

}  // namespace scree::exports
