#pragma once

#include "kernels/systems/joints/mechanisms/linkage.h"

// What a solve for velocities is to reach. No error of position enters it, so it does no work to mend one.
namespace scree::kernels {

// Resistances, in units of the mechanism's whole mass. What they give under a steady load, the warm start takes up.
inline constexpr double kJointResistance = 1e5;
inline constexpr double kContactResistance = 1e3;
inline constexpr double kClosedGap = 1e-5;  // widths: rounding must not take a wheel's load off it

// Mass that is added for stability carries on a smooth motion and stops a rattle. This is the share that it carries on.
template <class D>
SCREE_INLINE D carried_on(D turn_squared) {
  constexpr double kRattle = 0.05;  // rad in a substep
  return D(0.98) / (D(1.0) + turn_squared * D(1 / (kRattle * kRattle)));
}

// A spring adds its stiffness as mass, which loses no energy. One that is too stiff for the substep adds it as damping.
// `effort` is what it has at rest.
template <class D>
struct Springing {
  D resistance;
  D rest;

  SCREE_INLINE Springing(D effort, D stiffness, D damping, D rate, D mobility, D h, D rigid, D warm) {
    const D stiff = stiffness * h * h;
    const D swings = stiff * mobility;
    const D wanted = effort * h - (damping * h + stiff * (swings * swings / (D(1.0) + swings * swings))) * rate;
    const D share = rigid / max(damping * h + stiff, rigid);
    resistance = (damping * h + stiff) * share;
    rest = warm + (wanted - warm) * share;
  }
};

// A velocity motor, a servo or a spring, at this rate.
template <class D>
SCREE_INLINE void aim_drive(const Linkage<D>& m, LinkJoint<D>& joint, D rigid, D rate) {
  const D h(m.params.substep);
  const D per_h(m.params.substep_rate);
  const D zero(0.0);
  const D warm = joint.rows[LinkJoint<D>::kDrive].warm;
  // A motor of unlimited effort would push through its own stop.
  const D within = clamp(joint.target, min(joint.lower - joint.position, zero) * per_h,
                         max(joint.upper - joint.position, zero) * per_h);
  joint.speed = select(joint.most_effort < D(kHuge), joint.target, within);
  const D of_motor = warm + rigid * (joint.speed - joint.lead * joint.keeps_pace * (per_h * D(kJointRecovery)) - rate);
  const Springing<D> spring(joint.feed + joint.stiffness * (joint.target - joint.position), joint.stiffness,
                            joint.damping, rate, joint.mobility, h, rigid, warm);
  const MaskOf<D> is_motor = joint.holds_velocity > zero;
  joint.set_row(LinkJoint<D>::kDrive, select(is_motor, rigid, spring.resistance),
                select(is_motor, of_motor, spring.rest), joint.least_effort * h, joint.most_effort * h);
}

// A substep has forces and a warm start. An impact, which takes no time, has neither.
enum class Interval : std::uint8_t { kSubstep, kImpact };

// The drive and the passive parts of a coordinate that has this rate.
template <class D>
SCREE_INLINE void aim_coordinate(const Linkage<D>& m, LinkJoint<D>& joint, D rigid, D rate, Interval interval) {
  using Joint = LinkJoint<D>;
  const D h(m.params.substep);
  if (interval == Interval::kSubstep) {
    aim_drive(m, joint, rigid, rate);
  } else {
    const D time = joint.holds_velocity * h;
    joint.set_row(Joint::kDrive, rigid, D(0.0), joint.least_effort * time, joint.most_effort * time);
  }
  if (!joint.is_passive()) return;
  const D time(interval == Interval::kSubstep ? m.params.substep : 0.0);
  const D most = joint.friction * time;
  joint.set_row(Joint::kFriction, rigid, joint.rows[Joint::kFriction].warm - rigid * rate, -most, most);
  const Springing<D> spring(joint.passive_stiffness * (joint.rest_position - joint.position), joint.passive_stiffness,
                            joint.passive_damping, rate, joint.mobility, time, rigid, D(0.0));
  const D lag = interval == Interval::kSubstep ? joint.lag.x : D(0.0);
  joint.set_row(Joint::kPassive, joint.armature + spring.resistance, joint.armature * lag + spring.rest, D(-kUnbounded),
                D(kUnbounded));
}

// A ball's passive parts are the same about every axis, so they are no row.
template <class D>
SCREE_INLINE void aim_passive_ball(const Linkage<D>& m, LinkJoint<D>& joint, const Link<D>& a, const Wide3<D>& spin,
                                   Interval interval) {
  const D time(interval == Interval::kSubstep ? m.params.substep : 0.0);
  const auto about = [&](int axis) {
    return Springing<D>(-joint.passive_stiffness * joint.twist[axis], joint.passive_stiffness, joint.passive_damping,
                        spin[axis], joint.mobility, time, m.scales->rigid.angular, D(0.0));
  };
  const D carried = interval == Interval::kSubstep ? joint.armature : D(0.0);
  joint.resistance.angular = uniform((joint.armature + about(0).resistance) * joint.holds);
  joint.rest.angular =
      (Wide3<D>{about(0).rest, about(1).rest, about(2).rest} + a.stance.orientation.rotate(joint.lag) * carried) *
      joint.holds;
  joint.clear_row(LinkJoint<D>::kFriction);
  joint.clear_row(LinkJoint<D>::kPassive);
}

// The share of a geometric stiffness that a link's own inertia does not cover.
template <class D>
SCREE_INLINE D uncovered(D stiffness) {
  return D(1.0) - D(1.0) / max(stiffness, D(1.0));
}

// A load along a lever swings it back faster than a substep can follow, unless its link gets more inertia: the
// geometric stiffness of Andrews et al. 2017. Most links have enough, and get none.
template <class D>
SCREE_INLINE void add_geometric_stiffness(const Linkage<D>& m) {
  using Joint = LinkJoint<D>;
  const D h(m.params.substep);
  // visit(link, arm, lever, h × the impulse). Returns the last.
  const auto each_end = [&](Joint& joint, JointKind kind, Link<D>& a, Link<D>& b, auto visit) {
    Spatial<D> load = joint.with_rows(kind, joint.warm, [&](int row) { return joint.rows[row].warm; });
    const D pull = length_of(load.linear) * h * joint.holds;
    if (m.moves(a)) visit(a, joint.arms.a, joint.levers[Joint::kA], pull);
    if (m.moves(b)) visit(b, joint.arms.b, joint.levers[Joint::kB], pull);
    return pull;
  };
  bool any = false;
  m.each_joint([&](Joint& joint, JointKind kind, Link<D>& a, Link<D>& b) {
    const D pull = each_end(joint, kind, a, b, [&](Link<D>& link, const Wide3<D>&, const Lever<D>& lever, D own) {
      link.stiffness = link.stiffness + own * lever.length * lever.mobility;
      any = any || any_lane<D>(link.stiffness > D(1.0));
    });
    if (!is_line(kind)) return;
    const Lever<D>& line = joint.levers[Joint::kLine];
    Wide3<D> turn = cross(joint.free.direction, joint.arms.relative(a.velocity, b.velocity).linear) * h;
    joint.sway = pull / line.length * uncovered(D(2.0) * pull * line.length * line.mobility);
    joint.sway_kept = carried_on(dot(turn, turn) / (line.length * line.length));
  });
  if (!any) return;
  m.each_joint([&](Joint& joint, JointKind kind, Link<D>& a, Link<D>& b) {
    each_end(joint, kind, a, b, [&](Link<D>& link, const Wide3<D>& arm, const Lever<D>& lever, D pull) {
      Symmetric3<D> added = across(arm) * (pull * uncovered(link.stiffness) / max(lever.length, D(kTiny)));
      Wide3<D> spin = link.velocity.angular;
      link.added_inertia = link.added_inertia + added;
      link.impulse.angular = link.impulse.angular - added * spin * (D(1.0) - carried_on(dot(spin, spin) * h * h));
    });
  });
}

// With no impulses from outside, and nothing added.
template <class D>
SCREE_INLINE void clear_terms(const Linkage<D>& m) {
  m.each_link([](Link<D>& link) {
    link.impulse = Spatial<D>::zero();
    link.added_mass = D(0.0);
    link.added_inertia = uniform(D(0.0));
    link.stiffness = D(0.0);
  });
  m.each_joint([](LinkJoint<D>& joint, JointKind kind, const Link<D>& /*a*/, const Link<D>& /*b*/) {
    for (Lever<D>& lever : joint.levers) lever.drag = D(0.0);
    if (is_line(kind)) joint.sway = joint.sway_kept = D(0.0);
  });
}

template <class D>
SCREE_INLINE void aim_joint(const Linkage<D>& m, LinkJoint<D>& joint, JointKind kind, const Link<D>& a,
                            const Spatial<D>& velocity, Interval interval) {
  using Joint = LinkJoint<D>;
  const Rigidity<D>& rigid = m.scales->rigid;
  const D warm_share(interval == Interval::kSubstep ? 1.0 : 0.0);
  // The resistance also takes out what is no longer held of the warm start.
  Rigidity<D> give = m.scales->give;
  if (kind == JointKind::kFixed) give = {give.linear / joint.firmness.linear, give.angular / joint.firmness.angular};
  joint.rest = joint.resist(
      kind, Spatial<D>{joint.warm.linear * give.linear, joint.warm.angular * give.angular} * warm_share - velocity);
  if (!has_rows(kind)) return;
  joint.set_stops(kind, rigid, warm_share, [&](int row, double side, D room) {
    return max(room, D(0.0)) * D(m.params.substep_rate) + D(side) * joint.rate(kind, row, velocity);
  });
  if (has_drive(kind)) aim_coordinate(m, joint, rigid[kind], joint.rate(kind, Joint::kDrive, velocity), interval);
  if (kind == JointKind::kLimitedBall && joint.is_passive()) aim_passive_ball(m, joint, a, velocity.angular, interval);
}

// A gear's rate is held at 0, and its limits are only for closing gaps.
template <class D>
SCREE_ROUTINE void aim_gear(const Linkage<D>& m, LinkJoint<D>& gear, Interval interval) {
  using Joint = LinkJoint<D>;
  const D rate = m.rate_of(gear, &Link<D>::velocity);
  const D rigid = gear.firmness.linear;
  const D warm_share(interval == Interval::kSubstep ? 1.0 : 0.0);
  if (gear.type == JointKind::kGear) {
    gear.set_row(Joint::kDrive, rigid, gear.rows[Joint::kDrive].warm * warm_share - rigid * rate, D(-kUnbounded),
                 D(kUnbounded));
    gear.clear_row(Joint::kLower);
    return gear.clear_row(Joint::kUpper);
  }
  gear.set_stops(gear.type, gear.firmness, warm_share, [&](int /*row*/, double side, D room) {
    return max(room, D(0.0)) * D(m.params.substep_rate) + D(side) * rate;
  });
  aim_coordinate(m, gear, rigid, rate, interval);
}

// A point may close its gap in a substep, unless rebound(contact, point) gives it a speed to leave at.
template <class D, class Rebound>
SCREE_INLINE void aim_contacts(const Linkage<D>& m, Interval interval, Rebound rebound) {
  m.each_contact([&](LinkContact& contact, Link<D>& link, Index lane) {
    const Spatial<double> drift = Linkage<D>::drift_of(link, lane);
    contact.resistance = kContactResistance * lane_of(m.scales->mass, lane);
    const double closed = kClosedGap * lane_of(link.width, lane);
    contact.aim(
        one_lane(link.velocity, lane), interval == Interval::kSubstep ? 1 : 0, [&](const LinkContact::Point& point) {
          return max(rebound(contact, point), -max(contact.gap(point, drift) - closed, 0.0) * m.params.substep_rate);
        });
  });
}

struct NoRebound {
  SCREE_INLINE double operator()(const LinkContact& /*contact*/, const LinkContact::Point& /*point*/) const {
    return -kUnbounded;
  }
};

template <class D>
SCREE_ROUTINE void aim_joints(const Linkage<D>& m, Interval interval) {
  clear_terms(m);
  m.each_joint([&](LinkJoint<D>& joint, JointKind kind, const Link<D>& a, const Link<D>& b) {
    aim_joint(m, joint, kind, a, joint.arms.relative(a.velocity, b.velocity), interval);
  });
  m.each_gear([&](LinkJoint<D>& gear) { aim_gear(m, gear, interval); });
}

template <class D>
SCREE_ROUTINE void aim_substep(const Linkage<D>& m) {
  aim_joints(m, Interval::kSubstep);
  m.each_link([](Link<D>& link) {
    link.impulse = link.momentum_of(link.coasting()) + (link.pushed + link.received);
    link.added_mass = link.mass * link.linear_damping;
    link.added_inertia = link.inertia * link.angular_damping;
    link.impulse.angular = link.impulse.angular + link.twist;
    if (link.is_in_fluid()) link.impulse = link.impulse + link.fluid_impulse();
  });
  add_geometric_stiffness(m);
  aim_contacts(m, Interval::kSubstep, NoRebound{});
}

}  // namespace scree::kernels
