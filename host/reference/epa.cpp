#include <algorithm>
#include <utility>
#include <vector>

#include "host/reference/minkowski.h"

namespace scree::reference {
namespace {

// Only a circle of almost equally good normals, as around the axis of a cylinder, uses all the iterations. The depth is
// then good to some millionths of the radius.
constexpr int kMaxEpaIterations = 1000;
constexpr double kEpaTolerance = 1e-11;
constexpr double kCoplanar = 1e-13;

// A convex polytope inside the difference. It need not hold the origin at first: growing its face of least offset
// reaches for the origin too.
class Polytope {
 public:
  struct Face {
    std::array<std::size_t, 3> corners{};  // anticlockwise from outside
    dvec3 normal{};
    double offset = 0;  // of its plane from the origin
  };

  explicit Polytope(const Simplex& tetrahedron) : vertices_(tetrahedron.vertices.begin(), tetrahedron.vertices.end()) {
    if (dot(cross(point(1) - point(0), point(2) - point(0)), point(3) - point(0)) > 0) {
      std::swap(vertices_[1], vertices_[2]);
    }
    faces_ = {face(0, 1, 2), face(1, 0, 3), face(2, 1, 3), face(0, 2, 3)};
  }

  [[nodiscard]] Face lowest_face() const { return *std::ranges::min_element(faces_, {}, &Face::offset); }

  // Replaces `seen`, and the faces joined to it that the vertex also sees, with a cone.
  void grow(const Vertex& vertex, const Face& seen, double coplanar) {
    vertices_.push_back(vertex);
    std::vector<Edge> rim;
    remove(face_with({seen.corners[0], seen.corners[1]}), rim);
    for (std::size_t i = 0; i < rim.size();) {
      const auto beyond = face_with({rim[i].second, rim[i].first});
      if (beyond != faces_.end() && dot(beyond->normal, vertex.point) - beyond->offset > coplanar) {
        remove(beyond, rim);
        i = 0;
      } else {
        ++i;
      }
    }
    for (const Edge& edge : rim) faces_.push_back(face(edge.first, edge.second, vertices_.size() - 1));
  }

  // The point of the surface nearest to a target. Coplanar triangles share a normal, so all are tried.
  [[nodiscard]] Vertex nearest_to(const dvec3& target) const {
    Vertex best{.point = dvec3(kInfinity)};
    for (const Face& each : faces_) {
      Simplex triangle;
      for (const std::size_t i : each.corners) triangle.add({point(i) - target, vertices_[i].from_a});
      const Vertex candidate = nearest_to_origin(triangle).vertex;
      if (length(candidate.point) < length(best.point)) best = candidate;
    }
    return {.point = best.point + target, .from_a = best.from_a};
  }

 private:
  using Edge = std::pair<std::size_t, std::size_t>;

  static std::array<Edge, 3> edges(const Face& of) {
    const auto [a, b, c] = of.corners;
    return {Edge{a, b}, Edge{b, c}, Edge{c, a}};
  }

  [[nodiscard]] const dvec3& point(std::size_t i) const { return vertices_[i].point; }

  [[nodiscard]] Face face(std::size_t a, std::size_t b, std::size_t c) const {
    const dvec3 area = cross(point(b) - point(a), point(c) - point(a));
    if (length(area) == 0) return {.corners = {a, b, c}, .offset = kInfinity};  // never chosen, never seen
    const dvec3 normal = normalize(area);
    return {.corners = {a, b, c}, .normal = normal, .offset = dot(normal, point(a))};
  }

  std::vector<Face>::iterator face_with(const Edge& edge) {
    return std::ranges::find_if(faces_, [&](const Face& each) { return std::ranges::count(edges(each), edge) > 0; });
  }

  // Widens the hole whose rim is given.
  void remove(std::vector<Face>::iterator doomed, std::vector<Edge>& rim) {
    for (const Edge& edge : edges(*doomed)) {
      if (std::erase(rim, Edge{edge.second, edge.first}) == 0) rim.push_back(edge);
    }
    faces_.erase(doomed);
  }

  std::vector<Vertex> vertices_;
  std::vector<Face> faces_;
};

dvec3 direction_out_of(const Simplex& simplex) {
  if (simplex.size == 1) return {1, 0, 0};
  const dvec3 edge = simplex.vertices[1].point - simplex.vertices[0].point;
  if (simplex.size == 2) return perpendicular(edge);
  return normalize(cross(edge, simplex.vertices[2].point - simplex.vertices[0].point));
}

// Stops short of four vertices if the difference is flat, as that of points and segments is. The direction in which
// it is flat has then been offered.
Simplex first_tetrahedron(const Difference& difference, Estimate& best) {
  Simplex simplex;
  simplex.add(difference.furthest({0, 0, 1}));
  while (simplex.size < 4) {
    const dvec3 direction = direction_out_of(simplex);
    const Vertex ahead = difference.furthest(direction);
    const Vertex behind = difference.furthest(-direction);
    if (dot(ahead.point - behind.point, direction) <= kEpaTolerance * difference.size()) {
      best.offer(-direction, behind);
      best.offer(direction, ahead);
      break;
    }
    const dvec3 middle = (ahead.point + behind.point) / 2.0;
    simplex.add(dot(middle - simplex.vertices[0].point, direction) >= 0 ? ahead : behind);
  }
  return simplex;
}

}  // namespace

Estimate epa(const Difference& difference, Estimate best) {
  const Simplex tetrahedron = first_tetrahedron(difference, best);
  if (tetrahedron.size < 4) return best;

  Polytope polytope(tetrahedron);
  for (int i = 0; i < kMaxEpaIterations; ++i) {
    const Polytope::Face face = polytope.lowest_face();
    const Vertex furthest = difference.furthest(face.normal);
    best.offer(face.normal, furthest);
    const double reach = dot(furthest.point, face.normal);
    if (reach - face.offset <= kEpaTolerance * difference.size()) {
      // Among normals that tie, only this one is sure to have its witness on the polytope.
      if (face.offset > 0) best = {.gap = -reach, .normal = face.normal, .witness = best.witness};
      break;
    }
    polytope.grow(furthest, face, kCoplanar * difference.size());
  }
  // Cores that are apart keep GJK's witness: the polytope may have stopped short of it.
  if (best.gap <= 0) best.witness = polytope.nearest_to(-best.gap * best.normal);
  return best;
}

}  // namespace scree::reference
