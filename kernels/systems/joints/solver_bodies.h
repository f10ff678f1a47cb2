#pragma once

#include "kernels/core/math/lanes.h"
#include "kernels/core/math/spatial.h"
#include "kernels/core/state/joints.h"

// Contacts see a body as it stood at the start of the step. Joints see it as it stands in each substep, with its true
// spin and inertia, through a solver body.
//
// Large local records in this folder are not const, because g++ 12 would then keep them in memory.
namespace scree::kernels {

// How a body answers an impulse.
template <class T>
struct Mobility {
  Wide3<T> inverse_mass;  // along each axis
  Symmetric3<T> inverse_inertia;
};

// A lane's worth of solver bodies that lie anywhere, as whole Twists. solver_body_of(lane) names each.
template <class T, class SolverBodyOf>
class SolverBodies {
 public:
  // The inverse masses are in the spare numbers of the first two.
  enum Part : Index {
    kVelocity,
    kInertia,
    kStance,
    kVelocityBefore,
    kCoasting,
    kRigid,
    kWholeInertia,
    kWholeArm,
    kParts
  };

  SCREE_INLINE SolverBodies(Span<Twist> pool, SolverBodyOf solver_body_of)
      : pool_(pool), solver_body_of_(solver_body_of) {}

  [[nodiscard]] SCREE_INLINE Spatial<T> velocity() const {
    WideTwist<T> part = get(kVelocity);
    return {part.linear, part.angular};
  }
  [[nodiscard]] SCREE_INLINE Mobility<T> mobility() const {
    WideTwist<T> first = get(kVelocity);
    WideTwist<T> second = get(kInertia);
    return {{first.first_spare, first.second_spare, second.first_spare}, {second.linear, second.angular}};
  }
  [[nodiscard]] SCREE_INLINE Stance<T> stance() const {
    WideTwist<T> part = get(kStance);
    return {part.linear, {part.angular, part.second_spare}};
  }
  [[nodiscard]] SCREE_INLINE Spatial<T> velocity_before() const {
    WideTwist<T> part = get(kVelocityBefore);
    return {part.linear, part.angular};
  }
  [[nodiscard]] SCREE_INLINE Spatial<T> coasting() const {
    WideTwist<T> part = get(kCoasting);
    return {part.linear, part.angular};
  }

  // A cluster's piece shows its other joints the whole cluster. Only for such a piece are the next three defined.
  [[nodiscard]] SCREE_INLINE MaskOf<T> is_piece() const { return get(kInertia).second_spare > T(0.0F); }
  [[nodiscard]] SCREE_INLINE Spatial<T> rigid_velocity() const {
    WideTwist<T> part = get(kRigid);
    return {part.linear, part.angular};
  }
  [[nodiscard]] SCREE_INLINE Mobility<T> whole_mobility() const {
    WideTwist<T> part = get(kWholeInertia);
    return {{part.first_spare, part.first_spare, part.first_spare}, {part.linear, part.angular}};
  }
  [[nodiscard]] SCREE_INLINE Wide3<T> arm_in_whole() const { return get(kWholeArm).linear; }

  SCREE_INLINE void show_whole(T inverse_mass, const Symmetric3<T>& inverse_inertia, const Wide3<T>& arm) const {
    WideTwist<T> own = get(kInertia);
    own.second_spare = T(1.0F);
    set(kInertia, own, kAllLanes);
    set(kWholeInertia, {inverse_inertia.diagonal, inverse_mass, inverse_inertia.off, T(0.0F)}, kAllLanes);
    set(kWholeArm, {arm, T(0.0F), arm, T(0.0F)}, kAllLanes);
  }
  SCREE_INLINE void set_rigid_velocity(const Spatial<T>& velocity) const {
    set(kRigid, {velocity.linear, T(0.0F), velocity.angular, T(0.0F)}, kAllLanes);
  }

  SCREE_INLINE void start(const Spatial<T>& velocity, const Spatial<T>& coasting, const Mobility<T>& mobility,
                          const Stance<T>& stance) const {
    const Symmetric3<T>& inertia = mobility.inverse_inertia;
    set(kCoasting, {coasting.linear, T(0.0F), coasting.angular, T(0.0F)}, kAllLanes);
    set_both_velocities(velocity_part(velocity, mobility), kAllLanes);
    set(kInertia, {inertia.diagonal, mobility.inverse_mass.z, inertia.off, T(0.0F)}, kAllLanes);
    set(kStance, {stance.shift, T(0.0F), stance.orientation.v, stance.orientation.w}, kAllLanes);
  }

  SCREE_INLINE void restart(const Spatial<T>& velocity, MaskOf<T> lanes) const {
    set_both_velocities(velocity_part(velocity, mobility()), Lanes<T>::bits(lanes));
  }

  // Batches of one colour share the bodies that they do not move, which have no mobility.
  SCREE_INLINE void set_velocity(const Spatial<T>& velocity, const Mobility<T>& own, MaskOf<T> lanes) const {
    const MaskOf<T> moves = max(largest(own.inverse_mass), largest(own.inverse_inertia.diagonal)) > T(0.0F);
    set(kVelocity, velocity_part(velocity, own), Lanes<T>::bits(both(lanes, moves)));
  }

 private:
  static constexpr Index kAllLanes = kNoIndex;

  static SCREE_INLINE WideTwist<T> velocity_part(const Spatial<T>& velocity, const Mobility<T>& mobility) {
    return {velocity.linear, mobility.inverse_mass.x, velocity.angular, mobility.inverse_mass.y};
  }

  [[nodiscard]] SCREE_INLINE Twist* at(Index lane, Index part) const {
    return pool_.writable(std::size_t{solver_body_of_(lane)} * kParts + part, 1);
  }

  [[nodiscard]] SCREE_INLINE WideTwist<T> get(Index part) const {
    return gather_part<T>(
        0, [&](Index lane) { return pool_.readable(std::size_t{solver_body_of_(lane)} * kParts + part, 1); });
  }

  SCREE_INLINE void set(Index part, const WideTwist<T>& values, Index lanes) const {
    Lanes<T>::scatter(values, [&](Index lane, const RecordOf<T>& record) {
      if (((lanes >> lane) & 1U) != 0) Lanes<T>::store_part(at(lane, part), 0, record);
    });
  }

  SCREE_INLINE void set_both_velocities(const WideTwist<T>& values, Index lanes) const {
    set(kVelocity, values, lanes);
    set(kVelocityBefore, values, lanes);
  }

  Span<Twist> pool_;
  SolverBodyOf solver_body_of_;
};

struct NeighbouringSolverBodies {
  Index first;

  SCREE_INLINE Index operator()(Index lane) const { return first + lane; }
};

template <Index LaneBodies::*kSide>
struct BodiesOfLanes {
  const LaneBodies* joint_lanes;

  SCREE_INLINE Index operator()(Index lane) const { return joint_lanes[lane].*kSide; }
};

}  // namespace scree::kernels
