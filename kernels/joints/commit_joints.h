#pragma once

#include "kernels/joints/joint_pose.h"
#include "kernels/joints/seats.h"
#include "kernels/sleep/islands.h"

namespace scree::kernels {

// Over seats, after the bodies' commit and after the sinks.
template <Index kTile>
struct CommitJoints {
  WorldView world;
  Joints joints;
  SeatPools<kTile> seats;
  Span<Index> supports;  // by body: 0 if it is adrift

  template <class T>
  SCREE_INLINE void run(Index i) const {
    const Index* seated = joints.joint_of_seat.readable(i, Lanes<T>::kWidth);
    const Index acted = Lanes<T>::bits(!(seats.template at<T>(i).core.get(CoreFields::kKind) == T(CoreFields::kIdle)));
    Reading<T> reading{T(0.0F), T(0.0F)};
    if (acted != 0) {
      reading =
          measure<T>([&](Index lane) { return seated[((acted >> lane) & 1U) != 0 ? lane : Lanes<T>::lowest(acted)]; });
    }
    for (Index lane = 0; lane < Lanes<T>::kWidth; ++lane) {
      if (seated[lane] == kNoIndex) continue;
      commit(i + lane, seated[lane], ((acted >> lane) & 1U) != 0,
             {Lanes<T>::lane(reading.position, lane), Lanes<T>::lane(reading.velocity, lane)});
    }
  }

 private:
  // Of a coordinate.
  template <class T>
  struct Reading {
    T position;
    T velocity;
  };

  template <class T>
  struct Side {
    WideTwist<T> pose;
    WideTwist<T> velocity;
  };

  template <class T, class JointOf>
  [[nodiscard]] SCREE_INLINE Side<T> side(JointOf joint_of, Index JointEnds::*member) const {
    const Bodies& bodies = world.bodies;
    const auto body_of = [&](Index lane) {
      return joints.body_of_member[joints.ends.readable(joint_of(lane), 1)->*member];
    };
    return {Lanes<T>::gather([&](Index lane) {
              const Twist of_world{{0, 0, 0, 0}, {0, 0, 0, 1}};
              const Index body = body_of(lane);
              if (body == kNoIndex) return Lanes<T>::join(&of_world.linear, &of_world.angular);
              return Lanes<T>::join(bodies.position.readable(body, 1), bodies.orientation.readable(body, 1));
            }),
            Lanes<T>::gather([&](Index lane) {
              const Index body = body_of(lane);
              const bool moves = body != kNoIndex && bodies.traits[body].has(kMovingBody);
              return moves ? load_record<T>(bodies.velocity, body) : RecordOf<T>{};
            })};
  }

  template <class T, class JointOf>
  [[nodiscard]] SCREE_INLINE Reading<T> measure(JointOf joint_of) const {
    const auto spec_of = [&](Index lane) { return joints.specs.readable(joint_of(lane), 1); };
    WideTwist<T> anchors = Lanes<T>::gather([&](Index lane) {
      const Twist ends{pack(spec_of(lane)->anchor_a), pack(spec_of(lane)->anchor_b)};
      return Lanes<T>::join(&ends.linear, &ends.angular);
    });
    WideTwist<T> frames =
        Lanes<T>::gather([&](Index lane) { return Lanes<T>::join(&spec_of(lane)->frame_a, &spec_of(lane)->frame_b); });
    Side<T> a = side<T>(joint_of, &JointEnds::member_a);
    Side<T> b = side<T>(joint_of, &JointEnds::member_b);
    const Wide3<T> none = widen<T>(Vec3(0));
    JointPose<T> pose({anchors.linear, {frames.linear, frames.first_spare}},
                      {anchors.angular, {frames.angular, frames.second_spare}}, a.pose.linear - b.pose.linear,
                      {none, {a.pose.angular, a.pose.second_spare}}, {none, {b.pose.angular, b.pose.second_spare}});
    Spatial<T> velocity =
        pose.arms().relative({a.velocity.linear, a.velocity.angular}, {b.velocity.linear, b.velocity.angular});
    Reading<T> reading{T(0.0F), T(0.0F)};
    const T numbers = Lanes<T>::collect([&](Index lane) { return as_number(spec_of(lane)->kind); });
    for (KindsAmong<T> kinds(numbers); kinds.any(); kinds.next()) {
      const Coordinate<T> free = pose.free(kinds.kind());
      const T rate = kinds.kind() <= JointKind::kHinge ? dot(free.direction, velocity.angular)
                                                       : dot(free.direction, velocity.linear);
      reading = {select(kinds.lanes(), free.value, reading.position), select(kinds.lanes(), rate, reading.velocity)};
    }
    return reading;
  }

  SCREE_INLINE void commit(Index seat, Index joint, bool acted, Reading<float> reading) const {
    const JointEnds ends = joints.ends[joint];
    const JoinedBodies bodies(world, joints, ends);
    const bool orphaned = bodies.either_has(kGone);
    if (!acted && (!orphaned || joints.records.readable(joint, 1)->condition != kHolding)) return;

    JointRecord& record = *joints.records.writable(joint, 1);
    const JointKind kind = joints.specs.readable(joint, 1)->kind;
    if (acted) read_seat(seats.template at<float>(seat), kind, record);
    if (orphaned && record.condition == kHolding) record.condition = kOrphaned;
    if (!orphaned) {
      track_position(kind, reading.position, record.position, record.turns, record.lead);
      record.velocity = reading.velocity;
    }
    const bool holds = record.condition == kHolding;
    if (!holds) record.ended_at = steps_done(world.counters);
    settle(holds, ends.member_a, bodies.a, ends.tie_a);
    settle(holds, ends.member_b, bodies.b, ends.tie_b);
  }

  SCREE_INLINE void settle(bool holds, Index member, Index body, Index tie) const {
    if (!holds && tie != kNoIndex) world.ties.others.set(tie, Index{kNoIndex});
    if (body == kNoIndex) return;
    // Only sleep asks what is adrift.
    if (holds && world.bodies.rest.size() > 0) supports.atomic_max(body, 1);
    if (!holds) joints.marks.atomic_max(member, kRenewMember);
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
    const JoinedBodies bodies(world, joints, joints.ends[joint]);
    const bool busy = ended || joints.specs.readable(joint, 1)->never_rests != 0 || is_driven(bodies.flags_a) ||
                      is_driven(bodies.flags_b);
    if ((bodies.flags_a & bodies.flags_b & kDynamicBody) != 0 && !ended) forest.join(bodies.a, bodies.b);
    if (busy && (bodies.flags_a & kDynamicBody) != 0) forest.calm.atomic_max(bodies.a, kBusy);
    if (busy && (bodies.flags_b & kDynamicBody) != 0) forest.calm.atomic_max(bodies.b, kBusy);
  }
};

}  // namespace scree::kernels
