#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "scree/scene.h"

// What the parts of the manifest share.
namespace scree::manifest {

using Json = nlohmann::ordered_json;

inline Json to_array(const Vec3& v) { return Json::array({v.x, v.y, v.z}); }

// A name set through the C++ API need not be UTF-8, which JSON must be.
inline std::string one_line(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

// Appends a shape's name, type and geometry as one object.
void append(std::string& text, const Shape& shape);

}  // namespace scree::manifest
