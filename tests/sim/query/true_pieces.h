#pragma once

#include "host/reference/distance.h"
#include "scree/queries.h"

namespace scree::test {

// A convex body, a compound's part, a triangle or a plane, in double precision.
struct TruePiece {
  ModelShape shape;
  glm::dvec3 centre;
  glm::dquat orientation;
  std::uint32_t body;
  std::uint32_t part;
  std::uint32_t group;

  [[nodiscard]] bool passes(const QueryFilter& filter) const {
    return (group & filter.mask) != 0 && body != filter.ignored;
  }
  [[nodiscard]] double distance_to(const glm::dvec3& point) const;
};

// Of the listed bodies.
std::vector<TruePiece> true_pieces(const Scene& scene);

// A swept shape, measured against pieces by the reference solver's distances, which share no code with the kernels.
class TruePath {
 public:
  explicit TruePath(const Sweep& sweep);

  [[nodiscard]] TruePiece after(double distance) const;
  [[nodiscard]] reference::Proximity gap(const TruePiece& piece, double distance) const;
  // Over the first `distance` of the path. A gap above 0.1 m may be given as any number above that.
  [[nodiscard]] double least_gap(const TruePiece& piece, double distance) const;

 private:
  TruePiece start_;
  glm::dvec3 direction_;
};

}  // namespace scree::test
