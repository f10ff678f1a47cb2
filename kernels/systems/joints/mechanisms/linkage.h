#pragma once

#include "kernels/systems/joints/cholesky.h"
#include "kernels/systems/joints/mechanisms/contact_lists.h"
#include "kernels/systems/joints/mechanisms/link_joint.h"

namespace scree::kernels {

// What is the same for all of a mechanism through a step.
template <class D>
struct Scales {
  D mass;  // with its dynamic partners
  Rigidity<D> rigid;
  Rigidity<D> give;   // its inverse
  D rounding;         // m, of its links' positions
  D foreseen;         // the sum of its receipts' products
  D turn_since_lent;  // rad, of any link
  D is_pressed;       // 1 if, in the last forecast, it pressed on a dynamic partner
};

// The room that a mechanism needs, in doubles.
SCREE_INLINE std::size_t room_for(const MechanismPlan& plan) {
  return (sizeof(Scales<double>) + plan.members * sizeof(Link<double>) + plan.joints * sizeof(LinkJoint<double>) +
          plan.blocks * sizeof(Block<double>) + 31) /
         32 * 4;
}

// Like mechanisms while they are being solved, one in each lane. No lane's result depends on another's: one that is
// finished only repeats its last round.
template <class D>
struct Linkage {
  static constexpr Index kWidth = Lanes<D>::kWidth;

  const Joints& tables;
  const LinkContacts& contacts;
  const StepParams& params;
  MechanismPlan plan;
  Index first_member;
  const Index* joint_ids;  // lane by lane
  const PlannedJoint* planned;
  Index lanes_with_contacts;  // a bit for each
  bool moves_partners;        // else their contacts are left out
  Index substeps = 0;         // that are done
  Scales<D>* scales = nullptr;
  Link<D>* links = nullptr;
  LinkJoint<D>* joints = nullptr;
  Block<D>* blocks = nullptr;

  SCREE_INLINE void lay_out(double* room) {
    scales = reinterpret_cast<Scales<D>*>(room);
    links = reinterpret_cast<Link<D>*>(scales + 1);
    joints = reinterpret_cast<LinkJoint<D>*>(links + plan.members);
    blocks = reinterpret_cast<Block<D>*>(joints + plan.joints);
  }

  [[nodiscard]] SCREE_INLINE SparseMatrix<Link<D>, D> matrix() const { return {tables, plan, links, blocks}; }

  [[nodiscard]] SCREE_INLINE Index member(Index link, Index lane) const {
    return first_member + lane * plan.members + link;
  }
  [[nodiscard]] SCREE_INLINE Index body(Index link, Index lane) const {
    return tables.body_of_link[member(link, lane)];
  }
  [[nodiscard]] SCREE_INLINE Index joint_id(Index joint, Index lane) const {
    return joint_ids[lane * plan.joints + joint];
  }

  template <class Visit>
  SCREE_INLINE void each_link(Visit visit) const {
    for (Index i = 0; i < plan.links; ++i) visit(links[i]);
  }

  // visit(joint, kind, a, b), for all but the gears.
  template <class Visit>
  SCREE_INLINE void each_joint(Visit visit) const {
    for (Index j = 0; j < plan.joints - plan.gears; ++j)
      visit(joints[j], kind(j), links[planned[j].a], links[planned[j].b]);
  }
  template <class Visit>
  SCREE_INLINE void each_gear(Visit visit) const {
    for (Index j = plan.joints - plan.gears; j < plan.joints; ++j) visit(joints[j]);
  }
  // visit(joint, a, b, ratio)
  template <class Visit>
  SCREE_INLINE void each_term(const LinkJoint<D>& gear, Visit visit) const {
    const Index first = planned[&gear - joints].first_term;
    for (Index k = 0; tables.plan_terms[first + k] != kNoIndex; ++k) {
      const Index j = tables.plan_terms[first + k];
      visit(joints[j], links[planned[j].a], links[planned[j].b], gear.ratios[k]);
    }
  }

  // Of a joint's or a gear's coordinate, where each link has this velocity.
  [[nodiscard]] SCREE_INLINE D rate_of(const LinkJoint<D>& joint, Spatial<D> Link<D>::*velocity) const {
    const auto own = [&](const LinkJoint<D>& term, const Link<D>& a, const Link<D>& b) {
      return term.rate(term.type, LinkJoint<D>::kLower, term.arms.relative(a.*velocity, b.*velocity));
    };
    if (!is_gear(joint.type)) return own(joint, links[planned[&joint - joints].a], links[planned[&joint - joints].b]);
    D sum(0.0);
    each_term(joint, [&](const LinkJoint<D>& term, const Link<D>& a, const Link<D>& b, D ratio) {
      sum = sum + own(term, a, b) * ratio;
    });
    return sum;
  }

  // The same as the armature of a joint with passive parts has it, in the form of LinkJoint::lag.
  [[nodiscard]] SCREE_INLINE Wide3<D> armature_rate(Index joint, Spatial<D> Link<D>::*velocity) const {
    if (kind(joint) != JointKind::kLimitedBall) return {rate_of(joints[joint], velocity), D(0.0), D(0.0)};
    const Link<D>& a = links[planned[joint].a];
    return a.stance.orientation.inverse().rotate((a.*velocity).angular - (links[planned[joint].b].*velocity).angular);
  }

  // Of the links and the armatures.
  [[nodiscard]] SCREE_ROUTINE D energy_of(Spatial<D> Link<D>::*velocity) const {
    D energy(kTiny);
    each_link([&](const Link<D>& link) { energy = energy + link.energy_of(link.*velocity); });
    for (Index j = 0; j < plan.joints; ++j) {
      if (!joints[j].is_passive()) continue;
      Wide3<D> rate = armature_rate(j, velocity);
      energy = energy + D(0.5) * joints[j].armature * joints[j].holds * dot(rate, rate);
    }
    return energy;
  }

  [[nodiscard]] SCREE_INLINE JointKind kind(Index joint) const { return joints[joint].type; }
  [[nodiscard]] SCREE_INLINE bool moves(const Link<D>& link) const { return &link < links + plan.links; }

  // visit(contact, its link, its lane)
  template <class Visit>
  SCREE_INLINE void each_contact(Visit visit) const {
    using Contact = std::conditional_t<std::is_invocable_v<Visit, const LinkContact&, Link<D>&, Index>,
                                       const LinkContact, LinkContact>;
    for (Index lane = 0; lane < kWidth; ++lane) {
      for (Index i = 0; (lanes_with_contacts >> lane & 1U) != 0 && i < plan.links; ++i) {
        if (body(i, lane) == kNoIndex) continue;
        each_listed(contacts, body(i, lane), kOfLink, [&](Contact& contact) {
          if (moves_partners || contact.partner.is_dynamic == 0) visit(contact, links[i], lane);
        });
      }
    }
  }

  static SCREE_INLINE Spatial<double> drift_of(const Link<D>& link, Index lane) {
    return {one_lane(link.stance.shift, lane), one_lane(link.turned, lane)};
  }

  // To a joint's links, as a right-hand side.
  SCREE_INLINE void apply(const LinkJoint<D>& joint, const Spatial<D>& impulse, Link<D>& a, Link<D>& b) const {
    if (moves(a)) a.unknown = a.unknown + impulse.from(joint.arms.a);
    if (moves(b)) b.unknown = b.unknown - impulse.from(joint.arms.b);
  }

  // visit(link, what a unit of the gear's effort does to it), for each end of each of its joints that moves.
  template <class Visit>
  SCREE_INLINE void each_geared(const LinkJoint<D>& gear, Visit visit) const {
    each_term(gear, [&](const LinkJoint<D>& joint, Link<D>& a, Link<D>& b, D ratio) {
      Spatial<D> effort = Spatial<D>::zero();
      (has_linear_coordinate(joint.type) ? effort.linear : effort.angular) = joint.free.direction * ratio;
      if (moves(a)) visit(a, effort.from(joint.arms.a));
      if (moves(b)) visit(b, effort.from(joint.arms.b) * D(-1.0));
    });
  }
  SCREE_INLINE void apply(const LinkJoint<D>& gear, D impulse) const {
    each_geared(gear, [&](Link<D>& link, const Spatial<D>& effort) { link.unknown = link.unknown + effort * impulse; });
  }
};

// At the links' present poses.
template <class D>
SCREE_ROUTINE void linearise(const Linkage<D>& m) {
  m.each_link([](Link<D>& link) { link.inertia = in_world(link.moments, link.stance.orientation); });
  m.each_joint([&](LinkJoint<D>& joint, JointKind kind, const Link<D>& a, const Link<D>& b) {
    joint.linearise(kind, a.stance, b.stance, m.scales->rigid);
  });
  m.each_gear([&](LinkJoint<D>& gear) {
    D position(0.0);
    m.each_term(gear, [&](const LinkJoint<D>& joint, const Link<D>& /*a*/, const Link<D>& /*b*/, D ratio) {
      position = position + joint.position * ratio;
      gear.holds = gear.holds * joint.holds;
    });
    gear.position = position;
  });
}

}  // namespace scree::kernels
