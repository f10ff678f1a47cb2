
#include "host/reference/constraint.h"
#include "host/reference/solver.h"

namespace scree::reference {
namespace {

constexpr int kClearingPasses = 4;
constexpr double kWidthsPerSecond = 2;
constexpr double kForgivenShare = 1e-4;  // of a width: ends an initial penetration that only shrinks by a ratio

double width_of(const Step& step, const Contact& contact) {
  return smaller_width(*step.bodies[contact.pair.a].pose.shape, *step.bodies[contact.pair.b].pose.shape);
}

// The least that a point must open. A gap may close; an overlap opens by the step's instalment of the initial
// penetration, if any.
double least_opening(const Step& step, const Contact& contact, const Contact::Point& point) {
  const double instalment =
      std::min(contact.initial_penetration, kWidthsPerSecond * width_of(step, contact) * step.settings.dt);
  return std::min(instalment, -(point.separation + step.opening(contact, point)));
}

double least_separation(const Step& step, const Contact& contact) {
  double least = kInfinity;
  for (const Contact::Point& point : contact.points) {
    least = std::min(least, point.separation + step.opening(contact, point));
  }
  return least;
}

// The velocity solver's passes, with displacements in place of velocities.
std::vector<Twist> solve_shifts(Step& step) {
  const std::vector<Constraint> constraints = split_masses(step.all_contacts(), step.mobilities, 0);
  const std::vector<Twist> none(step.bodies.size());
  Impulses pushes = zero_impulses(constraints);
  std::vector<Twist> shifts = none;
  for (int pass = 0; pass < kClearingPasses; ++pass) {
    for (std::size_t c = 0; c < constraints.size(); ++c) {
      const Contact& contact = step.contacts[c];
      PairTwist copies(shifts, contact.pair);
      PerPoint targets{};
      for (std::size_t i = 0; i < contact.points.size(); ++i) {
        targets.at(i) = least_opening(step, contact, contact.points[i]);
      }
      for (int sweep = 0; sweep < kLocalSweeps; ++sweep) constraints[c].solve_normals(targets, 0, pushes[c], copies);
    }
    shifts = after_impulses(none, constraints, pushes, step.mobilities);
  }
  return shifts;
}

}  // namespace

void clear_starting_overlap(Step& step) {
  if (std::ranges::none_of(step.contacts, [](const Contact& contact) { return contact.initial_penetration > 0; }))
    return;
  const std::vector<Twist> shifts = solve_shifts(step);

  std::vector<double> before;
  before.reserve(step.contacts.size());
  for (const Contact& contact : step.contacts) before.push_back(least_separation(step, contact));
  for (std::size_t i = 0; i < shifts.size(); ++i) {
    PosedShape& pose = step.bodies[i].pose;
    pose.centre += shifts[i].linear;
    pose.orientation = turned(pose.orientation, shifts[i].angular);
    step.moved[i] += shifts[i];
  }
  for (std::size_t c = 0; c < before.size(); ++c) {
    Contact& contact = step.contacts[c];
    contact.initial_penetration -= std::max(0.0, least_separation(step, contact) - before[c]);
    if (contact.initial_penetration < kForgivenShare * width_of(step, contact)) contact.initial_penetration = 0;
  }
}

}  // namespace scree::reference
