#pragma once

#include "kernels/penalty/body_motion.h"
#include "kernels/penalty/contact_records.h"
#include "kernels/penalty/margin.h"
#include "kernels/solver/solver.h"

namespace scree::kernels {

// The launches of one step under a penalty model. They use the impulse solver's buffers, slots and commit of bodies.
template <class Device>
struct PenaltyStep {
  static constexpr Index kTile = Device::kTile;

  Device& device;
  const Layout& layout;
  const ForceField& field;
  const typename Solver<Device>::Step& solver;
  Collisions found;
  ContactGraph graph;

  void prepare_rows() const {
    device.for_each(solver.row_count(), PreparePenaltyRows<kTile>{field.world, field.forces.elasticity, found, graph,
                                                                  solver.view(), is_hertz()});
  }

  void start_bodies() const {
    device.for_each(solver.body_count(), StartPenaltyBodies<kTile>{field.world, solver.view()});
  }

  // Velocity Verlet is semi-implicit Euler with half of the first kick moved to the end.
  void solve() const {
    const bool verlet = layout.scheme == Scheme::kVelocityVerlet;
    for (Index done = 0; done < layout.substeps; ++done) {
      advance(verlet && done == 0 ? Beat{0, 0.5F, 1} : Beat{1, 1, 1}, !verlet && done + 1 == layout.substeps);
    }
    if (verlet) advance({1, 0.5F, 0}, true);
  }

 private:
  [[nodiscard]] bool is_hertz() const { return layout.contact_law == ContactLaw::kHertz; }

  void advance(Beat beat, bool last) const {
    if (is_hertz()) {
      solver.over_strands(PenaltyForces<kTile, true>{solver.view(), beat});
    } else {
      solver.over_strands(PenaltyForces<kTile, false>{solver.view(), beat});
    }
    if (layout.any_particle_forces)
      device.for_each(field.world.body_count(), KickParticles<kTile>{field, solver.view(), beat});
    solver.apply_loads(beat.kick, false, layout.any_particle_forces);
    solver.over_bodies(KickAndDrift<kTile>{solver.view(), beat, last});
  }
};

template <class Device>
void commit_penalty_contacts(Device& device, const WorldView& world, const typename Solver<Device>::Step& solver,
                             const Collisions& found, const ContactGraph& graph) {
  device.for_each(solver.row_count(), CommitPenaltyContacts<Device::kTile>{world, found, graph, solver.view()});
}

}  // namespace scree::kernels
