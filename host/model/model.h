#pragma once

#include <cstdint>
#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>
#include <string>
#include <vector>

#include "scree/scene.h"

// A scene made ready to run: validated, its fills expanded, its masses and solver settings worked out.
// Every back end starts from this.
namespace scree {

struct HullFace {
  glm::dvec3 normal{};                 // unit, outward
  std::vector<std::uint32_t> corners;  // anticlockwise from outside
};

// Geometry has the axes of the shape's own frame, with the origin moved to the centre of mass.
struct ModelShape {
  ShapeType type = ShapeType::kSphere;
  double radius = 0;
  double half_height = 0;
  glm::dvec3 half_extents{};
  glm::dvec3 normal{};  // unit
  std::vector<glm::dvec3> vertices;
  std::vector<HullFace> faces;

  glm::dvec3 centre{};         // the centre of mass in the shape's own frame; zero but for hulls
  double bounding_radius = 0;  // about the centre of mass; 0 for a plane
  double width = 0;            // twice the distance from the centre of mass to the nearest surface; 0 for a plane
  double volume = 0;
  glm::dvec3 unit_inertia{};              // principal moments for 1 kg
  glm::dquat principal_axes{1, 0, 0, 0};  // turns the principal frame into the shape's frame
};

struct ModelBody {
  BodyType type = BodyType::kDynamic;
  bool inertia_given = false;  // then the moments lie along the shape's axes, not its principal_axes
  std::uint32_t shape = 0;
  std::uint32_t material = 0;
  glm::dvec3 centre{};                 // of mass, in world space
  glm::dquat orientation{1, 0, 0, 0};  // unit, of the shape's frame
  glm::dvec3 velocity{};
  glm::dvec3 angular_velocity{};
  double mass = 0;       // 0 unless dynamic
  glm::dvec3 inertia{};  // principal moments; 0 unless dynamic
  double linear_damping = 0;
  double angular_damping = 0;
};

struct ModelSettings {
  double dt = 0;
  glm::dvec3 gravity{};
  std::uint32_t substeps = 0;
  double bounce_threshold = 0;
  std::uint32_t max_pairs = 0;
};

struct Model {
  ModelSettings settings;
  std::vector<Material> materials;  // the scene's, then the default one
  std::vector<ModelShape> shapes;   // as the scene's
  std::vector<ModelBody> bodies;    // by id
  std::vector<std::string> names;   // of the listed bodies, by id
};

// Throws InputError, naming the field as a path into the scene.
Model build_model(const Scene& scene);

// Geometry and mass properties of one valid shape.
ModelShape cook_shape(const Shape& shape);

inline glm::dquat principal_axes(const Model& model, const ModelBody& body) {
  return body.inertia_given ? glm::dquat(1, 0, 0, 0) : model.shapes[body.shape].principal_axes;
}

}  // namespace scree
