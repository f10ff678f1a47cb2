#include "host/reference/constraint.h"

#include <cmath>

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

void Constraint::solve_friction(bool backward, std::vector<Impulse>& impulses, PairTwist& copies) const {
  for (std::size_t k = 0; k < impulses.size(); ++k) {
    const std::size_t i = backward ? impulses.size() - 1 - k : k;
    const dvec3 velocity = copies.at(contact_->points[i]);
    const dvec3 sliding = velocity - dot(velocity, contact_->normal) * contact_->normal;
    const dvec3 solved =
        clamp_length(impulses[i].friction - sliding / responses_[i].tangent, contact_->friction * impulses[i].normal);
    apply(contact_->points[i], solved - impulses[i].friction, copies);
    impulses[i].friction = solved;
  }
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

dvec3 clamp_length(const dvec3& vector, double limit) {
  const double size = length(vector);
  return size > limit ? vector * (limit / size) : vector;
}

}  // namespace scree::reference
