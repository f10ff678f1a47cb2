#include "host/render/subject.h"

#include <algorithm>
#include <limits>

namespace scree::render {
namespace {

// A stray is this many times further from the middle than most bodies are,
constexpr double kStrayDistance = 6;
// and further than this many sizes of a body over their number: one of a few matters more than one of many.
constexpr double kFewBodiesReach = 200;
// So large a share of the bodies may be cut off at each side, if they lie further out than this share of the box.
constexpr double kOutlyingShare = 0.005;
constexpr double kOutlyingMargin = 0.1;
// Scenery, and a body of this share of the box or more, is taken in if the box then grows no more than so many times.
constexpr double kLargeBody = 0.05;
constexpr double kMostGrowth = 2;
constexpr double kMostGrowthForGround = 4;
// Among scenery alone, a piece that is this many times larger than most is a backdrop.
constexpr double kBackdropSize = 20;

template <class Measure>
double quantile(const std::vector<Extent>& bodies, double share, Measure measure) {
  std::vector<double> values(bodies.size());
  std::ranges::transform(bodies, values.begin(), measure);
  const auto at = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

double usual_size(const std::vector<Extent>& bodies) {
  return quantile(bodies, 0.5, [](const Extent& body) { return body.diagonal(); });
}

void drop_strays(std::vector<Extent>& bodies) {
  // Of two middle values the one nearer to 0 is taken, which settles which of two bodies is the stray.
  glm::dvec3 middle;
  for (int axis = 0; axis < 3; ++axis) {
    const double lower = quantile(bodies, 0.5, [&](const Extent& body) { return body.centre()[axis]; });
    const double upper = -quantile(bodies, 0.5, [&](const Extent& body) { return -body.centre()[axis]; });
    middle[axis] = std::abs(lower) < std::abs(upper) ? lower : upper;
  }
  const auto distance = [&](const Extent& body) { return glm::distance(body.centre(), middle); };
  const double limit = std::max(kStrayDistance * quantile(bodies, 0.5, distance),
                                kFewBodiesReach * usual_size(bodies) / static_cast<double>(bodies.size()));
  std::erase_if(bodies, [&](const Extent& body) { return distance(body) > limit; });
}

Extent crowd_extent(std::vector<Extent> bodies) {
  if (bodies.empty()) return {};
  drop_strays(bodies);
  Extent core;
  for (int axis = 0; axis < 3; ++axis) {
    core.low[axis] = quantile(bodies, kOutlyingShare, [&](const Extent& body) { return body.low[axis]; });
    core.high[axis] = -quantile(bodies, kOutlyingShare, [&](const Extent& body) { return -body.high[axis]; });
  }
  const double margin = kOutlyingMargin * core.diagonal();
  const Extent allowed{core.low - margin, core.high + margin};
  Extent all = core;
  for (const Extent& body : bodies) {
    if (allowed.holds(body)) all = all.with(body);
  }
  return all;
}

struct Ground {
  glm::dvec3 point;
  glm::dvec3 normal;
};

struct Roles {
  std::vector<Extent> moving;
  std::vector<Extent> scenery;
  std::vector<Ground> grounds;

  // Below this a body has fallen off the scenery, and will never come back.
  [[nodiscard]] double abyss() const {
    if (!grounds.empty() || scenery.empty()) return -std::numeric_limits<double>::infinity();
    Extent all;
    for (const Extent& piece : scenery) all = all.with(piece);
    return all.low.z - 0.25 * all.diagonal();
  }

  [[nodiscard]] Extent with_surroundings(const Extent& crowd) const {
    Extent all = crowd;
    const auto take_in = [&](const Extent& other, double growth) {
      if (crowd.with(other).diagonal() <= growth * crowd.diagonal()) all = all.with(other);
    };
    for (const Extent& piece : scenery) take_in(piece, kMostGrowth);
    for (const Extent& body : moving) {
      if (body.diagonal() >= kLargeBody * crowd.diagonal()) take_in(body, kMostGrowth);
    }
    for (const Ground& ground : grounds) {
      const glm::dvec3 foot = crowd.centre() - ground.normal * glm::dot(crowd.centre() - ground.point, ground.normal);
      take_in({foot, foot}, kMostGrowthForGround);
    }
    return all;
  }
};

Roles roles_in(const State& state, const Catalogue& catalogue) {
  Roles roles;
  for (std::size_t row = 0; row < state.size(); ++row) {
    const Figure figure = catalogue.figure(state, row);
    if (figure.type != ShapeType::kPlane) {
      (figure.is_scenery ? roles.scenery : roles.moving).push_back(catalogue.extent_of(figure));
    } else if (const auto normal = catalogue.ground_normal(figure)) {
      roles.grounds.push_back({figure.centre, *normal});
    }
  }
  return roles;
}

}  // namespace

void Subject::add(const State& state) {
  Roles roles = roles_in(state, *catalogue_);
  const double abyss = roles.abyss();
  const auto has_fallen = [&](const Extent& body) { return body.high.z < abyss; };
  if (!std::ranges::all_of(roles.moving, has_fallen)) {
    std::erase_if(roles.moving, has_fallen);
    trace(state, roles.with_surroundings(crowd_extent(roles.moving)), moving_);
  } else if (!roles.moving.empty()) {
    trace(state, crowd_extent(roles.moving), fallen_);
  } else if (!roles.scenery.empty()) {
    const double most = kBackdropSize * usual_size(roles.scenery);
    std::erase_if(roles.scenery, [&](const Extent& piece) { return piece.diagonal() > most; });
    trace(state, roles.with_surroundings(crowd_extent(roles.scenery)), scenery_);
  }
}

// The bodies in the box, and not its corners, are what must fit the picture. So must its foot, which may be the ground.
void Subject::trace(const State& state, const Extent& box, Outline& outline) const {
  const glm::dvec3 foot(box.centre().x, box.centre().y, box.low.z);
  outline.add({foot, foot}, sides_);
  for (std::size_t row = 0; row < state.size(); ++row) {
    const Figure figure = catalogue_->figure(state, row);
    if (figure.type == ShapeType::kPlane) continue;
    const Extent extent = catalogue_->extent_of(figure);
    if (!box.holds(extent)) continue;
    const kernels::Shape shape = catalogue_->shapes().table[figure.shape];
    if (shape.kind != kernels::ShapeKind::kMesh) {
      outline.add(extent, sides_);
      continue;
    }
    for (Index i = 0; i < shape.vertex_count; ++i) {
      const glm::dvec3 vertex = catalogue_->shapes().vertices[shape.first_vertex + i].xyz() * figure.scale;
      const glm::dvec3 point = figure.centre + figure.orientation * vertex;
      outline.add({point, point}, sides_);
    }
  }
}

Outline Subject::outline() const {
  for (const Outline& outline : {moving_, fallen_, scenery_}) {
    if (outline.box.diagonal() > 0) return outline;
  }
  Outline nothing;
  nothing.add({{-1, -1, 0}, {1, 1, 1}}, sides_);
  return nothing;
}

}  // namespace scree::render
