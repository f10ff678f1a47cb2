#pragma once

#include <tuple>

#include "host/model/model.h"
#include "host/sim/staging/staged_bodies.h"
#include "kernels/core/state/contact_cache.h"
#include "kernels/core/state/params.h"
#include "kernels/core/state/world_params.h"

namespace scree {

struct StagedContacts {
  std::vector<kernels::CachedContact> contacts;
  std::vector<kernels::CachedPoint> points;
};

// What the solver's settings take from a world's bodies. A body that is added or made dynamic can only widen it.
struct Fit {
  double least_width = 1e6;  // m, of any body with mass
  double least_radius = 1e6;
  std::uint32_t substeps = 0;
  bool any_uneven = false;
  bool any_particles = false;
  double least_mass = 1e30;
  double most_mass = 0;
  Pile pile{};

  // With the bodies that its emitters will add.
  static Fit of(const Model& model);
  void include(const Fit& other);

  friend bool operator==(const Fit&, const Fit&) = default;
};

kernels::StepParams make_params(const ModelSettings& settings, const Fit& fit,
                                const std::vector<kernels::Surface>& surfaces);

// Those of a world that has all the planes, sinks and attractors.
kernels::WorldParams make_world_params(const ModelSettings& settings, const Fit& fit);

// Sets what follows from these. Returns whether that has changed anything.
bool fit_layout(kernels::Layout& layout, const Fit& fit, const std::vector<kernels::Surface>& surfaces);

// What a fit changes of the way in which every body's numbers round.
inline auto rounding_of(const kernels::Layout& layout) {
  return std::tuple(layout.substeps, layout.any_surface_effects, layout.any_particle_forces);
}

// Contacts that were made under one layout, for use under another.
StagedContacts refitted(StagedContacts staged, const kernels::Layout& from, const kernels::Layout& to);

}  // namespace scree
