#include "tests/sim/query/true_pieces.h"

#include "host/geometry/mesh.h"
#include "host/model/vectors.h"

namespace scree::test {
namespace {

reference::PosedShape posed(const TruePiece& piece) { return {&piece.shape, piece.centre, piece.orientation}; }

TruePiece simple_piece(const Shape& shape, const Vec3& position, const Quat& orientation) {
  const ModelShape cooked = cook_shape(shape);
  const glm::dquat turn = model::unit(orientation);
  return {cooked, model::to_glm(position) + turn * cooked.centre, turn, 0, 0, 0};
}

TruePiece triangle_piece(const Shape& mesh, const Triangle& corners) {
  TruePiece piece{{}, glm::dvec3(0), {1, 0, 0, 0}, 0, 0, 0};
  piece.shape.type = ShapeType::kHull;
  for (const std::uint32_t corner : corners) piece.centre += model::to_glm(mesh.points[corner]) / 3.0;
  for (const std::uint32_t corner : corners) {
    piece.shape.vertices.push_back(model::to_glm(mesh.points[corner]) - piece.centre);
    piece.shape.bounding_radius = std::max(piece.shape.bounding_radius, length(piece.shape.vertices.back()));
  }
  return piece;
}

std::vector<TruePiece> pieces_of_shape(const Scene& scene, const Shape& shape) {
  std::vector<TruePiece> pieces;
  pieces.reserve(shape.parts.size());
  for (const ShapePart& part : shape.parts) {
    pieces.push_back(simple_piece(scene.shapes[part.shape], part.position, part.orientation));
  }
  const Shape mesh = shape.type == ShapeType::kHeightfield ? model::heightfield_mesh(shape) : shape;
  for (const Triangle& corners : mesh.triangles) pieces.push_back(triangle_piece(mesh, corners));
  if (pieces.empty()) pieces.push_back(simple_piece(shape, {}, {}));
  return pieces;
}

}  // namespace

double TruePiece::distance_to(const glm::dvec3& point) const {
  static const ModelShape speck = cook_shape(Shape::sphere(1e-9));
  return reference::signed_distance(posed(*this), {&speck, point}).distance;
}

std::vector<TruePiece> true_pieces(const Scene& scene) {
  std::vector<TruePiece> all;
  for (std::uint32_t id = 0; id < scene.bodies.size(); ++id) {
    const Body& body = scene.bodies[id];
    const glm::dquat turn = model::unit(body.orientation);
    std::uint32_t part = 0;
    for (const TruePiece& piece : pieces_of_shape(scene, scene.shapes[body.shape])) {
      all.push_back({reference::scaled(piece.shape, body.scale),
                     model::to_glm(body.position) + turn * piece.centre * body.scale, turn * piece.orientation, id,
                     part++, body.group});
    }
  }
  return all;
}

TruePath::TruePath(const Sweep& sweep)
    : start_(simple_piece(sweep.shape, sweep.position, sweep.orientation)),
      direction_(normalize(model::to_glm(sweep.direction))) {}

TruePiece TruePath::after(double distance) const {
  TruePiece moved = start_;
  moved.centre += direction_ * distance;
  return moved;
}

reference::Proximity TruePath::gap(const TruePiece& piece, double distance) const {
  return reference::signed_distance(posed(piece),
                                    {&start_.shape, start_.centre + direction_ * distance, start_.orientation});
}

// The gap is convex along the path, so a search by thirds finds its least.
double TruePath::least_gap(const TruePiece& piece, double distance) const {
  const auto at = [&](double gone) { return gap(piece, gone).distance; };
  if (piece.shape.type == ShapeType::kPlane) return std::min(at(0), at(distance));
  const double nearest = std::clamp(dot(piece.centre - start_.centre, direction_), 0.0, distance);
  const double radii = piece.shape.bounding_radius + start_.shape.bounding_radius;
  const double between_balls = glm::distance(start_.centre + direction_ * nearest, piece.centre) - radii;
  if (between_balls > 0.1) return between_balls;
  double low = std::max(nearest - radii, 0.0);
  double high = std::min(nearest + radii, distance);
  while (high - low > 1e-6) {
    const double third = (high - low) / 3;
    const double early = at(low + third);
    const double late = at(high - third);
    if (std::min(early, late) - third > 0.1) return early;
    (early < late ? high : low) = early < late ? high - third : low + third;
  }
  return at(low);
}

}  // namespace scree::test
