#pragma once

#include "kernels/solve/solver_view.h"
#include "kernels/systems/joints/solver_bodies.h"

namespace scree::kernels {

// The solver's records of a lane's worth of bodies, which lie anywhere. Lanes that are not wanted may have none, and
// read another's.
template <class T, Index kTile>
class ScatteredBodies {
 public:
  // Some lane must be wanted.
  SCREE_INLINE ScatteredBodies(const SolverView<kTile>& solver, const Index* bodies, MaskOf<T> wanted)
      : solver_(solver) {
    const Index bits = Lanes<T>::bits(wanted);
    const Index stand_in = bodies[Lanes<T>::lowest(bits)];
    SCREE_UNROLL
    for (Index lane = 0; lane < kWidth; ++lane) bodies_[lane] = ((bits >> lane) & 1U) != 0 ? bodies[lane] : stand_in;
  }

  [[nodiscard]] SCREE_INLINE T get(Index field) const {
    return Lanes<T>::collect([&](Index lane) { return solver_.template body<float>(bodies_[lane]).get(field); });
  }
  [[nodiscard]] SCREE_INLINE Wide3<T> get3(Index field) const { return {get(field), get(field + 1), get(field + 2)}; }
  [[nodiscard]] SCREE_INLINE WideQuat<T> get4(Index field) const { return {get3(field), get(field + 3)}; }

  [[nodiscard]] SCREE_INLINE Spatial<T> gather(Span<const Twist> by_body) const {
    WideTwist<T> twist = Lanes<T>::gather([&](Index lane) { return load_record<T>(by_body, bodies_[lane]); });
    return {twist.linear, twist.angular};
  }

  // Of the last pass over contacts. They stay in the slots.
  [[nodiscard]] SCREE_INLINE Spatial<T> impulses() const {
    WideTwist<T> sum = Lanes<T>::gather([&](Index lane) { return solver_.slots.template peek<T>(bodies_[lane]); });
    return {sum.linear, sum.angular};
  }

 private:
  static constexpr Index kWidth = Lanes<T>::kWidth;

  const SolverView<kTile>& solver_;
  Index bodies_[kWidth];
};

}  // namespace scree::kernels
