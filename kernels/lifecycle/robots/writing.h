#pragma once

#include "kernels/core/math/turning.h"
#include "kernels/lifecycle/robots/robot_view.h"

namespace scree::kernels {

// These kernels are over robots.
struct ChosenRobots : RobotView {
  Span<const std::uint8_t> mask;  // by row; empty for all

  [[nodiscard]] SCREE_INLINE bool is_chosen(const RobotInstance& robot) const {
    return (mask.size() == 0 || mask[robot.row] != 0) && is_whole(robot);
  }
};

// Finds the first number that is out of range, or ends a quaternion of zeros.
struct CheckRobotRows : ChosenRobots {
  RobotRows<const float> rows;
  Span<Index> first_bad;

  SCREE_HD void operator()(Index i) const {
    const RobotInstance robot = tables.instances[i];
    if (!is_chosen(robot)) return;
    const std::size_t first = rows.first(robot);
    const float least = least_value(rows.part);
    for (std::size_t at = first; at < first + rows.width; ++at) {
      if (!(rows.numbers[at] >= least && rows.numbers[at] <= kLargestValue))
        first_bad.atomic_min(0, static_cast<Index>(at));
    }
    Cursor<const float> in{rows.numbers, first};
    for (Index k = 0; rows.part == RobotPart::kPositions && k < robot.nodes; ++k) {
      const NodeKind kind = tables.nodes[robot.first_node + k].kind;
      in.next += kind == NodeKind::kFree ? 3 : (kind == NodeKind::kHinge || kind == NodeKind::kSlider ? 1 : 0);
      if (kind > NodeKind::kBall) continue;
      const Quat turn = in.take_turn();
      if (dot(turn, turn) < kTiny) first_bad.atomic_min(0, static_cast<Index>(in.next - 1));
    }
  }
};

// Controls and scales.
struct TuneRobots : ChosenRobots {
  RobotRows<const float> rows;

  SCREE_HD void operator()(Index i) const {
    const RobotInstance robot = tables.instances[i];
    if (!is_chosen(robot)) return;
    for (Index k = 0; k < rows.width; ++k) {
      const float value = rows.numbers[rows.first(robot) + k];
      if (rows.part <= RobotPart::kDampingScales) {
        tune_actuator(robot, tables.actuators[robot.first_actuator + k], value);
      } else {
        tune_link(robot, *tables.frames.readable(robot.first_frame + k, 1), value);
      }
    }
    for (Index body = 0; world.bodies.rest.size() > 0 && body < robot.bodies; ++body)
      rouse(world, slot_of(robot, body));
  }

 private:
  SCREE_INLINE void tune_actuator(const RobotInstance& robot, const RobotActuator& actuator, float value) const {
    JointRecord& record = *joints.records.writable(robot.first_joint + actuator.joint, 1);
    if (rows.part == RobotPart::kControls)
      record.control = actuator.gain * (clamp(value, actuator.least, actuator.most) - actuator.start);
    if (rows.part == RobotPart::kGainScales) record.extra_gain = value - 1;
    if (rows.part == RobotPart::kDampingScales) record.extra_damping = value - 1;
  }

  SCREE_INLINE void tune_link(const RobotInstance& robot, const RobotFrame& frame, float value) const {
    for (Index own = frame.body; own < frame.body + frame.bodies; ++own) {
      const Float4 made = tables.inverse_masses[robot.first_mass + own];
      if (rows.part == RobotPart::kMassScales)
        world.bodies.inverse_mass.set(slot_of(robot, own), pack(made.xyz() / value, made.w / value));
      if (rows.part == RobotPart::kFrictionScales)
        world.bodies.robot_traits.writable(slot_of(robot, own), 1)->grip = value;
    }
  }
};

// Forward kinematics. With no positions the bodies stay where they are.
struct PlaceRobots : ChosenRobots {
  RobotRows<const float> positions;
  RobotRows<const float> velocities;
  Span<Index> restarted;  // by body; empty unless it begins an episode

  SCREE_HD void operator()(Index i) const {
    const RobotInstance robot = tables.instances[i];
    if (!is_chosen(robot)) return;
    for (Index joint = robot.first_joint; restarted.size() > 0 && joint < robot.first_joint + robot.joints; ++joint) {
      JointRecord& record = *joints.records.writable(joint, 1);
      record = {.condition = record.condition,
                .ended_at = record.ended_at,
                .extra_gain = record.extra_gain,
                .extra_damping = record.extra_damping};
    }
    Cursor<const float> q{positions.numbers, positions.first(robot)};
    Cursor<const float> v{velocities.numbers, velocities.first(robot)};
    for (Index k = 0; k < robot.nodes; ++k) {
      const RobotNode node = tables.nodes[robot.first_node + k];
      const Index body = slot_of(robot, node.body);
      BodyMotion a = motion_of(body);
      node.kind == NodeKind::kFree ? place_free(node, q, v, a)
                                   : place_jointed(node, robot.first_joint + node.joint, q, v, a);
      put(body, a);
    }
  }

 private:
  [[nodiscard]] SCREE_INLINE bool moves() const { return positions.numbers.size() > 0; }

  SCREE_INLINE void place_free(const RobotNode& node, Cursor<const float>& q, Cursor<const float>& v,
                               BodyMotion& a) const {
    if (moves()) {
      const FinePoint origin{q.take_vector()};
      a.orientation = normalised(q.take_turn());
      a.centre = origin.moved(a.orientation * node.rest.xyz());
    }
    a.velocity = v.take_vector();
    a.spin = a.orientation * v.take_vector();
    a.velocity = a.velocity_at(a.orientation * node.rest.xyz());
  }

  SCREE_INLINE void place_jointed(const RobotNode& node, Index joint, Cursor<const float>& q, Cursor<const float>& v,
                                  BodyMotion& a) const {
    const JointSpec& spec = *joints.specs.readable(joint, 1);
    JointRecord& record = *joints.records.writable(joint, 1);
    const BodyMotion b = parent_of(joint);
    const Quat frame = b.orientation * spec.frame_b.quat();
    const Vec3 axis = frame * Vec3(0, 0, 1);
    const bool turns = node.kind == NodeKind::kHinge;
    const bool slides = node.kind == NodeKind::kSlider;
    if (moves()) {
      const float position = turns || slides ? q.take() : 0;
      record.start_at(spec.kind, position);
      a.orientation = normalised(node.kind == NodeKind::kBall ? b.orientation * node.rest.quat() * q.take_turn()
                                                              : turned_by(axis * (turns ? record.position : 0), frame) *
                                                                    conjugate(spec.frame_a.quat()));
      a.centre = b.centre.moved(b.orientation * spec.anchor_b + axis * (slides ? position : 0) -
                                a.orientation * spec.anchor_a);
    }
    const Vec3 arm = a.orientation * spec.anchor_a;
    const Vec3 rate =
        node.kind == NodeKind::kBall ? a.orientation * v.take_vector() : axis * (turns || slides ? v.take() : 0);
    a.spin = slides ? b.spin : b.spin + rate;
    a.velocity = b.velocity_at((a.centre - b.centre) + arm) + (slides ? rate : Vec3(0)) - cross(a.spin, arm);
    record.lag = Vec3(0);
  }

  SCREE_INLINE void put(Index body, const BodyMotion& motion) const {
    const Bodies& bodies = world.bodies;
    const BodyTraits traits = bodies.traits[body];
    if (!traits.has(kDynamicBody | kAsleep)) return;
    set_centre(bodies, body, motion.centre);
    bodies.orientation.set(body, pack(motion.orientation));
    bodies.velocity.set(body, {pack(motion.velocity + Vec3(0)), pack(motion.spin + Vec3(0))});
    rouse(world, body);
    if (moves()) bodies.traits.set(body, traits.changed(kFreshBody, kJustLanded));
    if (restarted.size() > 0) restarted.set(body, 1);
  }
};

// Over the cache.
struct VoidContactsOf {
  ContactList cache;
  Span<const Index> bodies;

  SCREE_HD void operator()(Index i) const {
    ContactKey& key = cache.contacts.writable(i, 1)->key;
    if (bodies[key.a] + bodies[key.b] != 0) key.parts = ContactKey::kVoid;
  }
};

}  // namespace scree::kernels
