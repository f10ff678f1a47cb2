#pragma once

#include "kernels/systems/contacts/clearing.h"

// From the solver's rows to the cache.
namespace scree::kernels {

template <Index kTile>
struct CommitContacts {
  WorldView world;
  Collisions found;
  SolverView<kTile> solver;
  ContactGraph graph;

  template <class T, Index kBin>
  SCREE_INLINE void solve(Index row) const {
    constexpr RowFields kAt{kBin};
    const Rows<kTile>& rows = solver.rows;
    if (rows.is_padding(row, kBin)) return;
    const T zero(0.0F);
    const Index real = min(rows.counters[kBinEndRow + kBin] - row, Lanes<T>::kWidth);
    const TiledRow<T, kTile> fields = rows.template fields<T>(row, kBin);
    const Patch<T> patch = Patch<T>::load(fields, kBin);
    const Index* pairs = graph.pair.readable(row, Lanes<T>::kWidth);
    const Index records = records_in_bin(kBin, solver.has_effects());
    const Index first_record =
        rows.counters[kBinFirstPoint + kBin] + (row - rows.counters[kBinFirstRow + kBin]) * records;
    const auto put_record = [&](Index j, const WideTwist<T>& values) {
      scatter_part(0, real, values,
                   [&](Index lane) { return world.cache.points.writable(first_record + lane * records + j, 1); });
    };

    Wide3<T> last{zero, zero, zero};
    Wide3<T> whole{zero, fields.get(kAt.summed_sliding()), fields.get(kAt.summed_sliding() + 1)};
    for (Index j = 0; j < kAt.points(); ++j) {
      const Offset<T> at = load_offset(fields, kAt, j);
      const Wide3<T> impulse = flushed(fields.get3(kAt.solved(j)), kTiny);
      const T load = flushed(fields.get(kAt.summed_load(j)), kTiny);
      last = last + impulse;
      whole.x = whole.x + load;
      if constexpr (kBin != kSphereBin) {
        put_record(j, {patch.arm_a + patch.basis.first * at.u + patch.basis.second * at.v,
                       fields.get(kAt.separation(j)), impulse, load});
      }
    }
    if (solver.has_effects()) {
      const StepParams* params = world.params.readable(0, 1);
      const TiledRow<T, kTile> effects = solver.template effects<T>(row).fields;
      const Wide3<T> moment = effects.get3(EffectFields::kMoment);
      put_record(kBin,
                 {flushed(patch.basis.to_world({moment.z, moment.x, moment.y}), kTiny), zero, widen<T>(Vec3(0)), zero});
      whole.x = whole.x + effects.get(EffectFields::kPull) * T(params->substep_rate * params->dt);
    }

    const bool drifts = kBin != kSphereBin && found.drift.size() > 0;
    const T drift = drifts ? Lanes<T>::collect([&](Index lane) { return found.drift[pairs[lane]]; }) : zero;
    const auto put_part = [&](Index part, const WideTwist<T>& values) {
      scatter_part(part, real, values,
                   [&](Index lane) { return world.cache.contacts.writable(graph.contact_of_pair[pairs[lane]], 1); });
    };
    const auto words = [](auto word_of) {
      return Lanes<T>::collect([&](Index lane) { return bit_cast<float>(word_of(lane)); });
    };
    const Sides* sides = graph.sides.readable(row, Lanes<T>::kWidth);
    const Wide3<T> key{
        words([&](Index lane) { return sides[lane].a; }), words([&](Index lane) { return sides[lane].b; }),
        found.pieces.size() > 0 ? words([&](Index lane) { return found.key(world, pairs[lane]).parts; }) : zero};
    const T twist = kBin > 1 ? flushed(fields.get(kAt.summed_sliding() + 2), kTiny) : zero;
    put_part(0, {key, words([&](Index lane) { return PointRange::of(first_record + lane * records, kBin).bits; }),
                 patch.basis.normal, initial_penetration_left(solver, row, kAt, patch)});
    put_part(1, {flushed(patch.basis.to_world(last), kTiny), drift, flushed(patch.basis.to_world(whole), kTiny),
                 kBin == kSphereBin ? fields.get(kAt.separation(0)) : twist});
  }
};

}  // namespace scree::kernels
