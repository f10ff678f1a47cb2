#pragma once

#include <vector>

#include "host/reference/contact.h"
#include "host/reference/joints.h"

namespace scree::reference {

// What the stages of the solver share in one step. Vectors but `contacts` and `joints` go by body id.
struct Step {
  Step(const ModelSettings& of_model, std::vector<RigidBody> at_start, std::vector<Contact> found);

  [[nodiscard]] double substep() const { return settings.dt / settings.substeps; }
  // The solver's bodies keep the inertia that they had at the start, while the true ones turn. These two convert the
  // spin between them so that both have the same energy.
  [[nodiscard]] std::vector<Twist> velocities() const;
  void set_velocities(const std::vector<Twist>& all);
  [[nodiscard]] std::vector<Contact*> all_contacts();
  // How far the motion so far has opened a point, to first order.
  [[nodiscard]] double opening(const Contact& contact, const Contact::Point& point) const;

  ModelSettings settings;
  std::vector<RigidBody> bodies;
  std::vector<Contact> contacts;
  std::vector<Mobility> mobilities;  // frozen at the start
  std::vector<RigidBody> start;
  std::vector<Twist> moved;
  std::vector<LiveJoint> joints;
};

// Moves the bodies through the step under gravity, damping, joints, impacts, contact and friction.
void run_substeps(Step& step);

// Makes the impacts of the coming substep rebound, by Poisson's law.
void apply_restitution(Step& step);

// Pays off some of the overlap that the scene began with, by moving bodies and leaving their velocities alone.
void clear_starting_overlap(Step& step);

}  // namespace scree::reference
