#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "host/model/model.h"

// These take shapes whose indices and coordinates are in range.
namespace scree::model {

inline constexpr std::string_view kNoTriangle = "the mesh has no triangle with an area; give it at least one";

// Vertices are numbered as the triangles first use them. No triangle repeats a corner, or another triangle.
struct WeldedMesh {
  std::vector<glm::dvec3> vertices;
  std::vector<Triangle> triangles;
  std::vector<std::uint32_t> numbers;  // of those triangles in the scene's mesh
  double tolerance = 0;                // within which vertices became one
};

template <class Test>
void drop_triangles_if(WeldedMesh& mesh, Test test) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
    if (test(mesh.triangles[i])) continue;
    mesh.triangles[kept] = mesh.triangles[i];
    mesh.numbers[kept++] = mesh.numbers[i];
  }
  mesh.triangles.resize(kept);
  mesh.numbers.resize(kept);
}

WeldedMesh weld(const Shape& mesh);

// Whether a triangle is no higher than this over its longest edge.
bool is_sliver(const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c, double height);

// Throws InputError, with a message that names no field.
ModelShape cook_mesh(const Shape& mesh);

Shape heightfield_mesh(const Shape& heightfield);

// An edge at which an odd number of triangles meet. A closed mesh has none.
std::optional<std::array<glm::dvec3, 2>> unpaired_edge(const Shape& mesh);

}  // namespace scree::model
