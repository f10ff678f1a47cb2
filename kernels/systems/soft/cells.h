#pragma once

#include "kernels/systems/soft/work.h"

namespace scree::kernels::soft {

// Over cells. A hexahedron with one point of integration, which locks neither in bending nor at a constant volume, and
// a spring on each of its four hourglass modes. Its volume is exact, or a high pressure would buckle the lattice.
//
// The solid is Simo and Taylor's neo-Hookean one. Below kCrushed of its volume the pressure goes on in a straight line,
// so an inverted cell turns back.
struct PullCells {
  static constexpr float kCrushed = 0.15F;
  static constexpr float kFirming = 60;
  static constexpr float kFlattest = 2;
  static constexpr float kTapering = 200;

  const SoftWork& work;

  template <class T>
  SCREE_INLINE void run(Index row) const {
    const SoftRow<T> fields(work.model.cells, 0, CellFields::kCount, row);
    const auto nodes = [&](Index k) { return links_of<T>(work.model.cell_nodes, row, 8, k); };
    const WideTwist<T> origin = gather_twists<T>(work.places, nodes(0));
    Wide3<T> modes[8];  // a bit of the number for each axis along which it changes
    Wide3<T> rates[8];
    SCREE_UNROLL
    for (Index k = 0; k < 8; ++k) {
      modes[k] = between(origin, gather_twists<T>(work.places, nodes(k)));
      rates[k] = gather_quads<T>(work.velocities, nodes(k)).v;
    }
    transform<true>(modes);
    transform<true>(rates);
    Wide3<T> forces[8];
    const Firmness<T> firmness = press(fields, modes, rates, forces);
    shear(fields, modes, rates, firmness.shear, forces);
    SCREE_UNROLL
    for (Index k = 3; k < 8; ++k) {
      const Wide3<T> strain = modes[k] * firmness.hourglass + rates[k] * fields.get(CellFields::kHourglassTime);
      if (k != 4) forces[k] = forces[k] - strain * fields.get(CellFields::kHourglass);
    }
    transform<false>(forces);
    SCREE_UNROLL
    for (Index k = 0; k < 8; ++k)
      store_quads(work.slots, 3 * work.triangles() + k * work.cells() + row, forces[k], T(0.0F));
  }

 private:
  // The springs stiffen as a cell is flattened or warped, or a crease or a poke would turn it inside out.
  template <class T>
  struct Firmness {
    T hourglass;  // a factor
    T shear;      // what their energy then adds to that modulus
  };

  // Hadamard's, from corners to modes or back.
  template <bool kToModes, class T>
  static SCREE_INLINE void transform(Wide3<T>* values) {
    SCREE_UNROLL
    for (Index axis = 0; axis < 3; ++axis) {
      SCREE_UNROLL
      for (Index k = 0; k < 8; ++k) {
        const Index far = k | 1U << axis;
        if (far == k) continue;
        const Wide3<T> sum = values[k] + values[far];
        const Wide3<T> rise = values[far] - values[k];
        values[k] = kToModes ? sum : -rise;
        values[far] = kToModes ? rise : sum;
      }
    }
  }

  // It also notes the highest frequency.
  template <class T>
  SCREE_INLINE Firmness<T> press(const SoftRow<T>& fields, const Wide3<T>* m, const Wide3<T>* rates,
                                 Wide3<T>* forces) const {
    const T third(1.0F / 3);
    const Wide3<T> gradient = fields.get3(CellFields::kGradient);
    const T per_volume = gradient.x * gradient.y * gradient.z;
    // The gradient of the volume.
    forces[0] = forces[7] = widen<T>(Vec3(0));
    const Wide3<T> areas[3] = {cross(m[2], m[4]), cross(m[4], m[1]), cross(m[1], m[2])};
    forces[1] = areas[0] + cross(m[3], m[5]) * third;
    forces[2] = areas[1] + cross(m[6], m[3]) * third;
    forces[4] = areas[2] + cross(m[5], m[6]) * third;
    forces[3] = (cross(m[5], m[1]) + cross(m[2], m[6])) * third;
    forces[5] = (cross(m[1], m[3]) + cross(m[6], m[4])) * third;
    forces[6] = (cross(m[3], m[2]) + cross(m[4], m[5])) * third;
    T volume(0.0F);
    T swelling(0.0F);
    T surface(0.0F);
    T size(0.0F);
    SCREE_UNROLL
    for (Index k = 1; k < 7; ++k) {
      forces[k] = forces[k] * per_volume;
      volume = volume + dot(forces[k], m[k]) * third;
      swelling = swelling + dot(forces[k], rates[k]);
      surface = surface + dot(forces[k], forces[k]);
      size = size + dot(m[k], m[k]);
    }
    // As the squares of the deformation gradient and of its cofactors would be, along the shortest edge.
    const T steepest = largest(gradient);
    surface = surface / (steepest * steepest + T(kTiny));
    const T stretch = sqrt(size) * per_volume / (steepest * steepest + T(kTiny));

    const T modulus = fields.get(CellFields::kShear);
    const T lame = T(0.5F) * fields.get(CellFields::kLame);
    const T inverse = T(1.0F) / max(volume, T(kCrushed));
    const T beyond = max(T(kCrushed) - volume, T(0.0F));
    const T linear = third * (dot(m[1], m[1]) * gradient.x * gradient.x + dot(m[2], m[2]) * gradient.y * gradient.y +
                              dot(m[4], m[4]) * gradient.z * gradient.z);
    const T flatness = clamp(linear * inverse - T(1.0F), T(0.0F), T(kFlattest));
    const T hourglass = fields.get(CellFields::kHourglass);
    const T squares = (dot(m[3], m[3]) + dot(m[5], m[5]) + dot(m[6], m[6]) + dot(m[7], m[7]));
    const T warp = hourglass * squares;
    const T taper = min(squares * steepest * steepest, T(1.0F));
    const T tapering = T(kTapering) * taper * taper;
    const T slope = select(flatness < T(kFlattest), T(kFirming) * flatness * warp * inverse, T(0.0F));
    const Firmness<T> firmness{T(1.0F) + T(kFirming) * flatness * flatness + tapering, T(2.0F / 3) * slope};
    const T tension = lame * volume - (modulus + lame) * (inverse + beyond * inverse * inverse) -
                      select(beyond > T(0.0F), T(0.0F), slope * linear * inverse);
    const T dilating = (lame + (modulus + lame + T(6 * kFirming) * warp * (flatness + T(1.0F)) * (flatness + T(1.0F))) *
                                   inverse * inverse) *
                           surface +
                       T(1.2F) * max(tension, T(0.0F)) * stretch;
    const T stiffness = firmness.shear + max(modulus + dilating, modulus * (firmness.hourglass + T(4.0F) * tapering) +
                                                                     abs(tension) * stretch);
    work.note_most(kStiffest, largest_lane(min(stiffness * fields.get(CellFields::kFrequency), T(kHuge))));
    const T viscous = fields.get(CellFields::kBulkViscosity) * swelling / max(surface * third, T(1.0F));
    // The pressure that balances the shear term at rest acts, as that does, on the linear modes alone.
    SCREE_UNROLL
    for (Index k = 1; k < 7; ++k) forces[k] = forces[k] * -(tension + modulus + viscous);
    SCREE_UNROLL
    for (int k = 0; k < 3; ++k) forces[1 << k] = forces[1 << k] + areas[k] * (modulus * per_volume);
    return firmness;
  }

  template <class T>
  static SCREE_INLINE void shear(const SoftRow<T>& fields, const Wide3<T>* modes, const Wide3<T>* rates, T added,
                                 Wide3<T>* forces) {
    const Wide3<T> gradient = fields.get3(CellFields::kGradient);
    const Wide3<T> columns[3] = {modes[1] * gradient.x, modes[2] * gradient.y, modes[4] * gradient.z};
    const Wide3<T> changes[3] = {rates[1] * gradient.x, rates[2] * gradient.y, rates[4] * gradient.z};
    const T longest = max(max(dot(columns[0], columns[0]), dot(columns[1], columns[1])), dot(columns[2], columns[2]));
    const T viscosity = T(0.5F) * fields.get(CellFields::kShearViscosity) / max(longest, T(1.0F));
    const auto viscous = [&](int i, int j) {
      return (dot(columns[i], changes[j]) + dot(columns[j], changes[i])) * viscosity;
    };
    const T modulus = fields.get(CellFields::kShear) + added;
    const Symmetric3<T> stress{{modulus + viscous(0, 0), modulus + viscous(1, 1), modulus + viscous(2, 2)},
                               {viscous(1, 2), viscous(2, 0), viscous(0, 1)}};
    SCREE_UNROLL
    for (int k = 0; k < 3; ++k) {
      const Wide3<T> own = stress.column(k) * gradient[k];
      forces[1 << k] = forces[1 << k] - (columns[0] * own.x + columns[1] * own.y + columns[2] * own.z);
    }
  }
};

}  // namespace scree::kernels::soft
