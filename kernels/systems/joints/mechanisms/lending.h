#pragma once

#include "kernels/systems/joints/mechanisms/aiming.h"
#include "kernels/systems/joints/mechanisms/newton.h"

// A link that is another's partner brings its mechanism's inertia with it. Together, the partners must not seem to have
// more than the mechanism has, or their impulses would throw it. So only what cannot give way counts: no contact, no
// limit, no motor that can slip and no joint that can break.
namespace scree::kernels {

// visit(partner, the link that it is, the lane)
template <class D, class Visit>
SCREE_INLINE void each_borrower(const Linkage<D>& m, Visit visit) {
  for (Index lane = 0; lane < Linkage<D>::kWidth; ++lane) {
    for (Index i = 0; i < m.plan.links; ++i) {
      if (m.body(i, lane) == kNoIndex) continue;
      each_listed(m.contacts, m.body(i, lane), kOfPartner, [&](LinkContact& contact) {
        if (contact.partner.is_link != 0 && contact.partner.is_near != 0) visit(contact.partner, m.links[i], lane);
      });
    }
  }
}

// Leaves each link's answer to an impulse in its diagonal block, as it would be if the partners had next to no mass.
template <class D>
SCREE_ROUTINE void find_mobilities(const Linkage<D>& m) {
  constexpr double kLeftOut = 0.98;
  constexpr double kLeastTurn = 0.1;  // rad
  aim_joints(m, Interval::kSubstep);
  m.each_joint([&](LinkJoint<D>& joint, JointKind kind, const Link<D>& a, const Link<D>& b) {
    const D lasts = select(joint.weakness_to_force + joint.weakness_to_torque > D(0.0), D(0.0), joint.holds);
    // The impulse comes a substep later, when an arm may have turned and a light link can swing aside.
    const auto swing = [&](const Link<D>& link, const Wide3<D>& arm) {
      Wide3<D> shift = cross(link.velocity.angular, arm) * D(m.params.substep);
      const D square = dot(shift, shift) + dot(arm, arm) * D(kLeastTurn * kLeastTurn);
      return kind == JointKind::kFixed ? D(0.0) : square * largest(link.inverse_moments);
    };
    const D firm = lasts / (D(1.0) + (swing(a, joint.arms.a) + swing(b, joint.arms.b)) * m.scales->rigid.linear);
    joint.resistance = {joint.resistance.linear * firm, joint.resistance.angular * lasts};
    joint.let_go();
    if (has_drive(kind))
      joint.rows[LinkJoint<D>::kDrive].bound = select(joint.most_effort < D(kHuge), D(1.0), D(1.0) - lasts);
  });
  m.each_gear([](LinkJoint<D>& gear) {
    if (gear.type != JointKind::kGear) gear.let_go();
  });
  each_borrower(m, [](const Partner& /*partner*/, Link<D>& link, Index lane) {
    lane_of(link.added_mass, lane) = -kLeftOut * lane_of(link.mass, lane);
    set_lane(link.added_inertia, lane, one_lane(link.inertia, lane) * -kLeftOut);
  });
  Linkage<D> bare = m;
  bare.lanes_with_contacts = 0;
  assemble(bare, Unknowns::kVelocities);
  factorize(m.matrix());
  invert(m.matrix());
  linearise(m);
}

// What a liquid or a cloth may take a link's answer to be. It pushes on all the links at once, so each has only a share
// of its mechanism's inertia beside half of its own. After find_mobilities().
template <class D>
SCREE_ROUTINE SpatialMobility shared_mobility(const Linkage<D>& m, const Link<D>& link, Index lane) {
  const auto invert_block = [](Block<double>& block) {
    factorize_block(block);
    const Block<double> pivots = block;
    for (int j = 0; j < 6; ++j) split(solved(pivots, unit<double>(j)), block.at[j]);
  };
  Block<double> block;
  for (int i = 0; i < 6; ++i) {
    for (int j = 0; j <= i; ++j) block.at[i][j] = lane_of(link.diagonal.at[i][j], lane);
    block.at[i][i] += lane_of(i < 3 ? m.scales->give.linear : m.scales->give.angular, lane);
  }
  if (m.plan.links > 1) {
    invert_block(block);
    for (int j = 0; j < 6; ++j) {
      const Spatial<double> along = unit<double>(j);
      const Spatial<double> own{along.linear * lane_of(link.mass, lane), one_lane(link.inertia, lane) * along.angular};
      for (int i = 0; i < 6; ++i) block.at[j][i] = 0.5 * (block.at[j][i] / m.plan.links + own[i]);
    }
    invert_block(block);
  }
  const auto at = [&](int i, int j) { return rounded(block.at[i][j]); };
  const auto corner = [&](int k) {
    return Symmetric3<float>{{at(k, k), at(k + 1, k + 1), at(k + 2, k + 2)},
                             {at(k + 2, k + 1), at(k + 2, k), at(k + 1, k)}};
  };
  const auto by = [&](int k) { return Wide3<float>{at(k, 0), at(k, 1), at(k, 2)}; };
  return {corner(0), corner(3), by(3), by(4), by(5), 1, 0};
}

// A solve for velocities, which aim() sets up with the receipts. A light link that has turned out of line since it
// was lent its mass would be thrown by them, so they are cut to what gives the velocities that were expected.
template <class D, class Aim>
SCREE_INLINE void solve_with_receipts(const Linkage<D>& m, Aim aim) {
  constexpr double kMargin = 1.5;
  constexpr Index kMostCuts = 3;
  for (Index cuts = 0;; ++cuts) {
    aim();
    solve(m, Unknowns::kVelocities);
    if (cuts == kMostCuts || !any_lane<D>(m.scales->foreseen > D(0.0))) return;
    m.each_link([](Link<D>& link) {
      link.change = link.unknown;
      link.unknown = link.received;
    });
    substitute(m.matrix());
    D product(0.0);
    m.each_link([&](Link<D>& link) {
      product = product + dot(link.received, link.unknown);
      link.unknown = link.change;
    });
    const MaskOf<D> throws = both(product > m.scales->foreseen * D(kMargin), m.scales->foreseen > D(0.0));
    if (!any_lane<D>(throws)) return;
    const D share = select(throws, m.scales->foreseen / product, D(1.0));
    m.each_link([&](Link<D>& link) { link.received = link.received * share; });
    m.scales->foreseen = m.scales->foreseen * share;
  }
}

// After a forecast.
template <class D>
SCREE_ROUTINE void lend(const Linkage<D>& m) {
  // A mechanism that presses on a partner of its own is being solved for there too, and with more it would ring.
  constexpr double kSharedOut = 1.0 / 3;
  constexpr double kImmovable = 100;   // beside what is rigid
  constexpr double kStaleTurn = 1e-3;  // rad
  D spin(0.0);
  m.each_link([&](const Link<D>& link) { spin = max(dot(link.velocity.angular, link.velocity.angular), spin); });
  const D turn = m.substeps == 0 ? D(1.0) : m.scales->turn_since_lent + sqrt(spin) * D(m.params.substep);
  D renews(0.0);
  each_borrower(m, [&](const Partner& partner, const Link<D>& /*link*/, Index lane) {
    if (partner.has_borrowed == 0 || lane_of(turn, lane) > kStaleTurn) lane_of(renews, lane) = 1;
  });
  const MaskOf<D> stale = renews > D(0.0);
  m.scales->turn_since_lent = select(stale, D(0.0), turn);
  if (any_lane<D>(stale)) {
    find_mobilities(m);
    each_borrower(m, [&](Partner& partner, const Link<D>& link, Index lane) {
      if ((Lanes<D>::bits(stale) >> lane & 1U) == 0) return;
      partner.has_borrowed = 1;
      Block<double>& mobility = partner.pivots;
      for (int i = 0; i < 6; ++i) {
        for (int j = 0; j <= i; ++j) mobility.at[i][j] = lane_of(link.diagonal.at[i][j], lane);
        mobility.at[i][i] += kImmovable * lane_of(i < 3 ? m.scales->give.linear : m.scales->give.angular, lane);
      }
      factorize_block(mobility);
      for (int j = 0; j < 6; ++j)
        split(solved(mobility, unit<double>(j).at(partner.centre)).from(partner.centre), partner.borrowed.at[j]);
    });
  }
  Pressure pressures[Linkage<D>::kWidth];
  each_borrower(m,
                [&](const Partner& partner, const Link<D>& /*link*/, Index lane) { pressures[lane].count(partner); });
  each_borrower(m, [&](Partner& partner, const Link<D>& /*link*/, Index lane) {
    partner.lent = pressures[lane].share_of(partner) * (lane_of(m.scales->is_pressed, lane) > 0 ? kSharedOut : 1);
  });
}

}  // namespace scree::kernels
