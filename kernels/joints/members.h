#pragma once

#include "kernels/sleep/waking.h"
#include "kernels/solver/solver_view.h"

// Contacts see a body as it stood at the start of the step. Joints see it as it stands in each substep, with its true
// spin and inertia, through copies that are made before their passes and handed back after them.
namespace scree::kernels {

// How a member answers an impulse.
struct Mobility {
  Vec3 inverse_mass{0};  // along each axis
  Symmetric3<float> inverse_inertia{};

  [[nodiscard]] SCREE_INLINE Vec3 spin_from(Vec3 moment) const { return narrow(inverse_inertia * widen(moment)); }
};

struct alignas(16) Member {
  Vec3 origin{0};   // its centre at the start of the step
  Index flags = 0;  // of its traits
  Float4 orientation{0, 0, 0, 1};
  Vec3 shift{0};  // since then, kept apart so that far from the world's origin it is not rounded away
  Mobility mobility;
};

struct Members {
  Span<const Index> body;
  Span<Member> now;
  Span<Twist> velocity;
  Span<Twist> velocity_before;
};

// As it stands between steps. The world is a still body at the origin.
SCREE_INLINE Member resting_member(const WorldView& world, Index member, Index body) {
  if (body == kNoIndex) return {Vec3(0), member == 0 ? 0U : kGone, {0, 0, 0, 1}, Vec3(0), {}};
  return {
      world.bodies.position[body].xyz(), world.bodies.traits[body].flags, world.bodies.orientation[body], Vec3(0), {}};
}

// As a step begins.
struct ApplyMarks {
  WorldView world;
  Joints joints;

  SCREE_HD void operator()(Index member) const {
    const Index mark = joints.marks[member];
    if (mark == kUnmarked) return;
    joints.marks.set(member, kUnmarked);
    const Index body = joints.body_of_member[member];
    if (body == kNoIndex) return;
    const Bodies& bodies = world.bodies;
    const BodyTraits traits = bodies.traits[body];
    if (!traits.has(kDynamicBody | kAsleep)) return;
    if (traits.has(kAsleep)) disturb(world, body);
    if (bodies.rest.size() > 0) bodies.rest.set(body, {bodies.position[body].xyz(), 0, bodies.orientation[body]});
    // It then looks for all its pairs anew, and an overlap that a joint hid is cleared with no kick.
    if (mark == kRenewMember) bodies.traits.set(body, traits.changed(kFreshBody, 0));
  }
};

template <Index kTile>
struct GatherMembers {
  WorldView world;
  SolverView<kTile> solver;
  Members members;
  bool with_poses;
  bool after_contacts;  // then their last impulses still lie in the slots

  SCREE_HD void operator()(Index i) const {
    const Index body = members.body[i];
    Twist velocity{};
    if (body != kNoIndex && world.bodies.traits[body].has(kMovingBody)) {
      const Rotor<float> rotor = solver.template rotor<float>(body);
      velocity = after_contacts ? with_contacts(body) : solver.motion[body];
      if (wobbles(rotor)) velocity.angular = pack(narrow(rotor.true_spin(widen(velocity.angular.xyz()))));
      if (with_poses) members.now.set(i, moved(i, body, rotor));
    } else if (with_poses) {
      members.now.set(i, resting_member(world, i, body));
    }
    members.velocity.set(i, velocity);
    members.velocity_before.set(i, velocity);
  }

  static SCREE_INLINE bool wobbles(const Rotor<float>& rotor) { return largest(rotor.root_moments) > 1; }

 private:
  [[nodiscard]] SCREE_INLINE Twist with_contacts(Index body) const {
    const TiledRow<float, kTile> fields = solver.template body<float>(body);
    const WideTwist<float> impulse = widen(solver.slots.peek(body));
    return {pack(narrow(fields.get3(BodyFields::kFreeLinear) + impulse.linear * fields.get3(BodyFields::kInverseMass))),
            pack(narrow(fields.get3(BodyFields::kFreeAngular) +
                        fields.get6(BodyFields::kInverseInertia) * impulse.angular))};
  }

  [[nodiscard]] SCREE_INLINE Member moved(Index i, Index body, const Rotor<float>& rotor) const {
    const TiledRow<float, kTile> fields = solver.template body<float>(body);
    const WideQuat<float> turn = rotor.turn_in_world();
    Member member = resting_member(world, i, body);
    const WideQuat<float> orientation = turn * widen(member.orientation.quat());
    member.orientation = pack(narrow(orientation.v), orientation.w);
    member.shift = solver.drift[body].linear.xyz();
    member.mobility = {narrow(fields.get3(BodyFields::kInverseMass)), fields.get6(BodyFields::kInverseInertia)};
    if (!wobbles(rotor)) return member;
    const Mat3 back = glm::mat3_cast(Quat(turn.w, -turn.v.x, -turn.v.y, -turn.v.z));
    const Vec3 x = member.mobility.spin_from(back[0]);
    const Vec3 y = member.mobility.spin_from(back[1]);
    const Vec3 z = member.mobility.spin_from(back[2]);
    member.mobility.inverse_inertia = {{dot(back[0], x), dot(back[1], y), dot(back[2], z)},
                                       {dot(back[1], z), dot(back[2], x), dot(back[0], y)}};
    return member;
  }
};

// To the contacts, what joints did is part of a body's free motion.
template <Index kTile>
struct ScatterMembers {
  SolverView<kTile> solver;
  Members members;

  SCREE_HD void operator()(Index i) const {
    if ((members.now.readable(i, 1)->flags & kDynamicBody) == 0) return;
    const Index body = members.body[i];
    const Twist after = members.velocity[i];
    const Twist before = members.velocity_before[i];
    const Rotor<float> rotor = solver.template rotor<float>(body);
    const Wide3<float> linear = widen(after.linear.xyz() - before.linear.xyz());
    Wide3<float> angular = widen(after.angular.xyz() - before.angular.xyz());
    if (GatherMembers<kTile>::wobbles(rotor)) angular = rotor.solver_spin(angular);
    const TiledRow<float, kTile> fields = solver.template body<float>(body);
    fields.set(BodyFields::kFreeLinear, fields.get3(BodyFields::kFreeLinear) + linear);
    fields.set(BodyFields::kFreeAngular, fields.get3(BodyFields::kFreeAngular) + angular);
    const Twist motion = solver.motion[body];
    solver.motion.set(body, {pack(motion.linear.xyz() + narrow(linear)), pack(motion.angular.xyz() + narrow(angular))});
  }
};

}  // namespace scree::kernels
