#pragma once

#include "kernels/systems/joints/joint_form.h"
#include "kernels/systems/joints/members.h"

// A joint lane holds a joint's spec and record through a step, in tiles. Until the step is accepted, only this copy
// changes. The fields are in three tables, so that a kind of joint fetches none that it has no use for.
namespace scree::kernels {

struct CoreFields {
  static constexpr Index kKind = 0;  // as a number, or one of the next two
  static constexpr float kIdle = -1;
  static constexpr float kJustBroken = -2;
  static constexpr Index kAnchorA = 1;
  static constexpr Index kAnchorB = 4;
  static constexpr Index kOffset = 7;  // of a's centre from b's, at the start of the step
  static constexpr Index kPush = 10;
  static constexpr Index kForce = 13;
  static constexpr Index kBreakForce = 16;
  static constexpr Index kGlued = 17;    // its share_of_stiffness() if a cluster holds it closed, else 0
  static constexpr Index kCracked = 18;  // 1 if it has broken, and acts as a stop for the rest of the step; else 0
  static constexpr Index kCount = 19;
};

// For the kinds with has_frames().
struct FrameFields {
  static constexpr Index kFrameA = 0;
  static constexpr Index kFrameB = 4;
  static constexpr Index kLength = 8;
  static constexpr Index kTwist = 9;
  static constexpr Index kTorque = 12;
  static constexpr Index kBreakTorque = 15;
  static constexpr Index kGlued = 16;  // as in the core, but against turning
  static constexpr Index kCount = 17;
};

// For the kinds with has_free_rows().
struct FreeFields {
  enum : Index {
    kLower,
    kUpper,
    kFeed,
    kStiffness,
    kTarget,
    kDamping,
    kMostEffort,
    kHoldsVelocity,
    kDrive,
    kLimit,
    kEffort,
    kPosition,
    kTurns,
    kKeepsPace,
    kLead,
    kCount
  };
};

template <class Row>
struct JointLane {
  Row core;
  Row frames;
  Row free;
};

template <Index kTile>
struct JointLanePools {
  Span<float> core;
  Span<float> frames;
  Span<float> free;

  template <class T>
  [[nodiscard]] SCREE_INLINE JointLane<TiledRow<T, kTile>> at(Index joint_lane) const {
    return {{core, 0, CoreFields::kCount, joint_lane},
            {frames, 0, FrameFields::kCount, joint_lane},
            {free, 0, FreeFields::kCount, joint_lane}};
  }

  template <class T>
  [[nodiscard]] SCREE_INLINE JointLane<MaskedRow<T, kTile>> at(Index joint_lane, MaskOf<T> lanes) const {
    const JointLane<TiledRow<T, kTile>> all = at<T>(joint_lane);
    return {{all.core, lanes}, {all.frames, lanes}, {all.free, lanes}};
  }
};

// Over joint lanes.
template <Index kTile>
struct BeginJoints {
  WorldView world;
  Joints joints;
  JointLanePools<kTile> joint_lanes;

  SCREE_HD void operator()(Index i) const {
    const JointLane<TiledRow<float, kTile>> joint_lane = joint_lanes.template at<float>(i);
    joint_lane.core.set(CoreFields::kKind, CoreFields::kIdle);
    const Index joint = joints.joint_of_lane[i];
    if (joint == kNoIndex) return;
    if (!acts(world, joints, joint)) return;
    const JoinedBodies bodies(world, joints, joints.ends[joint]);
    const JointRecord& record = *joints.records.readable(joint, 1);
    const JointSpec& spec = *joints.specs.readable(joint, 1);
    joint_lane.core.set(CoreFields::kKind, as_number(spec.kind));
    joint_lane.core.set(CoreFields::kAnchorA, widen(spec.anchor_a));
    joint_lane.core.set(CoreFields::kAnchorB, widen(spec.anchor_b));
    joint_lane.core.set(CoreFields::kOffset, widen(centre(bodies.a) - centre(bodies.b)));
    joint_lane.core.set(CoreFields::kPush, widen(record.push));
    joint_lane.core.set(CoreFields::kForce, widen(Vec3(0)));
    joint_lane.core.set(CoreFields::kBreakForce, spec.break_force);
    joint_lane.core.set(CoreFields::kGlued, 0.0F);
    joint_lane.core.set(CoreFields::kCracked, 0.0F);
    if (has_frames(spec.kind)) set_frames(joint_lane.frames, spec, record);
    if (has_free_rows(spec.kind)) set_free(joint_lane.free, spec, record);
  }

 private:
  [[nodiscard]] SCREE_INLINE FinePoint centre(Index body) const {
    return body != kNoIndex ? centre_of(world.bodies, body) : FinePoint{Vec3(0)};
  }

  static SCREE_INLINE void set_frames(const TiledRow<float, kTile>& fields, const JointSpec& spec,
                                      const JointRecord& record) {
    fields.set(FrameFields::kFrameA, widen(spec.frame_a.quat()));
    fields.set(FrameFields::kFrameB, widen(spec.frame_b.quat()));
    fields.set(FrameFields::kLength, spec.length);
    fields.set(FrameFields::kTwist, widen(record.twist));
    fields.set(FrameFields::kTorque, widen(Vec3(0)));
    fields.set(FrameFields::kBreakTorque, spec.break_torque);
    fields.set(FrameFields::kGlued, 0.0F);
  }

  static SCREE_INLINE void set_free(const TiledRow<float, kTile>& fields, const JointSpec& spec,
                                    const JointRecord& record) {
    fields.set(FreeFields::kLower, spec.lower);
    fields.set(FreeFields::kUpper, spec.upper);
    fields.set(FreeFields::kFeed, spec.feed);
    fields.set(FreeFields::kStiffness, spec.stiffness);
    fields.set(FreeFields::kTarget, spec.target);
    fields.set(FreeFields::kDamping, spec.damping);
    fields.set(FreeFields::kMostEffort, spec.most_effort);
    fields.set(FreeFields::kHoldsVelocity, spec.holds_velocity != 0 ? 1.0F : 0.0F);
    fields.set(FreeFields::kDrive, record.drive);
    fields.set(FreeFields::kLimit, record.limit);
    fields.set(FreeFields::kEffort, 0.0F);
    fields.set(FreeFields::kPosition, record.position);
    fields.set(FreeFields::kTurns, record.turns);
    fields.set(FreeFields::kKeepsPace, record.keeps_pace != 0 ? 1.0F : 0.0F);
    fields.set(FreeFields::kLead, record.lead);
  }
};

// What the substeps have made of the record of a joint that acted.
template <Index kTile>
SCREE_INLINE void read_joint_lane(const JointLane<TiledRow<float, kTile>>& joint_lane, JointKind kind,
                                  JointRecord& record) {
  if (joint_lane.core.get(CoreFields::kKind) == CoreFields::kJustBroken ||
      joint_lane.core.get(CoreFields::kCracked) > 0)
    record.condition = kBroken;
  record.push = narrow(joint_lane.core.get3(CoreFields::kPush));
  record.force = narrow(joint_lane.core.get3(CoreFields::kForce));
  record.twist = has_frames(kind) ? narrow(joint_lane.frames.get3(FrameFields::kTwist)) : Vec3(0);
  record.torque = has_frames(kind) ? narrow(joint_lane.frames.get3(FrameFields::kTorque)) : Vec3(0);
  record.effort = 0;
  record.keeps_pace = 0;
  if (!has_free_rows(kind)) return;
  record.drive = joint_lane.free.get(FreeFields::kDrive);
  record.limit = joint_lane.free.get(FreeFields::kLimit);
  record.effort = joint_lane.free.get(FreeFields::kEffort);
  record.position = joint_lane.free.get(FreeFields::kPosition);
  record.turns = joint_lane.free.get(FreeFields::kTurns);
  record.keeps_pace = joint_lane.free.get(FreeFields::kKeepsPace) > 0 ? 1 : 0;
  record.lead = joint_lane.free.get(FreeFields::kLead);
}

template <Index kTile>
struct LaneRecords {
  JointLanePools<kTile> joint_lanes;

  [[nodiscard]] SCREE_INLINE bool acted(Index joint_lane) const {
    return joint_lanes.template at<float>(joint_lane).core.get(CoreFields::kKind) != CoreFields::kIdle;
  }
  SCREE_INLINE void read(Index joint_lane, JointKind kind, JointRecord& record) const {
    read_joint_lane(joint_lanes.template at<float>(joint_lane), kind, record);
  }
};

}  // namespace scree::kernels
