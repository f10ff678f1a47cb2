#pragma once

#include "kernels/systems/joints/joint_form.h"
#include "kernels/systems/joints/members.h"

// A seat holds a joint's spec and record through a step, in tiles. Until the step is accepted, only this copy changes.
// The fields are in three tables, so that a kind of joint fetches none that it has no use for.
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
struct Seat {
  Row core;
  Row frames;
  Row free;
};

template <Index kTile>
struct SeatPools {
  Span<float> core;
  Span<float> frames;
  Span<float> free;

  template <class T>
  [[nodiscard]] SCREE_INLINE Seat<TiledRow<T, kTile>> at(Index seat) const {
    return {{core, 0, CoreFields::kCount, seat},
            {frames, 0, FrameFields::kCount, seat},
            {free, 0, FreeFields::kCount, seat}};
  }

  template <class T>
  [[nodiscard]] SCREE_INLINE Seat<MaskedRow<T, kTile>> at(Index seat, MaskOf<T> lanes) const {
    const Seat<TiledRow<T, kTile>> all = at<T>(seat);
    return {{all.core, lanes}, {all.frames, lanes}, {all.free, lanes}};
  }
};

// Over seats.
template <Index kTile>
struct BeginJoints {
  WorldView world;
  Joints joints;
  SeatPools<kTile> seats;

  SCREE_HD void operator()(Index i) const {
    const Seat<TiledRow<float, kTile>> seat = seats.template at<float>(i);
    seat.core.set(CoreFields::kKind, CoreFields::kIdle);
    const Index joint = joints.joint_of_seat[i];
    if (joint == kNoIndex) return;
    if (!acts(world, joints, joint)) return;
    const JoinedBodies bodies(world, joints, joints.ends[joint]);
    const JointRecord& record = *joints.records.readable(joint, 1);
    const JointSpec& spec = *joints.specs.readable(joint, 1);
    seat.core.set(CoreFields::kKind, as_number(spec.kind));
    seat.core.set(CoreFields::kAnchorA, widen(spec.anchor_a));
    seat.core.set(CoreFields::kAnchorB, widen(spec.anchor_b));
    seat.core.set(CoreFields::kOffset, widen(centre(bodies.a) - centre(bodies.b)));
    seat.core.set(CoreFields::kPush, widen(record.push));
    seat.core.set(CoreFields::kForce, widen(Vec3(0)));
    seat.core.set(CoreFields::kBreakForce, spec.break_force);
    seat.core.set(CoreFields::kGlued, 0.0F);
    seat.core.set(CoreFields::kCracked, 0.0F);
    if (has_frames(spec.kind)) set_frames(seat.frames, spec, record);
    if (has_free_rows(spec.kind)) set_free(seat.free, spec, record);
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
SCREE_INLINE void read_seat(const Seat<TiledRow<float, kTile>>& seat, JointKind kind, JointRecord& record) {
  if (seat.core.get(CoreFields::kKind) == CoreFields::kJustBroken || seat.core.get(CoreFields::kCracked) > 0)
    record.condition = kBroken;
  record.push = narrow(seat.core.get3(CoreFields::kPush));
  record.force = narrow(seat.core.get3(CoreFields::kForce));
  record.twist = has_frames(kind) ? narrow(seat.frames.get3(FrameFields::kTwist)) : Vec3(0);
  record.torque = has_frames(kind) ? narrow(seat.frames.get3(FrameFields::kTorque)) : Vec3(0);
  record.effort = 0;
  record.keeps_pace = 0;
  if (!has_free_rows(kind)) return;
  record.drive = seat.free.get(FreeFields::kDrive);
  record.limit = seat.free.get(FreeFields::kLimit);
  record.effort = seat.free.get(FreeFields::kEffort);
  record.position = seat.free.get(FreeFields::kPosition);
  record.turns = seat.free.get(FreeFields::kTurns);
  record.keeps_pace = seat.free.get(FreeFields::kKeepsPace) > 0 ? 1 : 0;
  record.lead = seat.free.get(FreeFields::kLead);
}

template <Index kTile>
struct SeatedRecords {
  SeatPools<kTile> seats;

  [[nodiscard]] SCREE_INLINE bool acted(Index seat) const {
    return seats.template at<float>(seat).core.get(CoreFields::kKind) != CoreFields::kIdle;
  }
  SCREE_INLINE void read(Index seat, JointKind kind, JointRecord& record) const {
    read_seat(seats.template at<float>(seat), kind, record);
  }
};

}  // namespace scree::kernels
