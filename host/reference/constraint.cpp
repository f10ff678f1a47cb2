#include "host/reference/constraint.h"

#include <cmath>
#include <utility>

namespace scree::reference {
namespace {

// Keeps the shares equal among contacts that carry nothing.
constexpr double kLeastLoad = 1e-30;

double load_of(const Contact& contact) {
  double load = kLeastLoad;
  for (const Contact::Point& point : contact.points) load += point.impulse.normal;
  return load;
}

}  // namespace

Constraint::Constraint(Contact& contact, const Mobility& share_of_a, const Mobility& share_of_b)
    : contact_(&contact), a_(share_of_a), b_(share_of_b) {
  const dvec3& n = contact.normal;
  const dvec3 u = perpendicular(n);
  const dvec3 v = cross(n, u);
  for (const Contact::Point& point : contact.points) {
    const auto response = [&](const dvec3& impulse, const dvec3& direction) {
      PairTwist effect;
      apply(point, impulse, effect);
      return dot(effect.at(point), direction);
    };
    // The larger eigenvalue of the 2×2 tangent block: one step size for all directions keeps friction isotropic.
    const double uu = response(u, u);
    const double vv = response(v, v);
    responses_.push_back(
        {.normal = response(n, n), .tangent = (uu + vv) / 2 + std::hypot((uu - vv) / 2, response(u, v))});
  }
}

// As solve_normals, once the impulses are back within their cones. A scale of at most 1 keeps them there. A lone point
// simply takes what it proposes.
void Constraint::solve_friction(std::vector<Impulse>& impulses, PairTwist& copies) const {
  const auto& points = contact_->points;
  const auto in_cone = [&](std::size_t i, const dvec3& friction) {
    return clamp_length(friction, contact_->friction * impulses[i].normal);
  };
  const auto proposal = [&](std::size_t i) {
    const dvec3 velocity = copies.at(points[i]);
    const dvec3 sliding = velocity - dot(velocity, contact_->normal) * contact_->normal;
    return in_cone(i, impulses[i].friction - sliding / responses_[i].tangent);
  };
  const auto take = [&](std::size_t i, const dvec3& friction) {
    apply(points[i], friction - std::exchange(impulses[i].friction, friction), copies);
  };
  if (points.size() == 1) return take(0, proposal(0));
  for (std::size_t i = 0; i < points.size(); ++i) take(i, in_cone(i, impulses[i].friction));

  std::vector<dvec3> changes;
  PairTwist effect;
  double slope = 0;
  double curvature = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    changes.push_back(proposal(i) - impulses[i].friction);
    apply(points[i], changes[i], effect);
    slope += dot(copies.at(points[i]), changes[i]);
  }
  for (std::size_t i = 0; i < points.size(); ++i) curvature += dot(effect.at(points[i]), changes[i]);
  if (curvature <= 0) return;
  const double scale = std::clamp(-slope / curvature, 0.0, 1.0);
  for (std::size_t i = 0; i < points.size(); ++i) take(i, impulses[i].friction + scale * changes[i]);
}

// Each point proposes the change that it would make alone. All are then scaled by the one factor that minimises the
// contact's energy along that line, short of making any impulse pull.
void Constraint::solve_normals(const PerPoint& targets, double softness, std::vector<Impulse>& impulses,
                               PairTwist& copies) const {
  const auto& points = contact_->points;
  const dvec3& normal = contact_->normal;
  PerPoint changes{};
  PairTwist effect;
  double slope = 0;
  double curvature = 0;
  double longest = kInfinity;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double give = softness * responses_[i].normal;
    const double excess = dot(copies.at(points[i]), normal) - targets.at(i) + give * impulses[i].normal;
    const double change = std::max(-impulses[i].normal, -excess / (responses_[i].normal + give));
    apply(points[i], change * normal, effect);
    slope += excess * change;
    curvature += give * change * change;
    if (change < 0) longest = std::min(longest, impulses[i].normal / -change);
    changes.at(i) = change;
  }
  for (std::size_t i = 0; i < points.size(); ++i) curvature += changes.at(i) * dot(effect.at(points[i]), normal);
  if (curvature <= 0) return;

  const double scale = std::min(longest, -slope / curvature);
  copies.a += scale * effect.a;
  copies.b += scale * effect.b;
  for (std::size_t i = 0; i < points.size(); ++i) {
    impulses[i].normal = std::max(0.0, impulses[i].normal + scale * changes.at(i));
  }
}

void Constraint::apply(const Contact::Point& point, const dvec3& impulse, PairTwist& copies) const {
  copies.a += a_.response(point.arm_a, -impulse);
  copies.b += b_.response(point.arm_b, impulse);
}

std::vector<Constraint> split_masses(const std::vector<Contact*>& contacts, const std::vector<Mobility>& mobilities,
                                     double by_load) {
  std::vector<double> counts(mobilities.size());
  std::vector<double> loads(mobilities.size());
  for (const Contact* contact : contacts) {
    for (const std::uint32_t body : {contact->pair.a, contact->pair.b}) {
      counts[body] += 1;
      loads[body] += load_of(*contact);
    }
  }
  std::vector<Constraint> constraints;
  constraints.reserve(contacts.size());
  for (Contact* contact : contacts) {
    const auto share_of = [&](std::uint32_t body) {
      return 1 / ((1 - by_load) / counts[body] + by_load * load_of(*contact) / loads[body]) * mobilities[body];
    };
    constraints.emplace_back(*contact, share_of(contact->pair.a), share_of(contact->pair.b));
  }
  return constraints;
}

Impulses zero_impulses(const std::vector<Constraint>& constraints) {
  Impulses impulses;
  for (const Constraint& constraint : constraints) impulses.emplace_back(constraint.contact().points.size());
  return impulses;
}

std::vector<Twist> after_impulses(std::vector<Twist> twists, const std::vector<Constraint>& constraints,
                                  const Impulses& impulses, const std::vector<Mobility>& mobilities) {
  for (std::size_t c = 0; c < constraints.size(); ++c) {
    const Contact& contact = constraints[c].contact();
    const auto [a, b] = contact.pair;
    for (std::size_t i = 0; i < contact.points.size(); ++i) {
      const dvec3 impulse = impulses[c][i].vector(contact.normal);
      twists[a] += mobilities[a].response(contact.points[i].arm_a, -impulse);
      twists[b] += mobilities[b].response(contact.points[i].arm_b, impulse);
    }
  }
  return twists;
}

void count_as_delivered(const std::vector<Constraint>& constraints, const Impulses& impulses) {
  for (std::size_t c = 0; c < constraints.size(); ++c) {
    Contact& contact = constraints[c].contact();
    for (std::size_t i = 0; i < contact.points.size(); ++i) {
      contact.points[i].delivered += impulses[c][i].vector(contact.normal);
    }
  }
}

dvec3 clamp_length(const dvec3& vector, double limit) {
  const double size = length(vector);
  return size > limit ? vector * (limit / size) : vector;
}

}  // namespace scree::reference
