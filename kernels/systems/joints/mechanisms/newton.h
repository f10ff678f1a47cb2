#pragma once

#include "kernels/systems/joints/mechanisms/linkage.h"

// Finds the links' unknowns at which their impulses balance. Joints and contacts are very stiff terms of the links' own
// matrix, which therefore stays positive definite however many of them are redundant.
namespace scree::kernels {

// With kPoses there is no friction, and the links have no velocity to begin with.
enum class Unknowns : std::uint8_t { kVelocities, kPoses };

inline constexpr double kPin = 30;  // what holds a pinned link, in masses of its mechanism
inline constexpr Index kMostRounds = 24;

template <class D>
SCREE_INLINE void begin_assembly(Link<D>& link) {
  Symmetric3<D> inertia = link.inertia + link.added_inertia;
  SCREE_UNROLL
  for (int i = 0; i < 6; ++i) {
    SCREE_UNROLL
    for (int j = 0; j <= i; ++j) link.diagonal.at[i][j] = j >= 3 ? inertia.column(j - 3)[i - 3] : D(0.0);
    if (i < 3) link.diagonal.at[i][i] = link.mass + link.added_mass;
  }
  link.unknown = link.impulse;
}

template <class D>
SCREE_INLINE void end_assembly(Link<D>& link, D pin) {
  constexpr double kRounding = 1e-14;  // keeps the pivots positive
  constexpr double kLock = 1e60;
  SCREE_UNROLL
  for (int i = 0; i < 6; ++i)
    link.diagonal.at[i][i] = link.diagonal.at[i][i] * D(1 + kRounding) +
                             (link.locked[i] * D(kLock) + (i < 3 ? link.is_pinned * pin : D(0.0)));
}

template <class D, class K>
SCREE_INLINE void assemble_end(Link<D>& link, const Wide3<D>& arm, D drag, const K& resistance, Unknowns unknowns) {
  add_resistance(link.diagonal, resistance, arm);
  if (!any_lane<D>(drag > D(0.0))) return;
  Symmetric3<D> against = across(arm) * drag;
  SCREE_UNROLL
  for (int i = 0; i < 3; ++i) {
    SCREE_UNROLL
    for (int j = 0; j <= i; ++j) link.diagonal.at[3 + i][3 + j] = link.diagonal.at[3 + i][3 + j] + against.column(j)[i];
  }
  if (unknowns == Unknowns::kVelocities) link.unknown.angular = link.unknown.angular - against * link.velocity.angular;
}

template <class D, class K>
SCREE_INLINE void assemble_terms(const Linkage<D>& m, Index index, const K& resistance, const Spatial<D>& impulse,
                                 Unknowns unknowns) {
  const PlannedJoint planned = m.planned[index];
  const LinkJoint<D>& joint = m.joints[index];
  Link<D>& a = m.links[planned.a];
  Link<D>& b = m.links[planned.b];
  Arms<D> arms = joint.arms;
  m.apply(joint, impulse, a, b);
  if (m.moves(a)) assemble_end(a, arms.a, joint.levers[LinkJoint<D>::kA].drag, resistance, unknowns);
  if (m.moves(b)) assemble_end(b, arms.b, joint.levers[LinkJoint<D>::kB].drag, resistance, unknowns);
  if (planned.block == kNoIndex) return;
  Block<D>& block = m.blocks[planned.block];
  const bool a_is_later = planned.a > planned.b;
  spread<false>(resistance, a_is_later ? arms.a : arms.b, a_is_later ? arms.b : arms.a,
                [&](int i, int j, D value) { block.at[i][j] = block.at[i][j] - value; });
}

template <class D>
SCREE_INLINE void assemble_joint(const Linkage<D>& m, Index index, Unknowns unknowns) {
  using Joint = LinkJoint<D>;
  const JointKind kind = m.kind(index);
  const Joint& joint = m.joints[index];
  if (kind == JointKind::kBall)
    return assemble_terms(m, index, joint.resistance.linear.diagonal.x, joint.rest, unknowns);
  const Link<D>& a = m.links[m.planned[index].a];
  const Link<D>& b = m.links[m.planned[index].b];
  Resistance<D> resistance = joint.resistance;
  Spatial<D> impulse = joint.with_rows(kind, joint.rest, [&](int row) { return joint.rows[row].impulse_at(D(0.0)); });
  if (has_rows(kind)) {
    Symmetric3<D> rows =
        outer(joint.driven.direction) * joint.rows[Joint::kDrive].live_resistance() +
        outer(joint.free.direction) * joint.sum_along_free([&](int row) { return joint.rows[row].live_resistance(); });
    if (has_linear_coordinate(kind)) resistance.linear = resistance.linear + rows;
    if (!has_linear_coordinate(kind)) resistance.angular = resistance.angular + rows;
  }
  if (kind == JointKind::kHinge || kind == JointKind::kLimitedBall)
    return assemble_terms(m, index, PivotResistance<D>{resistance.linear.diagonal.x, resistance.angular}, impulse,
                          unknowns);
  if (is_line(kind)) {
    Symmetric3<D> sideways = across(joint.free.direction);
    const D drag = joint.levers[Joint::kLine].drag;
    resistance.linear = resistance.linear + sideways * (joint.sway + drag);
    if (unknowns == Unknowns::kVelocities) {
      impulse.linear = impulse.linear - sideways * joint.arms.relative(a.velocity, b.velocity).linear *
                                            (joint.sway * (D(1.0) - joint.sway_kept) + drag);
    }
  }
  assemble_terms(m, index, resistance, impulse, unknowns);
}

// It couples every two of its joints' links.
template <class D>
SCREE_ROUTINE void assemble_gear(const Linkage<D>& m, const LinkJoint<D>& gear) {
  D resistance(0.0);
  D impulse(0.0);
  for (int k = 0; k < gear.row_count; ++k) {
    resistance = resistance + gear.rows[k].live_resistance();
    impulse = impulse + gear.rows[k].impulse_at(D(0.0));
  }
  m.apply(gear, impulse);
  m.each_geared(gear, [&](Link<D>& later, const Spatial<D>& on_later) {
    m.each_geared(gear, [&](const Link<D>& earlier, const Spatial<D>& on_earlier) {
      if (&earlier > &later) return;
      Block<D>& block = &earlier == &later ? later.diagonal
                                           : m.matrix().block_at(static_cast<Index>(&later - m.links),
                                                                 static_cast<Index>(&earlier - m.links));
      SCREE_UNROLL
      for (int i = 0; i < 6; ++i) {
        SCREE_UNROLL
        for (int j = 0; j < 6; ++j) {
          if (j <= i || &earlier != &later) block.at[i][j] = block.at[i][j] + on_later[i] * resistance * on_earlier[j];
        }
      }
    });
  });
}

template <class D>
SCREE_ROUTINE void assemble(const Linkage<D>& m, Unknowns unknowns) {
  m.each_link([](Link<D>& link) { begin_assembly(link); });
  for (Index b = 0; b < m.plan.blocks; ++b) {
    SCREE_UNROLL
    for (auto& row : m.blocks[b].at) {
      SCREE_UNROLL
      for (D& value : row) value = D(0.0);
    }
  }
  for (Index j = 0; j < m.plan.joints - m.plan.gears; ++j) assemble_joint(m, j, unknowns);
  m.each_gear([&](const LinkJoint<D>& gear) { assemble_gear(m, gear); });
  m.each_contact([&](LinkContact& contact, Link<D>& link, Index lane) {
    Block<double> resistance;
    Spatial<double> impulse;
    if (!contact.assemble(unknowns == Unknowns::kVelocities, resistance, impulse)) return;
    for (int i = 0; i < 6; ++i) {
      for (int j = 0; j <= i; ++j) lane_of(link.diagonal.at[i][j], lane) += resistance.at[i][j];
    }
    set_lane(link.unknown, lane, one_lane(link.unknown, lane) + impulse);
  });
  const D pin = m.scales->mass * D(unknowns == Unknowns::kPoses ? kPin : 0);
  m.each_link([&](Link<D>& link) { end_assembly(link, pin); });
}

// The equations hold only while levers turn little in a substep. A light link near a taut pose would be told to spin
// without bound, where in truth it comes taut and stops what it joins. Returns the lanes in which the drag has grown.
template <class D>
SCREE_INLINE MaskOf<D> curb(const Linkage<D>& m, Lever<D>& lever, D width, const Wide3<D>& before,
                            const Wide3<D>& swing) {
  constexpr double kSuddenTurn = 0.25;  // rad in a substep
  constexpr double kSuddenWidths = 0.1;
  constexpr double kGain = 1.05;  // by which it may gather speed in each substep
  constexpr double kFastest = 4;  // times a sudden turn
  const D sudden = (lever.length * D(kSuddenTurn) + width * D(kSuddenWidths)) * D(m.params.substep_rate);
  const MaskOf<D> fast = dot(swing, swing) > sudden * sudden;
  if (!any_lane<D>(fast)) return fast;
  const D ratio = length_of(swing) / clamp(length_of(before) * D(kGain), sudden, sudden * D(kFastest));
  const D most = m.scales->mass * D(10.0);
  const MaskOf<D> grows = both(ratio > D(1.0), lever.drag < most);
  const D own = D(1.0) / (lever.mobility * lever.length * lever.length);
  lever.drag = select(grows, min(max(own * (ratio - D(0.8)), lever.drag * max(ratio, D(4.0))), most), lever.drag);
  return grows;
}

template <class D>
SCREE_INLINE MaskOf<D> curb_levers(const Linkage<D>& m, LinkJoint<D>& joint, JointKind kind, const Link<D>& a,
                                   const Link<D>& b) {
  using Joint = LinkJoint<D>;
  MaskOf<D> changed = D(1.0) < D(0.0);
  const auto curb_end = [&](const Link<D>& link, const Wide3<D>& arm, Lever<D>& lever) {
    if (!m.moves(link)) return;
    Wide3<D> swing = cross(link.velocity.angular + link.unknown.angular, arm) * joint.holds;
    changed = either(changed, curb(m, lever, link.width, cross(link.velocity.angular, arm), swing));
  };
  curb_end(a, joint.arms.a, joint.levers[Joint::kA]);
  curb_end(b, joint.arms.b, joint.levers[Joint::kB]);
  if (!is_line(kind)) return changed;
  // A slack rope may be passed at any speed.
  const D taut = select(length_of(joint.whole_impulse(kind).linear) > D(0.0), D(1.0), D(0.0));
  Symmetric3<D> sideways = across(joint.free.direction) * taut;
  Wide3<D> before = sideways * joint.arms.relative(a.velocity, b.velocity).linear;
  Wide3<D> swing = before + sideways * joint.arms.relative(a.unknown, b.unknown).linear;
  return either(changed, curb(m, joint.levers[Joint::kLine], joint.width, before, swing));
}

// Works out the impulses and, unless the round is the last, revises the rows. Takes and returns a bit for each lane
// that has not settled.
template <class D>
SCREE_ROUTINE Index revise(const Linkage<D>& m, Unknowns unknowns, Index round, Index unsettled) {
  const bool moving = unknowns == Unknowns::kVelocities;
  const bool last = round == kMostRounds;
  Index changed = 0;
  m.each_joint([&](LinkJoint<D>& joint, JointKind kind, const Link<D>& a, const Link<D>& b) {
    Spatial<D> change = joint.arms.relative(a.unknown, b.unknown);
    joint.impulse = joint.rest - joint.resist(kind, change);
    changed |= joint.revise_rows([&](int row) { return joint.rate(kind, row, change); }, last);
    if (moving && !last) changed |= Lanes<D>::bits(curb_levers(m, joint, kind, a, b));
  });
  m.each_gear([&](LinkJoint<D>& gear) {
    const D rate = m.rate_of(gear, &Link<D>::unknown);
    changed |= gear.revise_rows([&](int /*row*/) { return rate; }, last);
  });
  m.each_contact([&](LinkContact& contact, Link<D>& link, Index lane) {
    constexpr double kSlip = 1e-4;  // m/s: an error of friction that would change the link's speed by less is left
    if ((unsettled >> lane & 1U) == 0) return;
    const Spatial<double> change = one_lane(link.unknown, lane);
    contact.take_impulses(change, moving);
    if (!last && contact.revise(change, moving, kSlip * lane_of(link.mass, lane), round)) changed |= 1U << lane;
  });
  return changed;
}

template <class D>
SCREE_ROUTINE void solve(const Linkage<D>& m, Unknowns unknowns) {
  for (Index round = 1, unsettled = kNoIndex; unsettled != 0; ++round) {
    assemble(m, unknowns);
    factorize(m.matrix());
    substitute(m.matrix());
    unsettled = revise(m, unknowns, round, unsettled);
  }
}

}  // namespace scree::kernels
