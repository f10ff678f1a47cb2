#pragma once

#include "kernels/systems/joints/joint_pose.h"
#include "kernels/systems/joints/members.h"

namespace scree::kernels {

// Reads joints' coordinates off the bodies' state. joint_of(lane) names each.
struct JointGauge {
  const WorldView& world;
  const Joints& joints;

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
      const T rate = dot(free.direction, has_linear_coordinate(kinds.kind()) ? velocity.linear : velocity.angular);
      reading = {select(kinds.lanes(), free.value, reading.position), select(kinds.lanes(), rate, reading.velocity)};
    }
    return reading;
  }

 private:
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
};

// Over joints, for a caller who may have moved bodies since the last step. It leaves the records alone, so that asking
// changes no later step.
struct ReadJoints {
  WorldView world;
  Joints joints;

  SCREE_HD void operator()(Index joint) const {
    const JointRecord& record = *joints.records.readable(joint, 1);
    const bool holds =
        record.condition == kHolding && !JoinedBodies(world, joints, joints.ends[joint]).either_has(kGone);
    joints.readings.set(joint, holds ? JointGauge{world, joints}.measure<float>([&](Index /*lane*/) { return joint; })
                                     : Reading<float>{record.position, record.velocity});
  }
};

}  // namespace scree::kernels
