#pragma once

#include <algorithm>
#include <bit>

#include "kernels/core/shapes/shape.h"

namespace scree::kernels {

// What is fixed over a step. Kernels read it from device memory, so a recorded step sees changes.
struct StepParams {
  Vec3 gravity;            // m/s²
  float dt;                // s
  float substep;           // s
  float substep_rate;      // 1/s
  float recovery_rate;     // 1/s, of overlap
  float softness;          // a contact's give, as a share of its response
  float fall;              // m: how far gravity moves a resting body in a step
  float bounce_threshold;  // m/s: slower impacts never bounce
  float finest_cell;       // m: bounds up to this size share the grid's first level
  float least_width;       // m, of any body that has mass
  float sleep_speed;       // m/s; if negative, each body has its own
  Index max_pairs;         // of all the worlds together
  Index continuous;        // 0 or 1
  Index filtered;          // 1 if groups and masks keep some bodies apart
  Vec3 wind;               // m/s
  float drag;              // N·s/m
  float quadratic_drag;    // N·s²/m²
  Index rest_stride;       // the steps from one look at what may sleep to the next
};

inline constexpr float kBurdenRatio = 15;  // of two masses

// These two have the values of the scene's ContactModel and Integrator.
enum class ContactLaw : std::uint8_t { kImpulse, kLinear, kHertz };
enum class Scheme : std::uint8_t { kSemiImplicitEuler, kExplicitEuler, kVelocityVerlet, kRk4, kImplicitEuler };

// Parameters of the launches themselves. When one changes, the step is recorded again.
struct Layout {
  Index bodies = 0;  // that the table has room for
  Index planes = 0;
  Index worlds = 1;
  Index substeps = 1;
  Index hash_bits = 4;  // at least 4
  Index id_bits = 1;
  Index shape_kinds = 0;  // a bit for each
  bool any_restitution = false;
  bool any_burden = false;  // some body is far heavier than another
  bool any_surface_effects = false;
  bool any_uneven = false;
  bool any_mass = false;  // some body can give way to a liquid or a deformable
  bool sleep = false;
  bool approximate_nets = false;
  bool cell_deforms = false;
  bool cell_holds_stress = false;
  bool has_force_field = false;      // drag, attractors or springs
  bool any_particle_forces = false;  // and particles to feel it
  ContactLaw contact_law = ContactLaw::kImpulse;
  Scheme scheme = Scheme::kSemiImplicitEuler;
  Index first_node_id = 0;
  Index nodes = 0;                // see ForceArrays
  Index node_chunk = 1;           // the nodes that a dot product sums at a time
  Index implicit_iterations = 0;  // the most in a substep
  float liquid_substep = 0;       // the longest, in steps; 0 without liquids
  float soft_exchange = 0;        // the same for deformables

  // No column is ever empty but one that the world lacks.
  void make_room_for(Index rows) {
    bodies = std::max(rows, 1U);
    id_bits = static_cast<Index>(std::bit_width(std::max(bodies, 2U) - 1));
    hash_bits = std::max(id_bits + 1, 4U);
  }

  [[nodiscard]] bool has_penalty() const { return contact_law != ContactLaw::kImpulse; }
  [[nodiscard]] bool has_liquid() const { return liquid_substep > 0; }
  [[nodiscard]] bool has_soft() const { return soft_exchange > 0; }
  [[nodiscard]] bool exchanges_loads() const { return has_liquid() || has_soft(); }
  // A step's evaluations of the penalty forces.
  [[nodiscard]] Index beats() const { return substeps + (scheme == Scheme::kVelocityVerlet ? 1 : 0); }

  [[nodiscard]] Index beats_in_a_recording() const { return std::min(beats(), 16U); }

  [[nodiscard]] bool has(ShapeKind kind) const { return (shape_kinds >> static_cast<Index>(kind) & 1U) != 0; }
  [[nodiscard]] bool any_concave() const { return has(ShapeKind::kCompound) || has(ShapeKind::kSolid); }
  [[nodiscard]] bool any_rollers() const {
    return has(ShapeKind::kSphere) || has(ShapeKind::kCapsule) || has(ShapeKind::kCylinder);
  }
  [[nodiscard]] bool any_parts() const { return any_concave() || has(ShapeKind::kMesh); }
  // Whether turning can move any shape outward, planes aside.
  [[nodiscard]] bool any_corners() const {
    return (shape_kinds &
            ~(1U << static_cast<Index>(ShapeKind::kSphere) | 1U << static_cast<Index>(ShapeKind::kPlane))) != 0;
  }
  [[nodiscard]] bool keeps_manifolds() const {
    return (has(ShapeKind::kBox) || has(ShapeKind::kHull) || has(ShapeKind::kSolid)) && !has_penalty();
  }
  // Else the impulse solver's own passes move the particles.
  [[nodiscard]] bool integrates_particles() const {
    return !has_penalty() && (any_particle_forces || scheme != Scheme::kSemiImplicitEuler);
  }
  bool continuous = true;
};

}  // namespace scree::kernels
