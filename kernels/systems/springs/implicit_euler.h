#pragma once

#include "kernels/systems/springs/conjugate_gradients.h"
#include "kernels/systems/springs/splitting.h"

// Implicit Euler, linearised once a substep: (M + h·C + h²·K)·Δv = h·f - h²·K·v. The contacts' last impulses count as
// forces, so that a cloth at rest on something stays so. They are taken out again, for the solver to find anew.
namespace scree::kernels {

// A particle's own row of the system, without its springs.
struct LoneEquation {
  Float4 diagonal;  // as in LinearSystem
  Vec3 right_side;
};

SCREE_INLINE LoneEquation lone_equation(const ForceField& field, Index body, const Phase& own, Vec3 pushed) {
  const StepParams* params = field.world.params.readable(0, 1);
  const float mass = 1 / field.world.bodies.inverse_mass[body].w;
  const float diagonal = mass + params->substep * field.drag_at(own.velocity);
  return {pack(field.world.bodies.traits[body].free_axes() / diagonal, diagonal),
          ((field.ambient_acceleration(body, own) + params->gravity) * params->substep + pushed) * mass};
}

struct LineariseSprings {
  ForceField field;
  Phases now;
  Span<const Float4> pushed;
  LinearSystem system;

  SCREE_HD void operator()(Index node) const {
    const Forces& forces = field.forces;
    const Index body = forces.body_of_node[node];
    if (field.is_gone(body) || !field.world.bodies.traits[body].is_awake_particle()) {
      for (Index i = forces.first_link[node]; i < forces.first_link[node + 1]; ++i) system.blocks.set(i, {Vec3(0), 0});
      return system.start(node, {}, Vec3(0));
    }
    const float h = field.world.params.readable(0, 1)->substep;
    const Phase own = now(body);
    const FinePoint position = centre_of(field.world.bodies, body);
    LoneEquation equation = lone_equation(field, body, own, pushed[body].xyz());
    for (Index i = forces.first_link[node]; i < forces.first_link[node + 1]; ++i) {
      const SpringLink link = forces.links[i];
      const Stretch stretch = field.stretch(link, position, own, now);
      const float stiffness = stretch.taut ? link.stiffness * h * h : 0.0F;
      // A compressed spring's sideways stiffness is negative. Leaving it out keeps the matrix positive.
      const float slack = link.rest_length / max(max(stretch.length, link.rest_length), kTiny);
      const SpringBlock elastic{stretch.axis * sqrt(stiffness * slack), stiffness * (1 - slack)};
      equation.right_side += stretch.force(link) * h + elastic * stretch.velocity;
      system.blocks.set(i, {stretch.axis * sqrt(stiffness * slack + link.damping * h), elastic.across});
    }
    system.start(node, equation.diagonal, equation.right_side);
  }
};

template <Index kTile>
struct ProposeImplicit {
  ForceField field;
  ParticleView<kTile> particles;
  Span<const Float4> solution;

  SCREE_HD void operator()(Index body) const {
    if (!field.world.bodies.traits[body].is_awake_particle()) return;
    const Phase own = Phase::from(particles.now[body]);
    const Vec3 pushed = particles.pushed[body].xyz();
    const Index node = field.node_of(body);
    const auto alone = [&] {
      const LoneEquation equation = lone_equation(field, body, own, pushed);
      return equation.right_side * equation.diagonal.xyz();
    };
    const Vec3 velocity = own.velocity + ((node == kNoIndex ? alone() : solution[node].xyz()) - pushed);
    particles.propose(body, {velocity * field.world.params.readable(0, 1)->substep, velocity});
  }
};

}  // namespace scree::kernels
