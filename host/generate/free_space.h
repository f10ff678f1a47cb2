#pragma once

#include <array>
#include <span>
#include <vector>

#include "host/generate/rest_surfaces.h"

namespace scree::model {

// What a model's bodies, cloths and soft bodies leave of a region. Points are in the region's frame. It refers to the
// model's shapes and deformables.
class FreeSpace {
 public:
  // The distance is negative on the wrong side, and the normal points to the right one.
  struct Wall : SurfaceDistance {
    bool flat = false;  // then its plane is exact, wherever the point goes
  };

  FreeSpace(const Model& model, const ModelRegion& region) : FreeSpace(model, region, model.bodies) {
    deformables_ = RestSurfaces(model.deformables);
  }
  // With only these in it.
  FreeSpace(const Model& model, const ModelRegion& region, std::span<const ModelBody> bodies);

  [[nodiscard]] const Bounds& bounds() const { return bounds_; }

  // Whether the region holds a point, be there a body or not.
  [[nodiscard]] bool encloses(const glm::dvec3& point) const;

  // Replaces `walls` with the surfaces of the region and of the bodies that are nearer than `reach`.
  void find_walls(const glm::dvec3& point, double reach, std::vector<Wall>& walls) const;

 private:
  struct Solid {
    const ModelShape* shape;
    glm::dvec3 centre;
    glm::dquat orientation;
    double scale;

    [[nodiscard]] SurfaceDistance distance_to(const glm::dvec3& point) const;
  };

  void add(const Solid& solid);
  void add_region_walls(const glm::dvec3& point, double reach, std::vector<Wall>& walls) const;

  const ModelShape* region_;
  ModelRegion frame_;
  Bounds bounds_;
  std::vector<Solid> planes_;
  std::vector<Solid> solids_;
  std::vector<std::array<glm::dvec3, 3>> triangles_;  // the region's own come first
  BoxTree solid_tree_;
  BoxTree triangle_tree_;
  RestSurfaces deformables_;
};

}  // namespace scree::model
