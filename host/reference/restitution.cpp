#include <cmath>
#include <optional>

#include "host/reference/constraint.h"
#include "host/reference/solver.h"

namespace scree::reference {
namespace {

constexpr double kAnySpeed = -1e100;  // the target of a point that does not bounce

// The normal speed at which a point should leave, if it struck hard enough to bounce.
std::optional<double> rebound_speed(const Step& step, const Contact& contact, const Contact::Point& point) {
  const double at_start = dot(PairTwist(step.start_velocities, contact.pair).at(point), contact.normal);
  if (contact.restitution == 0 || !point.pushed || at_start >= 0) return std::nullopt;

  const auto fall = [&](std::uint32_t body) {
    return step.bodies[body].dynamic() ? dot(step.settings.gravity, contact.normal) : 0;
  };
  const double acceleration = fall(contact.pair.b) - fall(contact.pair.a);
  // A stored velocity belongs to the middle of the substep before, half a substep behind the position.
  const double lag = acceleration * step.substep() / 2;
  const double impact =
      std::sqrt(std::max(std::pow(at_start + lag, 2) + 2 * acceleration * step.opening(contact, point), 0.0));
  if (impact <= step.settings.bounce_threshold) return std::nullopt;
  return contact.restitution * impact - lag;
}

void bounce(const Step& step, const Constraint& constraint, PairTwist copies, std::vector<Impulse>& impulses) {
  const Contact& contact = constraint.contact();
  PerPoint targets{};
  for (std::size_t i = 0; i < impulses.size(); ++i) {
    targets.at(i) = rebound_speed(step, contact, contact.points[i]).value_or(kAnySpeed);
  }
  for (int sweep = 0; sweep < kLocalSweeps; ++sweep) {
    constraint.solve_normals(targets, 0, impulses, copies);
    constraint.solve_friction(impulses, copies);
  }
}

}  // namespace

void apply_restitution(Step& step) {
  std::vector<Contact*> impacts = step.all_contacts();
  std::erase_if(impacts, [&](const Contact* contact) {
    return std::ranges::none_of(
        contact->points, [&](const Contact::Point& point) { return rebound_speed(step, *contact, point).has_value(); });
  });
  const std::vector<Constraint> constraints = split_masses(impacts, step.mobilities, 0);
  const std::vector<Twist> before = step.velocities();
  Impulses impulses = zero_impulses(constraints);
  for (std::size_t c = 0; c < constraints.size(); ++c) {
    bounce(step, constraints[c], {before, impacts[c]->pair}, impulses[c]);
  }
  count_as_delivered(constraints, impulses);
  step.set_velocities(after_impulses(before, constraints, impulses, step.mobilities));
}

}  // namespace scree::reference
