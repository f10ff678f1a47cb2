#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "scree/scene.h"

// What the parts of the manifest share.
namespace scree::manifest {

using Json = nlohmann::ordered_json;

inline constexpr std::string_view kFormat = "scree-frames";
inline constexpr int kVersion = 1;

inline Json to_array(const Vec3& v) { return Json::array({v.x, v.y, v.z}); }

// A name set through the C++ API need not be UTF-8, which JSON must be.
inline std::string one_line(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

template <class AnyMaterial, class Visit>
void each_material_key(AnyMaterial& material, Visit visit) {
  visit("name", material.name);
  visit("density", material.density);
  visit("friction", material.friction);
  visit("restitution", material.restitution);
  visit("rolling_resistance", material.rolling_resistance);
  visit("spinning_resistance", material.spinning_resistance);
  visit("cohesion", material.cohesion);
  visit("stiffness", material.stiffness);
  visit("youngs_modulus", material.youngs_modulus);
  visit("poisson_ratio", material.poisson_ratio);
  visit("damping", material.damping);
  visit("color", material.color);
}

// What a range of bodies states only where it is not the default. Calls visit() with the same member of each body.
template <class Visit, class... Bodies>
void each_body_option(Visit visit, Bodies&... bodies) {
  visit("mass", bodies.mass...);
  visit("inertia", bodies.inertia...);
  visit("linear_damping", bodies.linear_damping...);
  visit("angular_damping", bodies.angular_damping...);
  visit("group", bodies.group...);
  visit("mask", bodies.mask...);
  visit("lock_position", bodies.lock_position...);
  visit("lock_rotation", bodies.lock_rotation...);
  visit("surface_velocity", bodies.surface_velocity...);
}

// From a palette, to those that have none. The last is the default material.
void give_colors(std::vector<Material>& materials);

// Appends a shape's name, type and geometry as one object.
void append(std::string& text, const Shape& shape);

}  // namespace scree::manifest
