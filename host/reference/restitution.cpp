#include <cmath>
#include <optional>

#include "host/reference/constraint.h"
#include "host/reference/solver.h"

namespace scree::reference {
namespace {

constexpr double kAnySpeed = -1e100;  // the target of a point that takes no part
constexpr int kMostRounds = 16;
constexpr int kMostPasses = 64;

struct Impact {
  double time = kInfinity;  // into the substep
  PerPoint targets{kAnySpeed, kAnySpeed, kAnySpeed, kAnySpeed};
};

// If the contact closes in the coming substep, fast enough to bounce. The passes stop other inelastic ones.
std::optional<Impact> impact_of(const Step& step, const std::vector<Twist>& velocities, const Contact& contact) {
  const auto fall = [&](std::uint32_t body) {
    return step.bodies[body].dynamic() ? dot(step.settings.gravity, contact.normal) : 0;
  };
  const double h = step.substep();
  const double acceleration = fall(contact.pair.b) - fall(contact.pair.a);
  const double least = step.settings.bounce_threshold.value_or(2 * length(step.settings.gravity) * step.settings.dt);
  Impact impact;
  const bool on_ground = !step.bodies[contact.pair.a].dynamic() || !step.bodies[contact.pair.b].dynamic();
  const bool counts = contact.restitution > 0 || (on_ground && step.joints.empty());
  for (std::size_t i = 0; counts && i < contact.points.size(); ++i) {
    const Contact::Point& point = contact.points[i];
    const double stored = dot(PairTwist(velocities, contact.pair).at(point), contact.normal);
    // A stored velocity belongs to the middle of the substep before.
    const double now = stored + acceleration * h / 2;
    const double gap = std::max(point.separation + step.opening(contact, point), 0.0);
    const double speed = std::sqrt(std::max(now * now - 2 * acceleration * gap, 0.0));
    if (now >= 0 || gap + (now + acceleration * h / 2) * h >= 0 || speed <= least) continue;
    impact.time = std::min(2 * gap / (speed - now), impact.time);
    impact.targets.at(i) = stored + speed;
  }
  return impact.time < kInfinity ? std::optional(impact) : std::nullopt;
}

// Stops every point, with normal impulses of no less than those given.
Impulses stop(const Step& step, const std::vector<Constraint>& constraints, const std::vector<Impact>& impacts,
              const std::vector<Twist>& before, const Impulses& least) {
  Impulses impulses = least;
  for (int pass = 0; pass < kMostPasses; ++pass) {
    const std::vector<Twist> velocities = after_impulses(before, constraints, impulses, step.mobilities);
    bool has_changed = false;
    for (std::size_t c = 0; c < constraints.size(); ++c) {
      PairTwist copies(velocities, constraints[c].contact().pair);
      const std::vector<Impulse> last = impulses[c];
      for (int sweep = 0; sweep < kLocalSweeps; ++sweep) {
        for (std::size_t i = 0; i < last.size(); ++i) impulses[c][i].normal -= least[c][i].normal;
        constraints[c].solve_normals(impacts[c].targets, 0, impulses[c], copies);
        for (std::size_t i = 0; i < last.size(); ++i) impulses[c][i].normal += least[c][i].normal;
        constraints[c].solve_friction(impulses[c], copies);
      }
      for (std::size_t i = 0; i < last.size(); ++i)
        has_changed |= std::abs(impulses[c][i].normal - last[i].normal) > 1e-6 * last[i].normal;
    }
    if (!has_changed) break;
  }
  return impulses;
}

// Returns whether there was any.
bool rebound_once(Step& step) {
  const std::vector<Twist> before = step.velocities();
  std::vector<Contact*> contacts;
  std::vector<Impact> impacts;
  std::vector<double> times(before.size(), step.substep());
  for (Contact& contact : step.contacts) {
    const std::optional<Impact> impact = impact_of(step, before, contact);
    if (!impact) continue;
    contacts.push_back(&contact);
    impacts.push_back(*impact);
    for (const std::uint32_t body : {contact.pair.a, contact.pair.b}) times[body] = std::min(impact->time, times[body]);
  }
  if (contacts.empty()) return false;

  const std::vector<Constraint> constraints = split_masses(contacts, step.mobilities, 0);
  const Impulses pressing = stop(step, constraints, impacts, before, zero_impulses(constraints));
  const std::vector<Twist> stopped = after_impulses(before, constraints, pressing, step.mobilities);
  Impulses due = pressing;
  for (std::size_t c = 0; c < due.size(); ++c) {
    for (Impulse& impulse : due[c]) impulse = {contacts[c]->restitution * impulse.normal};
  }
  const Impulses parting = stop(step, constraints, impacts, stopped, due);
  const std::vector<Twist> after = after_impulses(stopped, constraints, parting, step.mobilities);
  count_as_delivered(constraints, pressing);
  count_as_delivered(constraints, parting);
  step.set_velocities(after);
  for (std::size_t i = 0; i < after.size(); ++i) {
    const dvec3 early = (after[i].linear - before[i].linear) * times[i];
    step.bodies[i].pose.centre -= early;
    step.moved[i].linear -= early;
  }
  return true;
}

}  // namespace

void apply_restitution(Step& step) {
  for (int round = 0; round < kMostRounds && rebound_once(step);) ++round;
}

}  // namespace scree::reference
