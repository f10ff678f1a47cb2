#pragma once

#include "kernels/systems/joints/mechanisms/lending.h"
#include "kernels/systems/joints/mechanisms/projection.h"

// A mechanism's substep is SHAKE: velocities that the joints allow, and then the impulses that keep the links on their
// arcs.
namespace scree::kernels {

// Sets each row's rest to undo what its rate has missed of the links' arcs.
template <class D>
SCREE_INLINE void aim_rows_at_arcs(LinkJoint<D>& joint, JointKind kind, const JointPose<D>& trial,
                                   const Spatial<D>& velocity, D per_h) {
  const D free = trial.free(kind).value - joint.free.value;
  for (int k = 0; k < joint.row_count; ++k) {
    const bool swings = kind == JointKind::kLimitedBall && k == LinkJoint<D>::kDrive;
    const D moved = swings ? trial.swing().value - joint.driven.value : free;
    const D missed = moved * per_h - joint.rate(kind, k, velocity);
    // An angle may have gone round.
    const MaskOf<D> counts = abs(moved) < D(has_linear_coordinate(kind) ? kUnbounded : 1);
    joint.rows[k].rest = select(counts, -joint.rows[k].live_resistance() * missed, D(0.0));
  }
}

// The share of the correction in the links' unknowns that is safe. On a smooth arc it has just the energy that the
// solve before it took out, and it must not turn any link far.
template <class D>
SCREE_INLINE D safe_share(const Linkage<D>& m) {
  constexpr double kMargin = 1.2;
  constexpr double kMostTurn = 0.1;  // rad
  D taken(0.0);
  D given(0.0);
  D spin_squared(0.0);
  m.each_link([&](const Link<D>& link) {
    taken = taken + link.energy_of(link.change - link.coasting());
    given = given + link.energy_of(link.unknown);
    spin_squared = max(dot(link.unknown.angular, link.unknown.angular), spin_squared);
  });
  const D most_spin(kMostTurn * m.params.substep_rate);
  return sqrt(min(select(given > taken * D(kMargin), taken * D(kMargin) / given, D(1.0)),
                  most_spin * most_spin / max(spin_squared, most_spin * most_spin)));
}

// Adds to the links' changes, with the factor of the last solve, and returns the share that was safe. It uses up the
// rests.
template <class D>
SCREE_ROUTINE D correct_for_arcs(const Linkage<D>& m, MaskOf<D> lanes, bool first) {
  const D per_h(m.params.substep_rate);
  for (Index i = 0; i < m.plan.members; ++i) {
    Link<D>& link = m.links[i];
    Wide3<D> spin;
    if (first) link.change = link.unknown;
    link.trial = link.after(link.velocity + link.change, D(m.params.substep), spin);
    link.unknown = Spatial<D>::zero();
  }
  m.each_joint([&](LinkJoint<D>& joint, JointKind kind, Link<D>& a, Link<D>& b) {
    JointPose<D> trial = joint.pose(a.trial, b.trial);
    joint.rest = joint.resist(kind, (joint.inherited - joint.error_in(kind, trial)) * per_h);
    for (int k = 0; k < joint.row_count; ++k) joint.rows[k].rest = D(0.0);
    if (first && has_free_rows(kind) && kind != JointKind::kHinge)
      aim_rows_at_arcs(joint, kind, trial, joint.arms.relative(a.velocity + a.change, b.velocity + b.change), per_h);
    m.apply(joint, joint.with_rows(kind, joint.rest, [&](int row) { return joint.rows[row].rest; }), a, b);
  });
  substitute(m.matrix());
  const D share = select(lanes, safe_share(m), D(0.0));
  m.each_joint([&](LinkJoint<D>& joint, JointKind kind, const Link<D>& a, const Link<D>& b) {
    Spatial<D> change = joint.arms.relative(a.unknown, b.unknown);
    joint.impulse = joint.impulse + (joint.rest - joint.resist(kind, change)) * share;
    for (int k = 0; k < joint.row_count; ++k) {
      ClampedRow<D>& row = joint.rows[k];
      row.impulse = row.impulse + (row.rest - row.live_resistance() * joint.rate(kind, k, change)) * share;
    }
  });
  m.each_gear([&](LinkJoint<D>& gear) {
    const D rate = m.rate_of(gear, &Link<D>::unknown) * share;
    for (int k = 0; k < gear.row_count; ++k)
      gear.rows[k].impulse = gear.rows[k].impulse - gear.rows[k].live_resistance() * rate;
  });
  m.each_link([&](Link<D>& link) { link.change = link.change + link.unknown * share; });
  return share;
}

// A wheel that spins turns its correction aside. Left at that, a gyroscope would slowly gain energy.
template <class D>
SCREE_INLINE void follow_arcs(const Linkage<D>& m) {
  constexpr double kSpinning = 0.02;  // rad in a substep
  const D share = correct_for_arcs(m, D(0.0) < D(1.0), true);
  D spin(0.0);
  m.each_joint([&](const LinkJoint<D>& joint, JointKind kind, const Link<D>& a, const Link<D>& b) {
    if (kind == JointKind::kHinge)
      spin = max(abs(dot(joint.free.direction, a.velocity.angular - b.velocity.angular)), spin);
  });
  const MaskOf<D> again = both(share == D(1.0), spin > D(kSpinning * m.params.substep_rate));
  if (any_lane<D>(again)) correct_for_arcs(m, again, false);
}

// Redundant joints may strain against each other by any amount with no effect, and rounding alone makes them. This
// leaves the least impulses that have the same effect.
template <class D>
SCREE_ROUTINE void drop_self_stress(const Linkage<D>& m) {
  const auto is_rigid = [&](const LinkJoint<D>& joint, int row) {
    return joint.rows[row].live_resistance() >
           D(0.5) * (is_gear(joint.type) ? joint.firmness : m.scales->rigid)[joint.type];
  };
  const auto of_row = [&](const LinkJoint<D>& joint, int row) {
    return select(is_rigid(joint, row), joint.rows[row].impulse, D(0.0));
  };
  const auto strain_rows = [&](LinkJoint<D>& joint, auto rate_of) {
    for (int k = 0; k < joint.row_count; ++k)
      joint.rows[k].impulse = select(is_rigid(joint, k), joint.rows[k].resistance * rate_of(k), joint.rows[k].impulse);
  };
  m.each_link([](Link<D>& link) { link.unknown = Spatial<D>::zero(); });
  m.each_joint([&](const LinkJoint<D>& joint, JointKind kind, Link<D>& a, Link<D>& b) {
    m.apply(joint, joint.with_rows(kind, joint.impulse, [&](int row) { return of_row(joint, row); }), a, b);
  });
  m.each_gear([&](const LinkJoint<D>& gear) {
    for (int k = 0; k < gear.row_count; ++k) m.apply(gear, of_row(gear, k));
  });
  substitute(m.matrix());
  m.each_joint([&](LinkJoint<D>& joint, JointKind kind, const Link<D>& a, const Link<D>& b) {
    Spatial<D> strain = joint.arms.relative(a.unknown, b.unknown);
    joint.impulse = joint.resist(kind, strain);
    strain_rows(joint, [&](int row) { return joint.rate(kind, row, strain); });
  });
  m.each_gear(
      [&](LinkJoint<D>& gear) { strain_rows(gear, [&](int /*row*/) { return m.rate_of(gear, &Link<D>::unknown); }); });
}

// Returns whether any broke.
template <class D>
SCREE_ROUTINE bool break_overloaded(const Linkage<D>& m) {
  const D per_h(m.params.substep_rate);
  const auto overload_squared = [&](const LinkJoint<D>& joint, JointKind kind) {
    Spatial<D> load = joint.whole_impulse(kind) * (per_h * joint.holds);
    return max(dot(load.linear, load.linear) * joint.weakness_to_force,
               dot(load.angular, load.angular) * joint.weakness_to_torque);
  };
  D worst(0.0);
  m.each_joint([&](const LinkJoint<D>& joint, JointKind kind, const Link<D>& /*a*/, const Link<D>& /*b*/) {
    worst = max(overload_squared(joint, kind), worst);
  });
  if (!any_lane<D>(worst > D(1.0))) return false;
  const D least = max(worst * D(kNearlyAsOverloaded * kNearlyAsOverloaded), D(1.0));
  m.each_joint([&](LinkJoint<D>& joint, JointKind kind, const Link<D>& a, const Link<D>& b) {
    const MaskOf<D> breaks = overload_squared(joint, kind) > least;
    joint.load = select(breaks, joint.whole_impulse(kind) * per_h, joint.load);
    if (kind == JointKind::kFixed && m.moves(a) && m.moves(b)) joint.cracked = select(breaks, D(1.0), joint.cracked);
    joint.holds = select(breaks, D(0.0), joint.holds);
  });
  linearise(m);
  return true;
}

// Adds a share of the impulses to what the step reports.
template <class D>
SCREE_INLINE void tally(const Linkage<D>& m, D share) {
  const D per_step = share * D(1.0 / m.params.dt);
  m.each_joint([&](LinkJoint<D>& joint, JointKind kind, const Link<D>& /*a*/, const Link<D>& /*b*/) {
    joint.load = joint.load + joint.whole_impulse(kind) * (per_step * joint.holds);
    if (has_drive(kind)) joint.effort = joint.effort + joint.rows[LinkJoint<D>::kDrive].impulse * per_step;
  });
  m.each_gear(
      [&](LinkJoint<D>& gear) { gear.effort = gear.effort + gear.rows[LinkJoint<D>::kDrive].impulse * per_step; });
  m.each_contact([&](LinkContact& contact, const Link<D>& /*link*/, Index lane) {
    for (Index j = 0; j < contact.count; ++j) {
      LinkContact::Point& point = contact.points[j];
      point.load += point.push.impulse * lane_of(share, lane);
      point.sliding = point.sliding + point.slide.impulse * lane_of(share, lane);
    }
  });
}

template <class D>
SCREE_ROUTINE void keep_impulses(const Linkage<D>& m) {
  // Rounding must not be mended in one substep, or it would show in the loads, nor stay, or a tilted axle would drive
  // its wheel.
  constexpr double kInheritedKept = 0.9;
  using Joint = LinkJoint<D>;
  m.each_joint([&](Joint& joint, JointKind kind, const Link<D>& /*a*/, const Link<D>& /*b*/) {
    joint.warm = joint.impulse;
    joint.inherited = joint.inherited * D(kInheritedKept);
    joint.keep_rows();
    if (!has_drive(kind)) return;
    const MaskOf<D> grips = both(joint.rows[Joint::kDrive].bound == D(0.0),
                                 abs(joint.rows[Joint::kLower].bound * joint.rows[Joint::kUpper].bound) > D(0.0));
    joint.lead = joint.lead * joint.keeps_pace - joint.holds_velocity * joint.speed * D(m.params.substep);
    joint.keeps_pace = select(grips, joint.holds_velocity, D(0.0));
  });
  m.each_gear([](Joint& gear) { gear.keep_rows(); });
  m.each_contact([&](LinkContact& contact, const Link<D>& link, Index lane) {
    const Spatial<double> before = one_lane(link.velocity, lane);
    const Spatial<double> after = before + one_lane(link.change, lane);
    for (Index j = 0; j < contact.count; ++j) contact.points[j].of_arcs = -contact.points[j].push.impulse;
    contact.take_impulses(one_lane(link.change, lane), true);
    for (Index j = 0; j < contact.count; ++j) {
      LinkContact::Point& point = contact.points[j];
      point.of_arcs += point.push.impulse;
      if (!(point.push.impulse > 0)) continue;
      point.approach = max(-contact.speed(point, before), point.approach);
      contact.absorbed -= 0.5 * point.push.impulse *
                          (contact.speed(point, before) + contact.speed(point, after - contact.partner.change));
    }
    contact.keep_impulses();
  });
  tally(m, D(1.0));
}

// The energy that contacts and limits have added. There is none unless their rounds ran out before they had settled.
template <class D>
SCREE_ROUTINE D energy_from_nowhere(const Linkage<D>& m) {
  D work(0.0);
  m.each_joint([&](const LinkJoint<D>& joint, JointKind kind, const Link<D>& a, const Link<D>& b) {
    for (int k = has_drive(kind) ? 1 : 0; k < joint.row_count && k < LinkJoint<D>::kPassive; ++k) {
      Spatial<D> velocity = joint.arms.relative(a.velocity + a.change, b.velocity + b.change);
      work = work + joint.rows[k].impulse * joint.rate(kind, k, velocity);
    }
  });
  m.each_contact([&](const LinkContact& contact, const Link<D>& link, Index lane) {
    lane_of(work, lane) += contact.work(one_lane(link.velocity, lane) + one_lane(link.change, lane));
  });
  if (!any_lane<D>(work > D(0.0))) return work;
  m.each_link([&](const Link<D>& link) { work = work - link.energy_of(link.change - link.coasting()); });
  // After such a solve, what kept the links on their arcs may have added much too.
  D of_joints(0.0);
  m.each_joint([&](const LinkJoint<D>& joint, JointKind /*kind*/, const Link<D>& a, const Link<D>& b) {
    of_joints = of_joints + dot(joint.impulse, joint.arms.relative(a.velocity + a.change, b.velocity + b.change));
  });
  return select(work > D(0.0), work + max(of_joints, D(0.0)), work);
}

// What the substep would be if the other contacts' impulses stayed as they are. An unjoined partner gets its impulse at
// once, which gives its contacts a second turn to agree.
template <class D>
SCREE_ROUTINE void forecast(const Linkage<D>& m) {
  solve_with_receipts(m, [&] { aim_substep(m); });
  m.each_contact([&](LinkContact& contact, const Link<D>& /*link*/, Index lane) {
    if (contact.partner.is_dynamic != 0 && contact.partner.is_pressed != 0) lane_of(m.scales->is_pressed, lane) = 1;
    if (contact.partner.is_dynamic != 0 && contact.partner.is_held == 0) contact.keep_impulses();
  });
}

template <class D>
SCREE_ROUTINE void substep(Linkage<D>& m) {
  constexpr Index kRoundsOfBreaking = 16;
  // It is solved again without what has broken, or a blow would be stopped by all that was joined to what it struck.
  for (Index round = 1;; ++round) {
    aim_substep(m);
    solve(m, Unknowns::kVelocities);
    follow_arcs(m);
    if (m.plan.has_loops != 0) drop_self_stress(m);
    if (round > kRoundsOfBreaking || !break_overloaded(m)) break;
  }
  keep_impulses(m);
  const D gain = energy_from_nowhere(m);
  m.each_link([](Link<D>& link) { link.velocity = link.velocity + link.change; });
  pay(m, gain);
  for (Index j = 0; j < m.plan.joints; ++j) {
    if (m.joints[j].is_passive()) m.joints[j].lag = m.armature_rate(j, &Link<D>::velocity);
  }
  for (Index i = 0; i < m.plan.members; ++i) m.links[i].advance(D(m.params.substep));
  m.each_contact([&](LinkContact& contact, const Link<D>& link, Index lane) {
    Partner& partner = contact.partner;
    partner.latest = partner.velocity + partner.change;
    partner.drift = partner.drift + partner.latest * double{m.params.substep};
    contact.ride(one_lane(link.velocity, lane), Linkage<D>::drift_of(link, lane), m.params.substep);
    if (partner.is_link != 0)
      contact.watch(Linkage<D>::drift_of(link, lane), one_lane(link.velocity, lane), lane_of(link.width, lane),
                    m.params.substep);
  });
  ++m.substeps;
  linearise(m);
  for (Index j = 0; j < m.plan.joints; ++j) {
    if (m.joints[j].is_passive()) m.joints[j].lag = m.joints[j].lag - m.armature_rate(j, &Link<D>::velocity);
  }
  close_gaps(m, widest_gap(m, kGapInMotion, true), true);
}

// Restitution, after the substeps. Newton's rule can add energy, so no more is given back than e² of what was absorbed.
template <class D>
SCREE_ROUTINE void bounce(const Linkage<D>& m) {
  const auto rebound = [&](const LinkContact& contact, const LinkContact::Point& point) {
    const double fall = 2 * m.params.dt * abs(dot(widen<double>(m.params.gravity), contact.normal));
    const bool bounces = contact.restitution > 0 && point.approach > max(fall, double{m.params.bounce_threshold});
    return bounces ? contact.restitution * point.approach : -kUnbounded;
  };
  D due(0.0);
  m.each_contact([&](LinkContact& contact, const Link<D>& /*link*/, Index lane) {
    contact.partner.impulse = {};
    bool bounces = false;
    for (Index j = 0; j < contact.count; ++j) bounces = bounces || rebound(contact, contact.points[j]) > 0;
    if (bounces) lane_of(due, lane) += contact.restitution * contact.restitution * contact.absorbed;
  });
  if (!any_lane<D>(due > D(0.0))) return;
  aim_joints(m, Interval::kImpact);
  aim_contacts(m, Interval::kImpact, rebound);
  solve(m, Unknowns::kVelocities);
  // A share s of the change adds s·linear + s²·square.
  D linear(0.0);
  D square = m.energy_of(&Link<D>::unknown);
  m.each_contact([&](const LinkContact& contact, const Link<D>& link, Index lane) {
    lane_of(square, lane) += contact.partner.energy_of(contact.partner.change);
    for (Index j = 0; j < contact.count; ++j)
      lane_of(linear, lane) +=
          contact.points[j].push.impulse * contact.speed(contact.points[j], one_lane(link.velocity, lane));
  });
  const D most = (sqrt(linear * linear + D(4.0) * square * max(due, D(0.0))) - linear) / (D(2.0) * square);
  const D share = select(due > D(0.0), min(most, D(1.0)), D(0.0));
  m.each_link([&](Link<D>& link) { link.velocity = link.velocity + link.unknown * share; });
  m.each_contact([&](LinkContact& contact, const Link<D>& /*link*/, Index lane) {
    contact.partner.impulse = contact.total_impulse() * lane_of(share, lane);
  });
  tally(m, share);
}

}  // namespace scree::kernels
