#pragma once

#include "kernels/systems/soft/work.h"

// Morley's element, which converges to a plate on any mesh. Hinges alone would depend on how it is cut into triangles.
// Each edge has a turn of its own, which relaxes until the moments on its two sides agree.
namespace scree::kernels::soft {

// Over triangles.
struct MeasureFolds {
  const SoftWork& work;

  template <class T>
  SCREE_INLINE void run(Index row) const {
    const SoftRow<T> fields(work.model.hinges, 0, HingeFields::kCount, row);
    const SoftRow<T> state(work.bends, 0, BendFields::kCount, row);
    const auto place = [&](Index field) {
      return gather_twists<T>(work.places, links_of<T>(work.model.triangle_links, row, TriangleLinks::kCount, field));
    };
    const WideTwist<T> corners[3] = {place(TriangleLinks::kCorner), place(TriangleLinks::kCorner + 1),
                                     place(TriangleLinks::kCorner + 2)};
    const Wide3<T> normal = cross(between(corners[0], corners[1]), between(corners[0], corners[2]));
    const float since = work.plan().pace.since_bend;
    T turns[3];
    SCREE_UNROLL
    for (Index k = 0; k < 3; ++k) {
      const T fold = fold_angle(normal, between(corners[k], corners[(k + 1) % 3]),
                                between(corners[k], place(TriangleLinks::kWing + k)));
      const T angle = (fold - fields.get(HingeFields::kRestAngle + k)) * abs(fields.get(HingeFields::kSense + k));
      const T change = clamp(angle - state.get(BendFields::kAngle + k), T(-0.5F), T(0.5F));
      state.set(BendFields::kAngle + k, angle);
      state.set(BendFields::kMoment + k,
                change * fields.get(HingeFields::kDashpot + k) * T(since > 0 ? 1 / since : 0.0F));
      turns[k] = T(0.5F) * angle + state.get(BendFields::kTurn + k);
    }
    store_quads(work.moments, row, fields.get6(HingeFields::kStiffness) * Wide3<T>{turns[0], turns[1], turns[2]},
                T(0.0F));
  }
};

// Over triangles.
struct BalanceMoments {
  const SoftWork& work;

  template <class T>
  SCREE_INLINE void run(Index row) const {
    const SoftRow<T> fields(work.model.hinges, 0, HingeFields::kCount, row);
    const SoftRow<T> state(work.bends, 0, BendFields::kCount, row);
    const Wide3<T> own = load_quads<T>(work.moments, row).v;
    SCREE_UNROLL
    for (int k = 0; k < 3; ++k) {
      const Index* twins = links_of<T>(work.model.triangle_links, row, TriangleLinks::kCount, TriangleLinks::kTwin + k);
      const T sense = fields.get(HingeFields::kSense + k);
      const T other =
          Lanes<T>::collect([&](Index lane) {
            return reinterpret_cast<const float*>(work.moments.readable(twins[lane] / 4, 1))[twins[lane] % 4];
          }) *
          sense;
      const T turn = state.get(BendFields::kTurn + k) + (other - own[k]) * fields.get(HingeFields::kGain + k);
      state.set(BendFields::kTurn + k, flushed(turn, 1e-15F));
      const T moment = T(0.5F) * (own[k] + other) * abs(sense) + state.get(BendFields::kMoment + k);
      state.set(BendFields::kMoment + k, moment * fields.get(HingeFields::kPerLength + k));
    }
  }
};

}  // namespace scree::kernels::soft
