#pragma once

#include <filesystem>
#include <string>

#include "host/frames/output_file.h"
#include "scree/dump.h"
#include "scree/scene.h"
#include "scree/world.h"

namespace scree {

// The text of a dump's manifest.json: all that an exporter needs besides the frames.
class ManifestText {
 public:
  ManifestText(const Scene& scene, const WorldInfo& info, double frame_rate, std::string_view scene_hash);

  // The first id past the scene's.
  [[nodiscard]] std::uint64_t scene_ids() const { return scene_ids_; }
  // With the bodies that have been added.
  void write(OutputFile& file, const std::vector<BodyRange>& added) const;

 private:
  std::string head_;  // up to the last of the scene's bodies
  std::uint64_t scene_ids_ = 0;
  std::size_t default_material_;
};

// Throws InputError with the JSON path and the cause.
Manifest parse_manifest(std::string_view text);

// Tells a dump's manifest, of any version, from another program's file of the same name.
bool is_manifest(const std::filesystem::path& file);

}  // namespace scree
