#pragma once

#include "kernels/lifecycle/robots/robot_view.h"

namespace scree::kernels {

// Forces are summed in whole parts of a newton, so that their order does not matter. A sum is two words.
inline constexpr float kForceParts = 1U << 24U;
inline constexpr Index kForceWords = 6;

struct ClearForces {
  Span<Index> sums;

  SCREE_HD void operator()(Index body) const {
    for (Index k = 0; k < kForceWords; ++k) sums.set(std::size_t{body} * kForceWords + k, 0);
  }
};

// Over the cache, or over the dormant contacts.
struct SumContactForces {
  WorldView world;
  Index is_dormant;
  Span<Index> sums;

  SCREE_HD void operator()(Index i) const {
    const CachedContact& contact = *world.old_contact(i + is_dormant * kDormant);
    const auto [a, b, parts] = contact.key;
    if (parts == ContactKey::kVoid) return;
    if (is_dormant != 0 && !world.bodies.traits[a].slept_last_step() && !world.bodies.traits[b].slept_last_step())
      return;
    const Vec3 force = contact.step_impulse * (kForceParts / world.params[0].dt);
    add(a, b, 0, force.x);
    add(a, b, 1, force.y);
    add(a, b, 2, force.z);
  }

 private:
  SCREE_INLINE void add(Index a, Index b, Index axis, float force) const {
    const auto parts = static_cast<std::int64_t>(clamp(force, -1e18F, 1e18F));
    for (Index side = 0; side < 2; ++side) {
      const auto bits = static_cast<std::uint64_t>(side == 0 ? -parts : parts);
      const std::size_t at = std::size_t{side == 0 ? a : b} * kForceWords + 2 * std::size_t{axis};
      const auto low = static_cast<Index>(bits);
      const Index carry = sums.atomic_add(at, low) + low < low ? 1 : 0;
      sums.atomic_add(at + 1, static_cast<Index>(bits >> 32U) + carry);
    }
  }
};

// Over robots.
struct ReadRobots : RobotView {
  RobotRows<float> rows;
  Span<const Index> sums;

  SCREE_HD void operator()(Index i) const {
    const RobotInstance robot = tables.instances[i];
    Cursor<float> out{rows.numbers, rows.first(robot)};
    const std::size_t end = out.next + rows.width;
    if (!is_whole(robot)) {
      while (out.next < end) out.put(bit_cast<float>(0x7FC00000U));
    }
    for (Index k = 0; out.next < end; ++k) {
      if (rows.part <= RobotPart::kVelocities) {
        read_node(robot, tables.nodes[robot.first_node + k], out);
      } else if (rows.part <= RobotPart::kDampingScales) {
        out.put(read_actuator(robot, tables.actuators[robot.first_actuator + k]));
      } else {
        read_link(robot, *tables.frames.readable(robot.first_frame + k, 1), out);
      }
    }
  }

 private:
  SCREE_INLINE void read_node(const RobotInstance& robot, const RobotNode& node, Cursor<float>& out) const {
    if (node.kind == NodeKind::kFixed) return;
    const bool moving = rows.part == RobotPart::kVelocities;
    const BodyMotion a = motion_of(slot_of(robot, node.body));
    if (node.kind == NodeKind::kFree) {
      const Vec3 to_origin = a.orientation * -node.rest.xyz();
      out.put(moving ? a.velocity_at(to_origin) : a.centre.moved(to_origin).value);
      return moving ? out.put(conjugate(a.orientation) * a.spin) : out.put(a.orientation);
    }
    const Index joint = robot.first_joint + node.joint;
    const BodyMotion b = parent_of(joint);
    if (node.kind == NodeKind::kBall) {
      return moving ? out.put(conjugate(a.orientation) * (a.spin - b.spin))
                    : out.put(conjugate(b.orientation * node.rest.quat()) * a.orientation);
    }
    const JointSpec& spec = *joints.specs.readable(joint, 1);
    const JointPose<float> pose({widen(spec.anchor_a), widen(spec.frame_a.quat())},
                                {widen(spec.anchor_b), widen(spec.frame_b.quat())}, widen(a.centre - b.centre),
                                {{}, widen(a.orientation)}, {{}, widen(b.orientation)});
    const bool slides = node.kind == NodeKind::kSlider;
    const Coordinate<float> free = pose.free(slides ? JointKind::kSlider : JointKind::kHinge);
    const Spatial<float> rate =
        pose.arms().relative({widen(a.velocity), widen(a.spin)}, {widen(b.velocity), widen(b.spin)});
    const JointRecord& record = *joints.records.readable(joint, 1);
    float position = record.position;
    float turns = record.turns;
    float lead = 0;
    out.put(moving ? dot(free.direction, slides ? rate.linear : rate.angular)
                   : track_position(spec.kind, free.value, position, turns, lead));
  }

  [[nodiscard]] SCREE_INLINE float read_actuator(const RobotInstance& robot, const RobotActuator& actuator) const {
    const JointRecord& record = *joints.records.readable(robot.first_joint + actuator.joint, 1);
    if (rows.part == RobotPart::kEfforts) return record.effort;
    if (rows.part == RobotPart::kControls)
      return actuator.start + (actuator.gain != 0 ? record.control / actuator.gain : 0);
    return 1 + (rows.part == RobotPart::kGainScales ? record.extra_gain : record.extra_damping);
  }

  SCREE_INLINE void read_link(const RobotInstance& robot, const RobotFrame& frame, Cursor<float>& out) const {
    const Index body = slot_of(robot, frame.body);
    if (rows.part == RobotPart::kFrictionScales)
      return out.put(frame.bodies > 0 ? world.bodies.robot_traits[body].grip : 1);
    if (rows.part == RobotPart::kMassScales) {
      const float made = frame.bodies > 0 ? tables.inverse_masses[robot.first_mass + frame.body].w : 0;
      return out.put(made > 0 ? made / world.bodies.inverse_mass[body].w : 1);
    }
    if (rows.part == RobotPart::kContactForces) {
      for (Index axis = 0; axis < 3; ++axis) {
        std::uint64_t sum = 0;
        for (Index k = 0; k < frame.bodies; ++k) {
          const std::size_t at = std::size_t{slot_of(robot, frame.body + k)} * kForceWords + 2 * std::size_t{axis};
          sum += std::uint64_t{sums[at + 1]} << 32U | sums[at];
        }
        out.put(static_cast<float>(static_cast<std::int64_t>(sum)) * (1 / kForceParts));
      }
      return;
    }
    const BodyMotion motion = motion_of(body);
    const Vec3 arm = motion.orientation * frame.arm;
    const bool moving = rows.part == RobotPart::kLinkVelocities;
    out.put(moving ? motion.velocity_at(arm) : motion.centre.moved(arm).value);
    moving ? out.put(motion.spin) : out.put(motion.orientation * frame.orientation.quat());
  }
};

}  // namespace scree::kernels
