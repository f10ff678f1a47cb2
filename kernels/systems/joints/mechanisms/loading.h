#pragma once

#include "kernels/systems/joints/mechanisms/aiming.h"
#include "kernels/systems/joints/members.h"

// From the state to a linkage, and its joints back to records.
namespace scree::kernels {

// Gravity and its load. A link that is not dynamic has no mass to show for them.
template <class D>
SCREE_INLINE void load_forces(const Linkage<D>& m, const WorldView& world, Index index) {
  Link<D>& link = m.links[index];
  const D h(m.params.substep);
  const auto is_free = [&](Index lane) { return lane_of(link.inverse_mass, lane) > 0; };
  const auto load = [&](Float4 Twist::*part) {
    return collect3<D>([&](Index lane) {
      return world.has_loads() && is_free(lane) ? (world.load_on(m.body(index, lane)).*part).xyz() : Vec3(0);
    });
  };
  const D lift = Lanes<D>::collect([&](Index lane) {
    return world.bodies.robot_traits.size() > 0 && is_free(lane) ? world.bodies.robot_traits[m.body(index, lane)].lift
                                                                 : 0.0F;
  });
  link.fall = (widen<D>(m.params.gravity) * (D(1.0) - lift) + load(&Twist::linear) * link.inverse_mass) *
              (widen<D>(Vec3(1)) - link.locked.linear) * h;
  link.twist = load(&Twist::angular) * h;
}

// The world has no body, and is all zeros.
template <class D>
SCREE_INLINE void load_link(const Linkage<D>& m, const WorldView& world, Index index) {
  const Bodies& bodies = world.bodies;
  const D h(m.params.substep);
  const D one(1.0);
  Index own[Lanes<D>::kWidth];
  Index flags[Lanes<D>::kWidth];
  for (Index lane = 0; lane < Lanes<D>::kWidth; ++lane) {
    own[lane] = unless_gone(bodies, m.body(index, lane));
    const bool counts =
        index < m.plan.links ? world.links.masses[m.member(index, lane)].whole > 0 : own[lane] != kNoIndex;
    flags[lane] = counts ? bodies.traits.readable(own[lane], 1)->flags : 0;
  }
  const auto vector_if = [&](Index flag, auto of_body) {
    return collect3<D>([&](Index lane) { return (flags[lane] & flag) != 0 ? of_body(own[lane]) : Vec3(0); });
  };
  const auto if_dynamic = [&](auto of_body, float otherwise) {
    return Lanes<D>::collect(
        [&](Index lane) { return (flags[lane] & kDynamicBody) != 0 ? of_body(own[lane]) : otherwise; });
  };
  const auto locks = [&](Index lock) {
    return widen<D>(Vec3(1)) - vector_if(kDynamicBody, [&](Index body) { return bodies.traits[body].unlocked(lock); });
  };

  Link<D>& link = m.links[index];
  const auto quaternion = [&](auto of_body) {
    return collect4<D>([&](Index lane) {
             return own[lane] != kNoIndex ? of_body(own[lane]) : Float4{0, 0, 0, 1};
           })
        .normalized();
  };
  link.centre =
      collect3<D>([&](Index lane) { return own[lane] != kNoIndex ? bodies.position[own[lane]].xyz() : Vec3(0); }) +
      collect3<D>([&](Index lane) { return own[lane] != kNoIndex ? bodies.remainder[own[lane]] : Vec3(0); });
  link.principal_axes = quaternion([&](Index body) { return *world.principal_axes(body); });
  link.first_orientation = quaternion([&](Index body) { return bodies.orientation[body]; }) * link.principal_axes;
  link.stance = {widen<D>(Vec3(0)), link.first_orientation};
  link.turned = widen<D>(Vec3(0));
  link.velocity = {vector_if(kMovingBody, [&](Index body) { return bodies.velocity[body].linear.xyz(); }),
                   vector_if(kMovingBody, [&](Index body) { return bodies.velocity[body].angular.xyz(); })};
  link.pushed = link.received = link.unknown = Spatial<D>::zero();
  link.is_pinned = D(0.0);
  link.locked = {locks(kLockedAlong), locks(kLockedAbout)};
  link.width = if_dynamic([&](Index body) { return world.shape_of(body).width; }, kHuge);

  // What is not dynamic has no mass here, and its locks stand in for one.
  const auto inverted = [&](D inverse) { return select(inverse > D(0.0), one / inverse, D(0.0)); };
  Wide3<D> inverse = vector_if(kDynamicBody, [&](Index body) { return bodies.inverse_mass[body].xyz(); });
  link.inverse_mass = if_dynamic([&](Index body) { return bodies.inverse_mass[body].w; }, 0);
  link.inverse_moments = inverse;
  link.mass = inverted(link.inverse_mass);
  Wide3<D> moments{inverted(inverse.x), inverted(inverse.y), inverted(inverse.z)};
  link.moments = moments;
  link.wobble = Wide3<D>{moments.y - moments.z, moments.z - moments.x, moments.x - moments.y} * inverse *
                (one - largest(link.locked.angular));
  link.linear_damping = h * if_dynamic([&](Index body) { return bodies.damping[body].linear; }, 0);
  link.angular_damping = h * if_dynamic([&](Index body) { return bodies.damping[body].angular; }, 0);
  const auto of_robot = [&](float RobotTraits::*field) {
    return bodies.robot_traits.size() > 0 ? if_dynamic([&](Index body) { return bodies.robot_traits[body].*field; }, 0)
                                          : D(0.0);
  };
  link.set_fluid(of_robot(&RobotTraits::density) * h, of_robot(&RobotTraits::viscosity) * h);
  load_forces(m, world, index);
}

template <class D>
SCREE_INLINE void load_free_rows(LinkJoint<D>& joint, const JointSpec* const* specs,
                                 const JointRecord* const* records) {
  using Joint = LinkJoint<D>;
  const auto given = [&](float JointSpec::*field) {
    return Lanes<D>::collect([&](Index lane) { return specs[lane]->*field; });
  };
  const auto kept = [&](float JointRecord::*field) {
    return Lanes<D>::collect([&](Index lane) { return records[lane]->*field; });
  };
  joint.lower = given(&JointSpec::lower);
  joint.upper = given(&JointSpec::upper);
  const D gain = D(1.0) + kept(&JointRecord::extra_gain);
  joint.feed = (given(&JointSpec::feed) + kept(&JointRecord::control)) * gain;
  joint.stiffness = given(&JointSpec::stiffness) * gain;
  joint.target = given(&JointSpec::target);
  joint.damping = given(&JointSpec::damping) * (D(1.0) + kept(&JointRecord::extra_damping));
  joint.least_effort = given(&JointSpec::least_effort);
  joint.most_effort = given(&JointSpec::most_effort);
  joint.holds_velocity = Lanes<D>::collect([&](Index lane) { return specs[lane]->holds_velocity != 0 ? 1.0 : 0.0; });
  joint.keeps_pace = Lanes<D>::collect([&](Index lane) { return records[lane]->keeps_pace != 0 ? 1.0 : 0.0; });
  joint.effort = D(0.0);
  joint.rows[Joint::kDrive].warm = kept(&JointRecord::drive);
  joint.rows[Joint::kLower].warm = max(kept(&JointRecord::limit), D(0.0));
  joint.rows[Joint::kUpper].warm = min(kept(&JointRecord::limit), D(0.0));
  if (!any_lane<D>(Lanes<D>::collect([&](Index lane) { return specs[lane]->is_passive != 0 ? 1.0 : 0.0; }) > D(0.0)))
    return;
  joint.row_count = Joint::kRows;
  joint.armature = given(&JointSpec::armature);
  joint.friction = given(&JointSpec::friction);
  joint.passive_stiffness = given(&JointSpec::passive_stiffness);
  joint.passive_damping = given(&JointSpec::passive_damping);
  joint.rest_position = given(&JointSpec::rest_position);
  joint.lag = collect3<D>([&](Index lane) { return records[lane]->lag; });
  joint.rows[Joint::kFriction].warm = kept(&JointRecord::friction);
  joint.rows[Joint::kPassive].warm = D(0.0);
  joint.mobility = joint.mobility / (D(1.0) + joint.mobility * joint.armature);
}

// After its joints. Its `length` is the metres that a unit of its coordinate stands for.
template <class D>
SCREE_INLINE void load_gear(const Linkage<D>& m, LinkJoint<D>& gear, const JointSpec* const* specs,
                            const JointRecord* const* records) {
  WideQuat<D> ratios = collect4<D>([&](Index lane) { return specs[lane]->frame_a; });
  SCREE_UNROLL
  for (int k = 0; k < 4; ++k) gear.ratios[k] = k < 3 ? ratios.v[k] : ratios.w;
  D units(kTiny);
  gear.width = D(kHuge);
  gear.mobility = D(0.0);
  m.each_term(gear, [&](const LinkJoint<D>& joint, const Link<D>& /*a*/, const Link<D>& /*b*/, D ratio) {
    units = units + (has_linear_coordinate(joint.type) ? abs(ratio) : abs(ratio) / joint.width);
    gear.width = min(joint.width, gear.width);
    gear.mobility = gear.mobility + ratio * ratio * joint.mobility;
  });
  gear.holds = select(units > D(kTiny), gear.holds, D(0.0));
  gear.length = D(1.0) / units;
  gear.lead = gear.trespass = D(0.0);
  load_free_rows(gear, specs, records);
}

// The most that a unit of a joint's impulse can add to its rate through one link. `square` is that of its arm.
template <class D>
SCREE_INLINE D mobility_of(const Link<D>& link, JointKind kind, const Wide3<D>& axis, D square) {
  const D turning = kind == JointKind::kHinge ? dot(axis * axis, link.inverse_moments) : largest(link.inverse_moments);
  return has_linear_coordinate(kind) ? link.inverse_mass + square * turning : turning;
}

// record_of(joint, lane) gives the record of one that acts, or else null.
template <class D, class RecordOf>
SCREE_INLINE void load_joint(const Linkage<D>& m, Index index, RecordOf record_of) {
  using Joint = LinkJoint<D>;
  const JointKind kind = m.joints[index].type = m.tables.specs.readable(m.joint_id(index, 0), 1)->kind;
  const JointSpec* specs[Lanes<D>::kWidth];
  const JointRecord* records[Lanes<D>::kWidth];
  Joint& joint = m.joints[index];
  for (Index lane = 0; lane < Lanes<D>::kWidth; ++lane) {
    specs[lane] = m.tables.specs.readable(m.joint_id(index, lane), 1);
    const JointRecord* acting = record_of(index, lane);
    records[lane] = acting != nullptr ? acting : m.tables.records.readable(m.joint_id(index, lane), 1);
    lane_of(joint.holds, lane) = acting != nullptr ? 1 : 0;
  }
  joint.row_count = has_rows(kind) ? Joint::kFriction : 0;
  if (is_gear(kind)) return load_gear(m, joint, specs, records);
  const auto weakness = [&](float JointSpec::*strength) {
    const D most = Lanes<D>::collect([&](Index lane) { return specs[lane]->*strength; });
    return select(most < D(kHuge), D(1.0) / max(most * most, D(kTiny)), D(0.0));
  };
  joint.weakness_to_force = weakness(&JointSpec::break_force);
  joint.weakness_to_torque = weakness(&JointSpec::break_torque);
  joint.warm = {collect3<D>([&](Index lane) { return records[lane]->push; }),
                collect3<D>([&](Index lane) { return records[lane]->twist; })};
  joint.load = Spatial<D>::zero();

  const Index ends[2] = {m.planned[index].a, m.planned[index].b};
  joint.offset = m.links[ends[0]].centre - m.links[ends[1]].centre;
  joint.width = min(m.links[ends[0]].width, m.links[ends[1]].width);
  joint.mobility = D(0.0);
  for (int side = 0; side < 2; ++side) {
    const Link<D>& link = m.links[ends[side]];
    WideQuat<D> to_principal = link.principal_axes.inverse();
    Wide3<D> anchor = to_principal.rotate(
        collect3<D>([&](Index lane) { return side == 0 ? specs[lane]->anchor_a : specs[lane]->anchor_b; }));
    const D square = dot(anchor, anchor);
    const bool travels = kind == JointKind::kSlider && side == Joint::kB;
    Wide3<D> swung = widen<D>(Vec3(1)) - anchor * anchor * (D(travels ? 0.0 : 1.0) / max(square, D(kTiny)));
    joint.anchors[side] = anchor;
    joint.levers[side] = {sqrt(square), dot(swung, link.inverse_moments), D(0.0)};
    if (kind == JointKind::kBall) continue;
    joint.frames[side] = to_principal * collect4<D>([&](Index lane) {
                                          return side == 0 ? specs[lane]->frame_a : specs[lane]->frame_b;
                                        }).normalized();
    joint.mobility = joint.mobility + mobility_of(link, kind, joint.frames[side].axis(2), square);
  }
  if (kind == JointKind::kBall) return;
  joint.length = Lanes<D>::collect([&](Index lane) { return specs[lane]->length; });
  joint.reading = Lanes<D>::collect([&](Index lane) { return records[lane]->position; });
  joint.turns = Lanes<D>::collect([&](Index lane) { return records[lane]->turns; });
  joint.lead = Lanes<D>::collect([&](Index lane) { return records[lane]->lead; });
  if (has_free_rows(kind)) load_free_rows(joint, specs, records);
  if (kind != JointKind::kFixed) return;
  joint.cracked = joint.lower = joint.upper = joint.trespass = D(0.0);
  joint.firmness = {D(1.0), D(1.0)};
  for (int k = 0; k < joint.row_count; ++k) joint.rows[k].warm = D(0.0);
}

// What is rigid must be so against the inertia of the whole, as far as doubles can tell that from a link's own.
template <class D>
SCREE_INLINE void set_scales(const Linkage<D>& m, const LinkIndex& links) {
  constexpr double kLongest = 1e4;  // the square of a length, in those of a link
  constexpr double kRounding = 2.5e-7;
  Wide3<D> first = m.links[0].centre;
  D mass(kTiny);
  D local(kTiny);
  D extent(0.0);
  for (Index i = 0; i < m.plan.links; ++i) {
    const Link<D>& link = m.links[i];
    Wide3<D> away = link.centre - first;
    mass = mass + link.mass;
    local = max(largest(link.moments) * link.inverse_mass, local);
    extent = max(dot(away, away), extent);
  }
  m.each_joint([&](const LinkJoint<D>& joint, JointKind /*kind*/, const Link<D>& a, const Link<D>& b) {
    if (m.moves(a)) local = max(dot(joint.anchors[0], joint.anchors[0]), local);
    if (m.moves(b)) local = max(dot(joint.anchors[1], joint.anchors[1]), local);
  });
  m.each_joint([&](const LinkJoint<D>& joint, JointKind kind, const Link<D>& /*a*/, const Link<D>& /*b*/) {
    if (joint.is_passive()) mass = mass + (has_linear_coordinate(kind) ? joint.armature : joint.armature / local);
  });
  m.each_contact([&](const LinkContact& contact, const Link<D>& /*link*/, Index lane) {
    const Partner& partner = contact.partner;
    double& own = lane_of(mass, lane);
    if (partner.is_dynamic != 0) own += partner.whole.linear.diagonal.x * partner.share;
    if (partner.is_link != 0) own = max(double{links.masses_of(partner.body).whole}, own);
  });
  const D linear = mass * D(kJointResistance);
  const D angular = linear * min(local + extent, local * D(kLongest));
  Scales<D>& scales = *m.scales;
  scales.mass = mass;
  scales.rigid = {linear, angular};
  scales.give = {D(1.0) / linear, D(1.0) / angular};
  scales.rounding = length_of(first) * D(kRounding);
  m.each_gear([&](LinkJoint<D>& gear) {
    D give(kTiny);
    m.each_term(gear, [&](const LinkJoint<D>& joint, const Link<D>& /*a*/, const Link<D>& /*b*/, D ratio) {
      give = give + ratio * ratio * scales.give[joint.type];
    });
    gear.firmness = {D(1.0) / give, D(1.0) / give};
  });
}

// In a loop, as in a cluster. It uses the links' impulses for their highest thresholds.
template <class D>
SCREE_ROUTINE void soften_weak_joints(const Linkage<D>& m) {
  constexpr double kLeastResistance = 100;  // s²/m, times the threshold: it then gives 20 µm/s as it breaks
  const auto threshold = [](D weakness, double otherwise) {
    return select(weakness > D(0.0), sqrt(D(1.0) / weakness), D(otherwise));
  };
  for (Index i = 0; i < m.plan.members; ++i) m.links[i].impulse = Spatial<D>::zero();
  const auto raise = [&](Link<D>& link, const LinkJoint<D>& joint) {
    if (!m.moves(link)) return;
    link.impulse.linear.x = max(threshold(joint.weakness_to_force, 0) * joint.holds, link.impulse.linear.x);
    link.impulse.angular.x = max(threshold(joint.weakness_to_torque, 0) * joint.holds, link.impulse.angular.x);
  };
  m.each_joint([&](const LinkJoint<D>& joint, JointKind kind, Link<D>& a, Link<D>& b) {
    if (kind != JointKind::kFixed) return;
    raise(a, joint);
    raise(b, joint);
  });
  m.each_joint([&](LinkJoint<D>& joint, JointKind kind, const Link<D>& a, const Link<D>& b) {
    if (kind != JointKind::kFixed) return;
    const auto share = [&](D weakness, D highest, D rigid) {
      const D own = threshold(weakness, kHuge);
      return max(share_of_stiffness(own, highest), min(own * D(kLeastResistance) / rigid, D(1.0)));
    };
    const Rigidity<D>& rigid = m.scales->rigid;
    const D linear = share(joint.weakness_to_force, max(a.impulse.linear.x, b.impulse.linear.x), rigid.linear);
    const D angular = share(joint.weakness_to_torque, max(a.impulse.angular.x, b.impulse.angular.x), rigid.angular);
    joint.firmness = {linear, min(linear, angular)};
  });
}

template <class D, class RecordOf>
SCREE_ROUTINE void load(const Linkage<D>& m, const WorldView& world, RecordOf record_of) {
  for (Index i = 0; i < m.plan.members; ++i) load_link(m, world, i);
  for (Index j = 0; j < m.plan.joints; ++j) load_joint(m, j, record_of);
  set_scales(m, world.links);
  if (m.plan.has_loops != 0) soften_weak_joints(m);
}

template <class D>
SCREE_INLINE void update_record(LinkJoint<D>& joint, JointKind kind, bool is_passive, Index lane, JointRecord& record) {
  using Joint = LinkJoint<D>;
  const auto number = [&](D& value) { return rounded(lane_of(value, lane)); };
  const auto vector = [&](const Wide3<D>& value) { return narrow(rounded(one_lane(value, lane))); };
  record.effort = 0;
  record.keeps_pace = 0;
  if (!is_gear(kind)) {
    if (lane_of(joint.holds, lane) == 0) record.condition = kBroken;
    record.push = vector(joint.warm.linear);
    record.twist = vector(joint.warm.angular);
    record.force = vector(joint.load.linear);
    record.torque = vector(joint.load.angular);
  }
  if (!has_free_rows(kind)) return;
  record.drive = number(joint.rows[Joint::kDrive].warm);
  record.limit = number(joint.rows[Joint::kLower].warm) + number(joint.rows[Joint::kUpper].warm);
  record.effort = number(joint.effort);
  // Its own parts decide, and not those of the other lanes.
  record.friction = is_passive ? number(joint.rows[Joint::kFriction].warm) : 0;
  record.lag = is_passive ? vector(joint.lag) : Vec3(0);
  if (is_gear(kind)) return;
  record.position = number(joint.reading);
  record.turns = number(joint.turns);
  record.keeps_pace = lane_of(joint.keeps_pace, lane) > 0 ? 1 : 0;
  record.lead = number(joint.lead);
}

}  // namespace scree::kernels
