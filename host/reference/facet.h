#pragma once

#include <array>
#include <optional>
#include <vector>

#include "host/reference/body.h"
#include "host/reference/manifold.h"

namespace scree::reference {

// One triangle of a mesh, in world space, as it bears on one convex body.
class Facet {
 public:
  // `nearby` holds the triangles within the body's reach. All the arguments must outlive the facet.
  Facet(const RigidBody& mesh, const MeshTriangle& triangle, const std::vector<MeshTriangle>& nearby,
        const RigidBody& body);

  // The normal runs from the mesh to the body. It is never one that only a seam between triangles would give.
  [[nodiscard]] Manifold collide(const ModelSettings& settings) const;

 private:
  struct Edge {
    dvec3 from{};
    dvec3 along{};         // unit
    dvec3 outward{};       // unit, in the facet's plane
    bool concave = false;  // as seen from the body's side
  };

  [[nodiscard]] dvec3 vertex(std::uint32_t index) const;
  [[nodiscard]] dvec3 furthest(const dvec3& direction) const;
  [[nodiscard]] Edge edge(std::size_t index) const;
  [[nodiscard]] bool is_exposed(const dvec3& normal) const;
  [[nodiscard]] std::optional<dvec3> ridge_normal(const dvec3& near) const;
  [[nodiscard]] Manifold on_touched_part(Manifold manifold) const;
  [[nodiscard]] bool hangs_over(const dvec3& found) const;
  [[nodiscard]] Points points_over_face(const PosedShape& posed) const;
  [[nodiscard]] Manifold collide_face(const PosedShape& flat, const dvec3& travel) const;

  const RigidBody& mesh_;
  const std::vector<MeshTriangle>& nearby_;
  const RigidBody& body_;
  MeshTriangle triangle_;
  std::array<dvec3, 3> corners_{};
  dvec3 wound_{};   // the unit normal about which the corners run anticlockwise
  dvec3 normal_{};  // that or its opposite: the one on the side of the body's centre
};

}  // namespace scree::reference
