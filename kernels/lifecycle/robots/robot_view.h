#pragma once

#include "kernels/lifecycle/robots/tables.h"
#include "kernels/systems/joints/joint_pose.h"
#include "kernels/systems/joints/members.h"

// What the kernels that read and write robots share.
namespace scree::kernels {

// How a body stands and moves. By default it is the world.
struct BodyMotion {
  FinePoint centre{Vec3(0)};
  Quat orientation{1, 0, 0, 0};
  Vec3 velocity{0};
  Vec3 spin{0};

  [[nodiscard]] SCREE_INLINE Vec3 velocity_at(Vec3 arm) const { return velocity + cross(spin, arm); }
};

struct RobotView {
  WorldView world;
  Joints joints;
  RobotArrays<ConstSpan> tables;

  [[nodiscard]] SCREE_INLINE Index slot_of(const RobotInstance& robot, Index body) const {
    return body == kNoIndex ? body : world.find_body(robot.first_id + body);
  }

  [[nodiscard]] SCREE_INLINE bool is_whole(const RobotInstance& robot) const {
    for (Index body = 0; body < robot.bodies; ++body) {
      if (slot_of(robot, body) == kNoIndex) return false;
    }
    return true;
  }

  [[nodiscard]] SCREE_INLINE BodyMotion motion_of(Index body) const {
    if (body == kNoIndex) return {};
    const Twist twist = world.bodies.velocity[body];
    return {centre_of(world.bodies, body), world.bodies.orientation[body].quat(), twist.linear.xyz(),
            twist.angular.xyz()};
  }

  [[nodiscard]] SCREE_INLINE BodyMotion parent_of(Index joint) const {
    return motion_of(joints.body_of_member[joints.ends[joint].member_b]);
  }
};

// Goes along a row.
template <class T>
struct Cursor {
  Span<T> numbers;
  std::size_t next;

  SCREE_INLINE float take() { return numbers[next++]; }
  SCREE_INLINE Vec3 take_vector() {
    next += 3;
    return {numbers[next - 3], numbers[next - 2], numbers[next - 1]};
  }
  SCREE_INLINE Quat take_turn() {
    const Vec3 v = take_vector();
    return {take(), v.x, v.y, v.z};
  }

  SCREE_INLINE void put(float number) { numbers.set(next++, number); }
  SCREE_INLINE void put(Vec3 v) {
    put(v.x);
    put(v.y);
    put(v.z);
  }
  SCREE_INLINE void put(Quat q) {
    put(Vec3(q.x, q.y, q.z));
    put(q.w);
  }
};

SCREE_INLINE Quat normalised(Quat q) { return q * (1 / sqrt(dot(q, q))); }

}  // namespace scree::kernels
