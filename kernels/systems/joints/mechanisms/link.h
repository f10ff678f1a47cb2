#pragma once

#include "kernels/core/math/block.h"
#include "kernels/core/math/doubles.h"
#include "kernels/core/math/free_rotation.h"
#include "kernels/core/state/inertia.h"

// Large local records in this folder are not const, because g++ 12 would then keep them in memory.
namespace scree::kernels {

// A member of a mechanism through a step. Its orientation is that of its principal axes.
template <class D>
struct Link {
  D mass;
  Wide3<D> moments;
  D inverse_mass;
  Wide3<D> inverse_moments;
  Wide3<D> wobble;  // the factors of Euler's equations
  D width;
  Spatial<D> locked;  // 1 for each way in which forces do not move it, else 0
  D is_pinned;        // 1 if closing a gap must not move its centre
  Wide3<D> fall;      // the velocity that gravity and its load add in a substep
  Wide3<D> twist;     // its load's angular impulse in a substep
  D linear_damping;   // these two are times the substep
  D angular_damping;
  Spatial<D> drag;  // of a fluid along its principal axes: times its speed squared, and the substep
  D viscosity[2];   // the same, times its speed and its spin
  Wide3<D> centre;  // these three are as the step began
  WideQuat<D> principal_axes;
  WideQuat<D> first_orientation;

  Stance<D> stance;
  Wide3<D> turned;  // the integral of its spin, for contacts
  Spatial<D> velocity;
  Spatial<D> pushed;    // by the passes over contacts, in a substep
  Spatial<D> received;  // from other links' contacts, in a substep
  Symmetric3<D> inertia;

  // What is being solved for: the change of its velocity, or else of its pose.
  D added_mass;
  Symmetric3<D> added_inertia;
  D stiffness;  // how far its joints' loads would swing it back in a substep, as a share of its turn
  Spatial<D> impulse;
  Block<D> diagonal;
  Spatial<D> unknown;  // the right-hand side, until it has been solved
  Spatial<D> change;
  Stance<D> trial;

  [[nodiscard]] SCREE_INLINE Spatial<D> momentum_of(const Spatial<D>& v) const {
    return {v.linear * mass, inertia * v.angular};
  }
  [[nodiscard]] SCREE_INLINE D energy_of(const Spatial<D>& v) const { return D(0.5) * dot(v, momentum_of(v)); }

  // The change of its velocity in a substep, with no joints and no contacts, if damping were explicit.
  [[nodiscard]] SCREE_INLINE Spatial<D> coasting() const {
    return {fall - velocity.linear * linear_damping, velocity.angular * -angular_damping};
  }

  [[nodiscard]] SCREE_INLINE bool is_in_fluid() const { return any_lane<D>(drag.linear.x + viscosity[0] > D(0.0)); }

  // MuJoCo's model: the drag on a box that has this inertia. Both are times the substep.
  SCREE_INLINE void set_fluid(D density, D own_viscosity) {
    drag.linear.x = density;
    viscosity[0] = own_viscosity;
    if (!is_in_fluid()) return;
    const auto side = [&](D own) {
      return sqrt(max(moments.x + moments.y + moments.z - own - own, D(kTiny)) * inverse_mass * D(6.0));
    };
    const Wide3<D> box{side(moments.x), side(moments.y), side(moments.z)};
    const Wide3<D> next{box.y, box.z, box.x};
    const Wide3<D> last{box.z, box.x, box.y};
    drag = {next * last * (density * D(0.5)),
            box * (next * next * next * next + last * last * last * last) * (density * D(1.0 / 64))};
    const D diameter = (box.x + box.y + box.z) * D(1.0 / 3);
    viscosity[0] = own_viscosity * diameter * D(3.0 * kPi);
    viscosity[1] = own_viscosity * diameter * diameter * diameter * D(kPi);
  }

  // Its impulse in a substep, which never turns the link back.
  [[nodiscard]] SCREE_INLINE Spatial<D> fluid_impulse() const {
    const auto against = [&](const Wide3<D>& motion, const Wide3<D>& quadratic, D linear, const Wide3<D>& mobility) {
      const Wide3<D> own = stance.orientation.inverse().rotate(motion);
      const auto along = [&](int axis) {
        const D resistance = quadratic[axis] * abs(own[axis]) + linear;
        return -own[axis] * resistance / max(resistance * mobility[axis], D(1.0));
      };
      return stance.orientation.rotate({along(0), along(1), along(2)});
    };
    return {against(velocity.linear, drag.linear, viscosity[0], {inverse_mass, inverse_mass, inverse_mass}),
            against(velocity.angular, drag.angular, viscosity[1], inverse_moments)};
  }

  // Where free flight at this velocity takes it. `spin` gets the spin that it has there, along its own axes.
  [[nodiscard]] SCREE_INLINE Stance<D> after(const Spatial<D>& v, D h, Wide3<D>& spin) const {
    Wide3<D> local = stance.orientation.inverse().rotate(v.angular);
    const D speed_squared = dot(local, local);
    const D half = cayley_half_step(speed_squared, h);
    Wide3<D> middle = euler_midpoint(local, wobble, speed_squared, half);
    spin = middle + (middle - local);
    const D energy = dot(spin * moments, spin);
    spin = spin * select(energy > D(0.0), sqrt(dot(local * moments, local) / energy), D(1.0));
    return {stance.shift + v.linear * h, (stance.orientation * WideQuat<D>{middle * half, D(1.0)}).normalized()};
  }

  SCREE_INLINE void advance(D h) {
    Wide3<D> spin;
    stance = after(velocity, h, spin);
    turned = turned + velocity.angular * h;
    velocity.angular =
        stance.orientation.rotate(spin) * (widen<D>(Vec3(1)) - locked.angular) + velocity.angular * locked.angular;
  }

  // Its spin turns with it, which keeps its energy.
  SCREE_INLINE void displace(const Spatial<D>& way, MaskOf<D> lanes) {
    WideQuat<D> turn = WideQuat<D>{way.angular * D(0.5), D(1.0)}.normalized();
    WideQuat<D> orientation = turn * stance.orientation;
    stance = {select(lanes, stance.shift + way.linear, stance.shift),
              {select(lanes, orientation.v, stance.orientation.v), select(lanes, orientation.w, stance.orientation.w)}};
    turned = select(lanes, turned + way.angular, turned);
    velocity.angular = select(lanes, turn.rotate(velocity.angular), velocity.angular);
  }
};

}  // namespace scree::kernels
