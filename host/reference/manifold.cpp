#include "host/reference/manifold.h"

#include <algorithm>
#include <cmath>

namespace scree::reference {
namespace {

// Shares of the smaller shape's width.
constexpr double kClipSlack = 1e-6;  // so that rounding does not cut edges that line up
constexpr double kSameDepth = 1e-4;  // so that rounding does not change the points of a resting body
constexpr double kSamePlace = 1e-3;

constexpr double kParallelSine = 0.05;
constexpr double kEdgeOnCosine = 0.1;

Points over_polygon(const Feature& polygon, std::vector<dvec3> corners, const dvec3& normal, double slack) {
  for (std::size_t i = 0; i < polygon.corners.size(); ++i) {
    const dvec3& from = polygon.corners[i];
    const dvec3 outward = normalize(cross(polygon.corners[(i + 1) % polygon.corners.size()] - from, normal));
    corners = clip(corners, outward, dot(from, outward) + slack);
  }
  return over_plane(corners, polygon.corners[0], polygon.normal, normal);
}

// Segments that cross, or meet end to end, touch at one point and give none here.
Points over_segment(const std::vector<dvec3>& a, std::vector<dvec3> b, const dvec3& normal) {
  const dvec3 along = a[1] - a[0];
  const dvec3 across = cross(normal, along);
  if (length(across) <= kEdgeOnCosine * length(along)) return {};
  if (std::abs(dot(b[1] - b[0], normalize(across))) > kParallelSine * length(b[1] - b[0])) return {};
  const dvec3 forward = normalize(cross(across, normal));
  b = clip(clip(b, forward, dot(a[1], forward)), -forward, -dot(a[0], forward));
  Points points = over_plane(b, a[0], cross(along, across), normal);
  for (ManifoldPoint& point : points) point.on_a = a[0] + dot(point.on_a - a[0], along) / dot(along, along) * along;
  return points;
}

// The first point whose score is within `tie` of the highest.
template <class Score>
ManifoldPoint best_of(const Points& points, double tie, Score score) {
  const double highest = score(*std::ranges::max_element(points, {}, score));
  const auto first = std::ranges::find_if(points, [&](const ManifoldPoint& p) { return score(p) >= highest - tie; });
  return first == points.end() ? points.front() : *first;
}

}  // namespace

std::vector<dvec3> clip(const std::vector<dvec3>& corners, const dvec3& outward, double limit) {
  std::vector<dvec3> kept;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const dvec3& from = corners[i];
    const dvec3& to = corners[(i + 1) % corners.size()];
    const double from_height = dot(from, outward) - limit;
    const double to_height = dot(to, outward) - limit;
    const bool way_back = corners.size() == 2 && i == 1;
    if (from_height <= 0) kept.push_back(from);
    if ((from_height <= 0) != (to_height <= 0) && !way_back) {
      kept.push_back(mix(from, to, from_height / (from_height - to_height)));
    }
  }
  return kept;
}

Points over_plane(const std::vector<dvec3>& corners, const dvec3& origin, const dvec3& plane, const dvec3& normal) {
  Points points;
  for (const dvec3& corner : corners) {
    const double separation = dot(corner - origin, plane) / dot(normal, plane);
    points.push_back({.on_a = corner - separation * normal, .on_b = corner, .separation = separation});
  }
  return points;
}

Points swapped(Points points) {
  for (ManifoldPoint& point : points) std::swap(point.on_a, point.on_b);
  return points;
}

Points clip_features(const PosedShape& a, const PosedShape& b, const dvec3& normal, double slack) {
  if (a.is(ShapeType::kSphere) || b.is(ShapeType::kSphere)) return {};
  if (a.is(ShapeType::kPlane)) return over_plane(facing_feature(b, -normal).corners, a.centre, normal, normal);
  if (b.is(ShapeType::kPlane)) return swapped(over_plane(facing_feature(a, normal).corners, b.centre, normal, -normal));

  const Feature of_a = facing_feature(a, normal);
  const Feature of_b = facing_feature(b, -normal);
  if (of_a.corners.size() == 2 && of_b.corners.size() == 2) return over_segment(of_a.corners, of_b.corners, normal);
  const double a_faces = dot(of_a.normal, normal);
  const double b_faces = -dot(of_b.normal, normal);
  if (std::max(a_faces, b_faces) < kEdgeOnCosine) return {};
  return a_faces >= b_faces ? over_polygon(of_a, of_b.corners, normal, slack)
                            : swapped(over_polygon(of_b, of_a.corners, -normal, slack));
}

Points reduce(const Points& points, const dvec3& normal, double width) {
  const double tie = kSameDepth * width;
  const ManifoldPoint first = best_of(points, tie, [](const ManifoldPoint& p) { return -p.separation; });
  const auto reach = [&](const ManifoldPoint& p) { return length(cross(normal, p.on_a - first.on_a)); };
  const ManifoldPoint second = best_of(points, tie, reach);
  if (reach(second) < kSamePlace * width) return {first};

  Points kept{first, second};
  const dvec3 left = normalize(cross(normal, second.on_a - first.on_a));
  for (const dvec3& sideways : {left, -left}) {
    const auto aside = [&](const ManifoldPoint& p) { return dot(sideways, p.on_a - first.on_a); };
    const ManifoldPoint next = best_of(points, tie, aside);
    if (aside(next) >= kSamePlace * width) kept.push_back(next);
  }
  return kept;
}

Manifold build_manifold(const PosedShape& a, const PosedShape& b, const Proximity& proximity, double margin) {
  if (proximity.distance > margin) return {.normal = proximity.normal};
  const double width = smaller_width(*a.shape, *b.shape);
  Points points = clip_features(a, b, proximity.normal, kClipSlack * width);
  std::erase_if(points, [&](const ManifoldPoint& point) { return point.separation > margin; });

  // Clipping misses the deepest point on a sphere, on a rim and where segments cross.
  const double deep = proximity.distance + kSameDepth * width;
  if (std::ranges::none_of(points, [&](const ManifoldPoint& point) { return point.separation <= deep; })) {
    points.push_back({.on_a = proximity.on_a, .on_b = proximity.on_b, .separation = proximity.distance});
  }
  return {.normal = proximity.normal, .points = reduce(points, proximity.normal, width)};
}

}  // namespace scree::reference
