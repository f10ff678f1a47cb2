#pragma once

#include <nlohmann/json.hpp>

#include "host/io/export/export_folder.h"
#include "host/io/export/survey.h"

namespace scree::exports {

using Json = nlohmann::ordered_json;

// What scree-export.json holds in every format.
Json describe(const Survey& survey, ExportFormat format);
std::string json_text(const Json& json);

// Each may throw InputError until it calls `folder.begin`.
void write_usd(const Survey& survey, ExportFolder& folder);
void write_vtk(const Survey& survey, ExportFolder& folder);
void write_blender(const Survey& survey, ExportFolder& folder);
void write_gltf(const Survey& survey, ExportFolder& folder);

}  // namespace scree::exports
