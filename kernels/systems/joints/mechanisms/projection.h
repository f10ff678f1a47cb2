#pragma once

#include "kernels/systems/joints/mechanisms/aiming.h"
#include "kernels/systems/joints/mechanisms/newton.h"

// Closes gaps and overlaps by moving the links, the light ones most, which leaves no velocity.
namespace scree::kernels {

// The gaps that are left alone, in widths of a joint's smaller link.
inline constexpr double kGapAtRest = 1e-4;
inline constexpr double kGapInMotion = 1e-3;

// The widest gap in each lane, or 0 where none is wider than `widths`.
template <class D>
SCREE_ROUTINE D widest_gap(const Linkage<D>& m, double widths, bool only_new) {
  D widest(0.0);
  m.each_joint([&](const LinkJoint<D>& joint, JointKind kind, const Link<D>& /*a*/, const Link<D>& /*b*/) {
    const D gap = joint.size_of(kind, only_new ? joint.error - joint.inherited * joint.holds : joint.error);
    widest = max(select(gap > joint.width * D(widths) + m.scales->rounding, gap, D(0.0)), widest);
  });
  m.each_gear([&](const LinkJoint<D>& gear) {
    const D gap = (gear.excess(gear.type) - gear.trespass) * gear.length;
    widest = max(select(gap > gear.width * D(widths) + m.scales->rounding, gap, D(0.0)), widest);
  });
  return widest;
}

// Turning a lever costs what the last try's pull on it would, as in Newton's method. So that it does not turn too far,
// that is at least the pull of the whole mass across the gap.
template <class D>
SCREE_ROUTINE void aim_projection(const Linkage<D>& m, D gap, bool first) {
  constexpr double kOverlapResistance = 30;  // so far below a joint's that a jam does not open one
  const auto keep_within_limits = [](LinkJoint<D>& joint, const Rigidity<D>& rigid) {
    for (int k = 0; k < joint.row_count; ++k) joint.clear_row(k);
    joint.set_stops(joint.type, rigid, D(0.0), [&](int, double, D room) { return room + joint.trespass; });
  };
  clear_terms(m);
  m.each_joint([&](LinkJoint<D>& joint, JointKind kind, const Link<D>& /*a*/, const Link<D>& /*b*/) {
    joint.rest = joint.resist(kind, joint.error * D(-1.0));
    const D pull =
        max(first ? D(0.0) : length_of(joint.whole_impulse(kind).linear), m.scales->mass * gap) * joint.holds;
    for (int side = 0; side < (is_line(kind) ? 3 : 2); ++side)
      joint.levers[side].drag = pull / max(joint.levers[side].length, gap + D(kTiny));
    if (has_rows(kind)) keep_within_limits(joint, m.scales->rigid);
  });
  m.each_gear([&](LinkJoint<D>& gear) { keep_within_limits(gear, gear.firmness); });
  m.each_contact([&](LinkContact& contact, Link<D>& link, Index lane) {
    const Spatial<double> drift = Linkage<D>::drift_of(link, lane);
    for (Index j = 0; j < contact.count; ++j) {
      LinkContact::Point& point = contact.points[j];
      point.push.set_stop(1, kOverlapResistance * lane_of(m.scales->mass, lane),
                          contact.gap(point, drift) + point.trespass, 0);
    }
  });
}

// The equations hold only for small turns.
template <class D>
SCREE_INLINE void shorten_way(const Linkage<D>& m) {
  constexpr double kMostTurn = 0.5;  // rad
  D square(kMostTurn * kMostTurn);
  m.each_link([&](const Link<D>& link) { square = max(dot(link.unknown.angular, link.unknown.angular), square); });
  const D share = D(kMostTurn) / sqrt(square);
  m.each_link([&](Link<D>& link) { link.unknown = link.unknown * share; });
}

// Takes as much of the links' way, over a substep, into their velocities as slows them. Without it they would go on
// pulling the same gap open.
template <class D>
SCREE_INLINE void follow_with_velocities(const Linkage<D>& m, MaskOf<D> lanes) {
  D along(0.0);
  D square(kTiny);
  m.each_link([&](const Link<D>& link) {
    Spatial<D> momentum = link.momentum_of(link.unknown);
    along = along + dot(momentum, link.velocity);
    square = square + dot(momentum, link.unknown);
  });
  const D share = clamp(-along / square, D(0.0), D(m.params.substep_rate));
  m.each_link(
      [&](Link<D>& link) { link.velocity = select(lanes, link.velocity + link.unknown * share, link.velocity); });
}

template <class D>
SCREE_INLINE D potential_energy(const Linkage<D>& m) {
  D energy(0.0);
  m.each_link(
      [&](const Link<D>& link) { energy = energy - dot(link.stance.shift, widen<D>(m.params.gravity)) * link.mass; });
  return energy;
}

// Slows the links until they have lost this much energy.
template <class D>
SCREE_INLINE void pay(const Linkage<D>& m, D energy) {
  if (!any_lane<D>(energy > D(0.0))) return;
  const D kept = sqrt(clamp(D(1.0) - energy / m.energy_of(&Link<D>::velocity), D(0.0), D(1.0)));
  m.each_link([&](Link<D>& link) { link.velocity = link.velocity * kept; });
}

// In the lanes that have a gap. What cannot be closed is then no longer new.
template <class D>
SCREE_ROUTINE void close_gaps(const Linkage<D>& m, D gap, bool moving) {
  constexpr Index kMostTries = 16;
  const MaskOf<D> opened = gap > D(0.0);
  if (!any_lane<D>(opened)) return;
  const D before = potential_energy(m);
  for (Index tries = 0; tries < kMostTries && any_lane<D>(gap > D(0.0)); ++tries) {
    const MaskOf<D> open = gap > D(0.0);
    aim_projection(m, gap, tries == 0);
    solve(m, Unknowns::kPoses);
    shorten_way(m);
    if (moving) follow_with_velocities(m, open);
    m.each_link([&](Link<D>& link) { link.displace(link.unknown, open); });
    m.each_contact([&](LinkContact& contact, const Link<D>& /*link*/, Index lane) {
      if ((Lanes<D>::bits(open) >> lane & 1U) == 0) return;
      Partner& partner = contact.partner;
      partner.shift = partner.shift + partner.change.at(partner.centre).linear * partner.share;
      partner.drift = partner.drift + partner.change;
    });
    linearise(m);
    gap = select(open, widest_gap(m, moving ? kGapInMotion / 2 : kGapAtRest, false), D(0.0));
  }
  if (moving) pay(m, potential_energy(m) - before);
  m.each_joint([&](LinkJoint<D>& joint, JointKind /*kind*/, const Link<D>& /*a*/, const Link<D>& /*b*/) {
    joint.inherited = select(opened, joint.error, joint.inherited);
  });
}

// As a step begins: all of each gap, and a share of each overlap and of what lies past a limit.
template <class D>
SCREE_ROUTINE void recover(const Linkage<D>& m) {
  constexpr double kShare = 0.5;
  const double most = double{kFastestRecovery} * m.params.dt;
  m.each_joint([&](LinkJoint<D>& joint, JointKind kind, const Link<D>& /*a*/, const Link<D>& /*b*/) {
    joint.inherited = joint.error;
    if (has_rows(kind)) joint.trespass = max(joint.excess(kind) - D(most), D(0.0));
  });
  m.each_gear([&](LinkJoint<D>& gear) { gear.trespass = max(gear.excess(gear.type) - D(most), D(0.0)); });
  D gap = widest_gap(m, kGapAtRest, false);
  m.each_contact([&](LinkContact& contact, Link<D>& link, Index lane) {
    const double least = kGapAtRest * lane_of(link.width, lane) + lane_of(m.scales->rounding, lane);
    for (Index j = 0; j < contact.count; ++j) {
      LinkContact::Point& point = contact.points[j];
      const double overlap = max(-point.separation, 0.0);
      const double cleared = overlap > least ? min(kShare * overlap, most) : 0;
      point.trespass = overlap - cleared;
      lane_of(gap, lane) = max(cleared, lane_of(gap, lane));
    }
  });
  close_gaps(m, gap, false);
}

}  // namespace scree::kernels
