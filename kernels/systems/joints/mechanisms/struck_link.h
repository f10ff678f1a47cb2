#pragma once

#include "kernels/systems/joints/mechanisms/aiming.h"
#include "kernels/systems/joints/mechanisms/newton.h"

// Where only one of a mechanism's links touches anything, it takes part in the impacts of loose bodies, with its
// mechanism's answer to an impulse. So a blow goes on through it within a substep, as in a Newton's cradle.
namespace scree::kernels {

// Whether that answer is the same for a blow of any strength and either way. `has_others` is for contacts that
// are left to the passes.
template <class D>
SCREE_INLINE bool answers_linearly(const Linkage<D>& m, Index body, Index lane, bool has_others) {
  constexpr double kAtStop = 2e-3;  // rad or widths
  constexpr double kAcross = 0.35;  // the cosine between a taut rope and a blow that it leaves alone
  bool is_linear = m.plan.gears == 0;
  m.each_joint([&](const LinkJoint<D>& joint, JointKind kind, const Link<D>& /*a*/, const Link<D>& /*b*/) {
    const auto own = [&](D value) { return lane_of(value, lane); };
    if (own(joint.holds) == 0) return;
    if (own(joint.weakness_to_force + joint.weakness_to_torque) > 0 || kind == JointKind::kLimitedBall)
      is_linear = false;
    if (!has_drive(kind)) return;
    if (joint.is_passive() && own(joint.friction) > 0) is_linear = false;
    if (own(joint.holds_velocity + joint.stiffness) > 0) is_linear = false;
    const double room = own(min(joint.position - joint.lower, joint.upper - joint.position));
    if (room > kAtStop * (has_linear_coordinate(kind) ? own(joint.width) : 1)) return;
    if (has_others) is_linear = false;
    const auto check = [&](const LinkContact& contact) {
      if (!is_line(kind) || abs(dot(contact.normal, one_lane(joint.free.direction, lane))) > kAcross) is_linear = false;
    };
    each_listed(m.contacts, body, kOfLink, check);
    each_listed(m.contacts, body, kOfPartner, check);
  });
  return is_linear;
}

// Leaves each link's answer in its diagonal block.
template <class D>
SCREE_ROUTINE void find_answers(const Linkage<D>& m) {
  aim_joints(m, Interval::kImpact);
  for (Index j = 0; j < m.plan.joints; ++j) m.joints[j].let_go();
  Linkage<D> bare = m;
  bare.lanes_with_contacts = 0;
  assemble(bare, Unknowns::kVelocities);
  factorize(m.matrix());
  invert(m.matrix());
}

template <class D>
SCREE_INLINE void note_answer(Block<float>& answer, const Link<D>& link, Index lane) {
  constexpr double kLeastShare = 1e-4;  // of its own answer, so that floats can solve with the whole
  const double mass = lane_of(link.mass, lane);
  const double turning = mass / largest(one_lane(link.moments, lane));
  for (int j = 0; j < 6; ++j) {
    for (int k = 0; k <= j; ++k) answer.at[j][k] = rounded(lane_of(link.diagonal.at[j][k], lane) * mass);
    answer.at[j][j] += rounded(kLeastShare * (j < 3 ? 1 : turning));
  }
}

// Before a substep's impacts.
template <class D, Index kTile>
SCREE_ROUTINE void offer_links(const Linkage<D>& m, Span<StruckLink> struck, const SolverView<kTile>& solver) {
  find_answers(m);
  for (Index lane = 0; lane < Linkage<D>::kWidth; ++lane) {
    for (Index i = 0; i < m.plan.links; ++i) {
      StruckLink& own = *struck.writable(m.member(i, lane), 1);
      if (own.part == StruckLink::kNone) continue;
      const Link<D>& link = m.links[i];
      const Index body = m.body(i, lane);
      own.part = answers_linearly(m, body, lane, solver.slots.contacts[body] != 0) ? StruckLink::kOffered
                                                                                   : StruckLink::kPossible;
      own.impulse = {};
      own.time = kHuge;
      note_answer(own.answer, link, lane);
      own.velocity = twist_of(one_lane(link.velocity, lane));
      if (solver.slots.contacts[body] == 0) solver.motion.set(body, own.velocity);
      solver.drift.set(body, twist_of(Linkage<D>::drift_of(link, lane)));
    }
  }
}

// After them. As a loose body is, the links are put back by what their new velocities gain before the impact.
template <class D>
SCREE_ROUTINE void take_blows(const Linkage<D>& m, Span<StruckLink> struck) {
  D is_struck(0.0);
  D time(0.0);
  aim_joints(m, Interval::kImpact);
  for (Index lane = 0; lane < Linkage<D>::kWidth; ++lane) {
    for (Index i = 0; i < m.plan.links; ++i) {
      const StruckLink& own = *struck.readable(m.member(i, lane), 1);
      if (own.part != StruckLink::kOffered || own.time == kHuge) continue;
      lane_of(is_struck, lane) = 1;
      lane_of(time, lane) = own.time;
      set_lane(m.links[i].impulse, lane, doubled(own.impulse) * lane_of(m.links[i].mass, lane));
    }
  }
  const MaskOf<D> lanes = is_struck > D(0.0);
  if (!any_lane<D>(lanes)) return;
  Linkage<D> bare = m;
  bare.lanes_with_contacts = 0;
  solve(bare, Unknowns::kVelocities);
  m.each_link([&](Link<D>& link) {
    link.velocity = link.velocity + link.unknown * is_struck;
    link.displace(link.unknown * -time, lanes);
  });
  m.each_joint([&](LinkJoint<D>& joint, JointKind kind, const Link<D>& /*a*/, const Link<D>& /*b*/) {
    joint.load = joint.load + joint.whole_impulse(kind) * (is_struck * joint.holds * D(1.0 / m.params.dt));
  });
  linearise(m);
}

}  // namespace scree::kernels
