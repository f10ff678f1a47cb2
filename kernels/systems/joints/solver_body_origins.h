#pragma once

#include "kernels/solve/coupling/links.h"
#include "kernels/systems/joints/members.h"
#include "kernels/systems/joints/scattered_bodies.h"

// A solver body's origin is what stays the same of its body through a step. It is gathered once, into tiles.
namespace scree::kernels {

// Among a solver body's flags: its body has contacts in this step. This is no BodyFlag's bit.
inline constexpr Index kTouched = 1U << 31U;

struct OriginFields {
  static constexpr Index kFlags = 0;
  static constexpr Index kOrientation = 1;
  static constexpr Index kInverseMass = 5;
  static constexpr Index kInverseInertia = 8;
  // A Rotor, where some lane has an uneven body. Its turn is that of the substep.
  static constexpr Index kFrame = 14;
  static constexpr Index kRootMoments = 18;
  static constexpr Index kTurn = 21;
  static constexpr Index kCount = 25;
};

template <class T>
SCREE_INLINE MaskOf<T> is_uneven(T flags) {
  return both(Lanes<T>::has(flags, kDynamicBody), Lanes<T>::has(flags, kUneven));
}

// Over solver bodies.
template <Index kTile>
struct NoteOrigins {
  Bodies bodies;
  SolverView<kTile> solver;
  Span<const Index> body_of_solver_body;
  Span<float> origins;
  LinkContacts of_links;

  template <class T>
  SCREE_INLINE void run(Index i) const {
    const Index* own = body_of_solver_body.readable(i, Lanes<T>::kWidth);
    const TiledRow<T, kTile> origin(origins, 0, OriginFields::kCount, i);
    const T flags = Lanes<T>::collect([&](Index lane) { return bit_cast<float>(flags_of(own[lane])); });
    origin.set(OriginFields::kFlags, flags);
    WideTwist<T> turned = Lanes<T>::gather([&](Index lane) {
      const Float4 of_world{0, 0, 0, 1};
      const Float4 orientation = unless_gone(bodies, own[lane]) != kNoIndex ? bodies.orientation[own[lane]] : of_world;
      return Lanes<T>::join(&orientation, &orientation);
    });
    origin.set(OriginFields::kOrientation, WideQuat<T>{turned.linear, turned.first_spare});

    static_assert(BodyFields::kInverseInertia == BodyFields::kInverseMass + 3 &&
                  BodyFields::kRootMoments == BodyFields::kFrame + 4);
    copy<T, 9>(own, Lanes<T>::has(flags, kDynamicBody), BodyFields::kInverseMass, origin, OriginFields::kInverseMass);
    if (any_lane<T>(is_uneven(flags)))
      copy<T, 7>(own, is_uneven(flags), BodyFields::kFrame, origin, OriginFields::kFrame);
  }

 private:
  [[nodiscard]] SCREE_INLINE Index flags_of(Index body) const {
    if (body == kNoIndex) return 0;
    const bool is_touched =
        solver.slots.contacts[body] != 0 || (of_links.heads.size() > 0 && is_partner(of_links, body));
    return bodies.traits.readable(body, 1)->flags | (is_touched ? kTouched : 0U);
  }

  // The other lanes get zeros.
  template <class T, Index kFields>
  SCREE_INLINE void copy(const Index* own, MaskOf<T> lanes, Index from, const TiledRow<T, kTile>& origin,
                         Index to) const {
    if (!any_lane<T>(lanes)) {
      for (Index k = 0; k < kFields; ++k) origin.set(to + k, T(0.0F));
      return;
    }
    ScatteredBodies<T, kTile> fields(solver, own, lanes);
    for (Index k = 0; k < kFields; ++k) origin.set(to + k, select(lanes, fields.get(from + k), T(0.0F)));
  }
};

}  // namespace scree::kernels
