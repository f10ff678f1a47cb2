#pragma once

#include "kernels/joints/joint_passes.h"
#include "kernels/sleep/islands.h"

namespace scree::kernels {

// After the bodies' commit, and after the sinks.
struct CommitJoints {
  WorldView world;
  JointWork work;
  Span<Index> supports;  // by body: 0 if it is adrift

  SCREE_HD void operator()(Index joint) const {
    const Joints& joints = work.joints;
    if (joints.records.readable(joint, 1)->condition != kHolding) return;
    const JointEnds ends = joints.ends[joint];
    const Index body_a = joints.body_of_member[ends.member_a];
    const Index body_b = joints.body_of_member[ends.member_b];
    const Member a = resting_member(world, ends.member_a, body_a);
    const Member b = resting_member(world, ends.member_b, body_b);
    const bool orphaned = ((a.flags | b.flags) & kGone) != 0;
    if (!orphaned && ((a.flags | b.flags) & kDynamicBody) == 0) return;

    JointRecord record = work.records[joint];
    if (orphaned && record.condition == kHolding) record.condition = kOrphaned;
    if (!orphaned)
      measure(*joints.specs.readable(joint, 1), a, b, velocity_of(a, body_a), velocity_of(b, body_b), record);
    if (record.condition != kHolding) record.ended_at = steps_done(world.counters);
    joints.records.set(joint, record);
    settle(record, ends.member_a, body_a, ends.tie_a);
    settle(record, ends.member_b, body_b, ends.tie_b);
  }

 private:
  [[nodiscard]] SCREE_INLINE Twist velocity_of(const Member& member, Index body) const {
    return (member.flags & kMovingBody) != 0 ? world.bodies.velocity[body] : Twist{};
  }

  static SCREE_INLINE void measure(const JointSpec& spec, const Member& a, const Member& b, const Twist& of_a,
                                   const Twist& of_b, JointRecord& record) {
    const JointPose pose(spec, a, b);
    const Coordinate free = pose.free(spec.kind);
    const AtAnchor velocity = pose.arms().relative(of_a, of_b);
    track_position(spec.kind, free.value, record);
    record.velocity = dot(free.direction, spec.kind <= JointKind::kHinge ? velocity.angular : velocity.linear);
  }

  SCREE_INLINE void settle(const JointRecord& record, Index member, Index body, Index tie) const {
    if (record.condition != kHolding && tie != kNoIndex) world.ties.others.set(tie, Index{kNoIndex});
    if (body == kNoIndex) return;
    if (record.condition == kHolding) return supports.atomic_max(body, 1);
    work.joints.marks.atomic_max(member, kRenewMember);
  }
};

// Joined bodies are one island.
struct JoinJointedIslands {
  WorldView world;
  Joints joints;
  IslandForest forest;

  SCREE_HD void operator()(Index joint) const {
    if (world.counters[kIslandBodies] == 0) return;
    const JointRecord& record = *joints.records.readable(joint, 1);
    const bool ended = record.condition != kHolding;
    if (ended && record.ended_at != steps_done(world.counters)) return;
    const JointEnds ends = joints.ends[joint];
    const Index a = joints.body_of_member[ends.member_a];
    const Index b = joints.body_of_member[ends.member_b];
    const Index flags_a = a == kNoIndex ? 0 : world.bodies.traits[a].flags;
    const Index flags_b = b == kNoIndex ? 0 : world.bodies.traits[b].flags;
    const auto is_driven = [](Index flags) { return (flags & kActive) == kMovingBody; };
    const bool busy =
        ended || joints.specs.readable(joint, 1)->never_rests != 0 || is_driven(flags_a) || is_driven(flags_b);
    if ((flags_a & flags_b & kDynamicBody) != 0 && !ended) forest.join(a, b);
    if (busy && (flags_a & kDynamicBody) != 0) forest.calm.atomic_max(a, kBusy);
    if (busy && (flags_b & kDynamicBody) != 0) forest.calm.atomic_max(b, kBusy);
  }
};

}  // namespace scree::kernels
