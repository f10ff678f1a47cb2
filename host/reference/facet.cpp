#include "host/reference/facet.h"

#include <algorithm>
#include <cmath>

#include "host/reference/approach.h"

namespace scree::reference {
namespace {

constexpr double kLevelSine = 1e-5;
constexpr double kAlongRidgeSine = 0.1;
constexpr double kAlmostFaceOnSine = 0.02;

// Shares of the body's width.
constexpr double kSeamSlack = 1e-6;  // so that no point slips between two triangles
constexpr double kGrazing = 1e-3;
constexpr double kFoldSlack =
    0.02;  // so that a body that has sunk into a floor still meets the ramp that rises from it

bool rises(const dvec3& offset, const dvec3& normal) { return dot(offset, normal) > kLevelSine * length(offset); }

// A triangle as a hull of two faces around a centre of the caller's choice. Only the other shape's width counts.
ModelShape flat_hull(const std::array<dvec3, 3>& corners, const dvec3& normal, const dvec3& centre) {
  ModelShape hull;
  hull.type = ShapeType::kHull;
  hull.width = kInfinity;
  hull.faces = {{normal, {0, 1, 2}}, {-normal, {2, 1, 0}}};
  for (const dvec3& corner : corners) {
    hull.vertices.push_back(corner - centre);
    hull.bounding_radius = std::max(hull.bounding_radius, distance(corner, centre));
  }
  return hull;
}

}  // namespace

Facet::Facet(const RigidBody& mesh, const MeshTriangle& triangle, const std::vector<MeshTriangle>& nearby,
             const RigidBody& body)
    : mesh_(mesh), nearby_(nearby), body_(body), triangle_(triangle) {
  std::ranges::transform(triangle.corners, corners_.begin(), [this](std::uint32_t index) { return vertex(index); });
  wound_ = normalize(cross(corners_[1] - corners_[0], corners_[2] - corners_[0]));
  normal_ = dot(body.pose.centre - corners_[0], wound_) < 0 ? -wound_ : wound_;
}

Manifold Facet::collide(const ModelSettings& settings) const {
  // Centred on the body, the triangle has the velocity that the mesh has there.
  const dvec3& centre = body_.pose.centre;
  const ModelShape hull = flat_hull(corners_, wound_, centre);
  const RigidBody flat{.pose = {.shape = &hull, .centre = centre},
                       .velocity = {mesh_.velocity.at(centre - mesh_.pose.centre), mesh_.velocity.angular},
                       .type = mesh_.type};
  const dvec3 travel = settings.dt * (body_.velocity.linear - flat.velocity.linear);
  const Encounter met = advance(flat.pose, body_.pose, travel);
  const dvec3& found = met.proximity.normal;
  if (is_exposed(found)) return on_touched_part(manifold_of(flat, body_, met, settings));

  const std::optional<dvec3> ridge = ridge_normal(found);
  const double slack = kSeamSlack * body_.pose.shape->width;
  Manifold manifold =
      ridge ? on_touched_part(rewound({*ridge, clip_features(flat.pose, met.b, *ridge, slack)}, met.shift))
            : collide_face(flat.pose, travel);
  const double reach = reach_along(flat, body_, manifold.normal, settings);
  std::erase_if(manifold.points, [&](const ManifoldPoint& point) { return point.separation > reach; });

  const double closing = (met.share - 1) * dot(travel, found);
  const bool strikes = closing > std::max(met.proximity.distance, 0.0) + kGrazing * body_.pose.shape->width;
  if (!ridge && !strikes && !manifold.points.empty() && hangs_over(found)) manifold.points.clear();
  return manifold;
}

dvec3 Facet::vertex(std::uint32_t index) const { return mesh_.pose.to_world(mesh_.pose.shape->vertices[index]); }

dvec3 Facet::furthest(const dvec3& direction) const {
  return std::ranges::max(corners_, {}, [&](const dvec3& corner) { return dot(corner, direction); });
}

Facet::Edge Facet::edge(std::size_t index) const {
  const dvec3& from = corners_.at(index);
  const dvec3 along = normalize(corners_.at((index + 1) % 3) - from);
  const std::uint32_t beyond = triangle_.beyond.at(index);
  return {from, along, cross(along, wound_), beyond != kOpenEdge && rises(vertex(beyond) - from, normal_)};
}

// Whether the mesh really faces this way at the corner, edge or face that lies furthest along a normal: no triangle
// that shares it rises above it.
bool Facet::is_exposed(const dvec3& normal) const {
  const dvec3 top = furthest(normal);
  std::vector<std::uint32_t> touched;
  for (std::size_t i = 0; i < 3; ++i) {
    if (!rises(top - corners_.at(i), normal)) touched.push_back(triangle_.corners.at(i));
  }
  return std::ranges::none_of(nearby_, [&](const MeshTriangle& other) {
    return std::ranges::all_of(touched, [&](std::uint32_t i) { return std::ranges::count(other.corners, i) > 0; }) &&
           std::ranges::any_of(other.corners, [&](std::uint32_t i) { return rises(vertex(i) - top, normal); });
  });
}

// A body that lies along a ridge is never quite level with it, yet every length of the ridge must bear it.
std::optional<dvec3> Facet::ridge_normal(const dvec3& near) const {
  for (std::size_t i = 0; i < 3; ++i) {
    const Edge side = edge(i);
    if (std::abs(dot(near, side.along)) > kAlongRidgeSine) continue;
    const dvec3 square = normalize(near - dot(near, side.along) * side.along);
    if (rises(square, side.outward) && is_exposed(square)) return square;
  }
  return std::nullopt;
}

// Of a triangle that falls away from the body only the top can push. The rest would crowd out points that do.
Manifold Facet::on_touched_part(Manifold manifold) const {
  if (length(cross(manifold.normal, normal_)) < kAlmostFaceOnSine) return manifold;
  const dvec3 top = furthest(manifold.normal);
  std::erase_if(manifold.points, [&](const ManifoldPoint& point) {
    return dot(top - point.on_a, manifold.normal) > kGrazing * body_.pose.shape->width;
  });
  return manifold;
}

// Whether the body lies on some face beyond a ridge, and only hangs over this one. It must be free to slide back.
bool Facet::hangs_over(const dvec3& found) const {
  const std::vector<dvec3>& vertices = mesh_.pose.shape->vertices;
  const dquat to_mesh = conjugate(mesh_.pose.orientation);
  const dvec3 down = to_mesh * -normal_;
  const dvec3 facing = to_mesh * found;
  const auto is_under = [&](std::uint32_t i) { return rises(vertices[i] - vertices[triangle_.corners[0]], down); };
  return std::ranges::any_of(nearby_, [&](const MeshTriangle& other) {
    if (std::ranges::none_of(other.corners, is_under)) return false;
    const auto [a, b, c] = other.corners;
    const dvec3 normal = normalize(cross(vertices[b] - vertices[a], vertices[c] - vertices[a]));
    return std::abs(dot(facing, normal)) > dot(found, normal_);
  });
}

// The part of the body's facing feature, and its lowest point, that lie over the triangle.
Points Facet::points_over_face(const PosedShape& posed) const {
  const double width = posed.shape->width;
  std::vector<dvec3> kept;
  for (std::vector<dvec3> part : {facing_feature(posed, -normal_).corners, {support(posed, -normal_)}}) {
    for (std::size_t i = 0; i < 3; ++i) {
      const Edge side = edge(i);
      part = clip(part, side.outward, dot(side.from, side.outward) + (side.concave ? kFoldSlack : kSeamSlack) * width);
    }
    kept.insert(kept.end(), part.begin(), part.end());
  }
  return over_plane(kept, corners_[0], normal_, normal_);
}

// The body is taken to where it meets the triangle's plane, which is the same place for all of a flat floor.
Manifold Facet::collide_face(const PosedShape& flat, const dvec3& travel) const {
  const bool reaches_under = rises(signed_distance(flat, body_.pose).normal, -normal_);
  if (reaches_under) return {.normal = normal_};
  const double height = dot(support(body_.pose, -normal_) - corners_[0], normal_);
  const double descent = -dot(travel, normal_);
  const dvec3 shift = height > 0 && descent > height ? height / descent * travel : dvec3(0);
  PosedShape landed = body_.pose;
  landed.centre += shift;
  return rewound({normal_, points_over_face(landed)}, shift);
}

}  // namespace scree::reference
