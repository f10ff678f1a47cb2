#pragma once

#include "kernels/collide/separation.h"

namespace scree::kernels {

// Grows a polytope inside the Minkowski difference b - a of two cores, one of which has volume, until its face nearest
// to the origin lies on the difference's surface. Distances are signed, so the origin may start outside.
class Polytope {
 public:
  static constexpr Index kMostVertices = 32;
  static constexpr Index kMostFaces = 2 * kMostVertices - 4;

  struct Facet {
    Vec3 normal;  // inward, which is the contact's normal
    float depth;  // no direction through this facet gives a smaller overlap
  };

  struct alignas(4) Triangle {
    std::uint8_t corners[4];  // the last is spare
  };

  // It lies in a buffer. A GPU's driver would set a stack of this size aside for every thread that the card can hold.
  struct Storage {
    Vec3 vertices[kMostVertices];
    Facet facets[kMostFaces];
    Triangle triangles[kMostFaces];
  };

  SCREE_INLINE Polytope(const Collider& a, const Collider& b, Storage& storage)
      : a_(&a), b_(&b), vertices_(storage.vertices), facets_(storage.facets), triangles_(storage.triangles) {}

  // False if it ran out of room or of precision first. Either way best_normal() is the best direction that it saw.
  SCREE_HD bool expand(Vec3 guess) {
    const float tolerance = 2e-6F * (a_->shape.bounding_radius + b_->shape.bounding_radius);
    if (!start(guess)) return false;
    while (true) {
      const Index nearest = nearest_facet();
      const Facet facet = facets_[nearest];
      const Vec3 vertex = proxy(facet.normal);
      if (best_depth_ - facet.depth <= tolerance) return true;
      if (vertex_count_ == kMostVertices || !add_vertex(vertex, 0.5F * tolerance)) return false;
    }
  }

  [[nodiscard]] SCREE_INLINE Vec3 best_normal() const { return best_normal_; }
  [[nodiscard]] SCREE_INLINE bool has_facets() const { return facet_count_ > 0; }

  // Removes and returns the nearest facet.
  SCREE_INLINE Facet take_nearest() {
    const Index nearest = nearest_facet();
    const Facet facet = facets_[nearest];
    remove_facet(nearest);
    return facet;
  }

 private:
  SCREE_HD Vec3 proxy(Vec3 normal) {
    const Vec3 vertex = b_->support(-normal) - a_->support(normal);
    if (-dot(vertex, normal) < best_depth_) {
      best_depth_ = -dot(vertex, normal);
      best_normal_ = normal;
    }
    return vertex;
  }

  // The farther of the two extreme vertices along a direction, as seen from the first vertex.
  SCREE_HD Vec3 farther_along(Vec3 direction) {
    const Vec3 one = proxy(direction);
    const Vec3 other = proxy(-direction);
    return abs(dot(one - vertices_[0], direction)) > abs(dot(other - vertices_[0], direction)) ? one : other;
  }

  SCREE_HD bool start(Vec3 guess) {
    best_normal_ = guess;
    vertices_[0] = proxy(guess);
    vertices_[1] = proxy(-guess);
    const Vec3 edge = vertices_[1] - vertices_[0];
    vertices_[2] = farther_along(perpendicular(edge));
    const Vec3 up = direction_or(cross(edge, vertices_[2] - vertices_[0]), guess);
    vertices_[3] = farther_along(up);
    vertex_count_ = 4;
    const bool above = dot(vertices_[3] - vertices_[0], up) > 0;
    const Index p = above ? 1 : 2;
    const Index q = above ? 2 : 1;
    return add_facet(0, p, q) && add_facet(3, p, 0) && add_facet(3, q, p) && add_facet(3, 0, q);
  }

  SCREE_HD bool add_facet(Index i, Index j, Index k) {
    const Vec3 normal = direction_or(cross(vertices_[j] - vertices_[i], vertices_[k] - vertices_[j]), Vec3(0));
    if (facet_count_ == kMostFaces || normal == Vec3(0)) return false;
    facets_[facet_count_] = {normal, -dot(normal, vertices_[i])};
    triangles_[facet_count_++] = {
        {static_cast<std::uint8_t>(i), static_cast<std::uint8_t>(j), static_cast<std::uint8_t>(k)}};
    return true;
  }

  SCREE_INLINE void remove_facet(Index i) {
    facets_[i] = facets_[--facet_count_];
    triangles_[i] = triangles_[facet_count_];
  }

  [[nodiscard]] SCREE_INLINE Index nearest_facet() const {
    Index nearest = 0;
    for (Index i = 1; i < facet_count_; ++i) nearest = facets_[i].depth < facets_[nearest].depth ? i : nearest;
    return nearest;
  }

  // Facets that the vertex only grazes are kept: that is what stops slivers between aligned shapes.
  SCREE_HD bool add_vertex(Vec3 vertex, float grazing) {
    Index cut_edges[kMostVertices] = {};  // bit j of entry i: a removed facet had the edge from i to j
    for (Index i = facet_count_; i-- > 0;) {
      if (!(-dot(facets_[i].normal, vertex) - facets_[i].depth > grazing)) continue;
      const Triangle triangle = triangles_[i];
      for (Index k = 0; k < 3; ++k) cut_edges[triangle.corners[k]] |= 1U << triangle.corners[(k + 1) % 3];
      remove_facet(i);
    }
    const Index added = vertex_count_++;
    vertices_[added] = vertex;
    for (Index i = 0; i < added; ++i) {
      for (Index j = 0; (cut_edges[i] >> j) != 0; ++j) {
        const bool on_horizon = ((cut_edges[i] >> j) & 1U) != 0 && ((cut_edges[j] >> i) & 1U) == 0;
        if (on_horizon && !add_facet(i, j, added)) return false;
      }
    }
    return has_facets();
  }

  const Collider* a_;
  const Collider* b_;
  Vec3* vertices_;
  Facet* facets_;
  Triangle* triangles_;
  Index vertex_count_ = 0;
  Index facet_count_ = 0;
  Vec3 best_normal_{};
  float best_depth_ = kHuge;
};

}  // namespace scree::kernels
