#pragma once

#include <array>
#include <cstddef>

#include "host/reference/shape.h"

namespace scree::reference {

// A point of the Minkowski difference A - B.
struct Vertex {
  dvec3 point{};
  dvec3 from_a{};  // the point of A that it came from, as an offset from A's centre
};

struct Simplex {
  std::array<Vertex, 4> vertices{};
  std::size_t size = 0;

  void add(const Vertex& vertex) { vertices.at(size++) = vertex; }
};

struct Nearest {
  Vertex vertex;
  Simplex face;  // the fewest vertices whose hull holds it
};

// The point of a simplex that lies nearest to the origin. The simplex may be degenerate.
Nearest nearest_to_origin(const Simplex& simplex);

}  // namespace scree::reference
