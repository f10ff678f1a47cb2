#pragma once

#include <filesystem>
#include <string>

#include "scree/dump.h"
#include "scree/scene.h"
#include "scree/world.h"

namespace scree {

// The text of a dump's manifest.json: all that an exporter needs besides the frames.
std::string manifest_text(const Scene& scene, const WorldInfo& info, double frame_rate, std::string_view scene_hash);

// Throws InputError with the JSON path and the cause.
Manifest parse_manifest(std::string_view text);

// Tells a dump's manifest, of any version, from another program's file of the same name.
bool is_manifest(const std::filesystem::path& file);

}  // namespace scree
