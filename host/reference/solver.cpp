#include "host/reference/solver.h"

#include <utility>

#include "host/reference/constraint.h"

namespace scree::reference {
namespace {

constexpr int kPasses = 2;
constexpr double kMomentum = 0.7;
constexpr double kStiffness = 3;
constexpr double kRecovery = 0.2;        // the share of an overlap that is pushed out in a step
constexpr double kMaxRecoverySpeed = 3;  // m/s
constexpr double kSplitByLoad = 0.25;

// The least normal speed that a point may have: a gap may close in one substep, and overlap recovers slowly.
double target_speed(const Step& step, const Contact& contact, const Contact::Point& point) {
  const double seen = std::max(point.separation, std::min(point.separation + contact.initial_penetration, 0.0));
  const double separation = seen + step.opening(contact, point);
  if (separation > 0) return -separation / step.substep();
  return std::min(-kRecovery * separation / step.settings.dt, kMaxRecoverySpeed);
}

// Solves one contact from its extrapolated impulses, then extrapolates them again.
void solve_contact(const Step& step, const Constraint& constraint, PairTwist copies, std::vector<Impulse>& impulses) {
  Contact& contact = constraint.contact();
  const std::size_t count = contact.points.size();
  PerPoint targets{};
  for (std::size_t i = 0; i < count; ++i) targets.at(i) = target_speed(step, contact, contact.points[i]);
  constraint.solve_normals(targets, kRecovery / step.settings.substeps / kStiffness, impulses, copies);
  constraint.solve_friction(impulses, copies);
  for (std::size_t i = 0; i < count; ++i) {
    const Impulse solved = impulses[i];
    const Impulse before = std::exchange(contact.points[i].impulse, solved);
    impulses[i].normal = std::max(0.0, solved.normal + kMomentum * (solved.normal - before.normal));
    impulses[i].friction = clamp_length(solved.friction + kMomentum * (solved.friction - before.friction),
                                        contact.friction * impulses[i].normal);
  }
}

std::vector<Twist> free_velocities(const Step& step) {
  const double h = step.substep();
  std::vector<Twist> velocities = step.velocities();
  for (std::size_t i = 0; i < velocities.size(); ++i) {
    const RigidBody& body = step.bodies[i];
    if (!body.dynamic()) continue;
    velocities[i].linear = (body.velocity.linear + h * step.settings.gravity) / (1 + h * body.linear_damping);
    velocities[i].angular /= (1 + h * body.angular_damping);
  }
  return velocities;
}

void move_bodies(Step& step, const std::vector<Twist>& velocities) {
  const double h = step.substep();
  step.set_velocities(velocities);
  for (std::size_t i = 0; i < velocities.size(); ++i) {
    RigidBody& body = step.bodies[i];
    step.moved[i] += h * velocities[i];
    body.pose.centre += h * body.velocity.linear;
    if (body.dynamic()) {
      spin_freely(body, h);
    } else {
      body.pose.orientation = turned(body.pose.orientation, h * body.velocity.angular);
    }
  }
}

}  // namespace

Step::Step(const ModelSettings& of_model, std::vector<RigidBody> at_start, std::vector<Contact> found)
    : settings(of_model), bodies(std::move(at_start)), contacts(std::move(found)), start(bodies), moved(bodies.size()) {
  for (const RigidBody& body : bodies) mobilities.push_back(mobility_of(body));
}

std::vector<Twist> Step::velocities() const {
  std::vector<Twist> all(bodies.size());
  std::ranges::transform(bodies, all.begin(), &RigidBody::velocity);
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (start[i].dynamic())
      all[i].angular = inertia_power(start[i], -0.5) * inertia_power(bodies[i], 0.5) * all[i].angular;
  }
  return all;
}

void Step::set_velocities(const std::vector<Twist>& all) {
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (!start[i].dynamic()) continue;
    bodies[i].velocity = {all[i].linear,
                          inertia_power(bodies[i], -0.5) * inertia_power(start[i], 0.5) * all[i].angular};
  }
}

std::vector<Contact*> Step::all_contacts() {
  std::vector<Contact*> all;
  all.reserve(contacts.size());
  for (Contact& contact : contacts) all.push_back(&contact);
  return all;
}

double Step::opening(const Contact& contact, const Contact::Point& point) const {
  return dot(PairTwist(moved, contact.pair).at(point), contact.normal);
}

void run_substeps(Step& step) {
  const std::vector<Constraint> constraints = split_masses(step.all_contacts(), step.mobilities, kSplitByLoad);
  Impulses extrapolated = zero_impulses(constraints);
  for (std::size_t c = 0; c < constraints.size(); ++c) {
    std::ranges::transform(step.contacts[c].points, extrapolated[c].begin(), &Contact::Point::impulse);
  }

  for (std::uint32_t substep = 0; substep < step.settings.substeps; ++substep) {
    apply_restitution(step);
    JointSubstep joints(step);
    std::vector<Twist> free = free_velocities(step);
    std::vector<Twist> velocities = after_impulses(free, constraints, extrapolated, step.mobilities);
    for (int pass = 0; pass < kPasses; ++pass) {
      joints.solve(velocities, free);
      for (std::size_t c = 0; c < constraints.size(); ++c) {
        solve_contact(step, constraints[c], {velocities, step.contacts[c].pair}, extrapolated[c]);
      }
      velocities = after_impulses(free, constraints, extrapolated, step.mobilities);
    }
    joints.solve(velocities, free);
    joints.finish();
    count_as_delivered(constraints, extrapolated);
    move_bodies(step, velocities);
  }
}

}  // namespace scree::reference
