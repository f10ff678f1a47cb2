#pragma once

#include "kernels/core/state/tuning.h"
#include "kernels/solve/relax.h"

// A pass applies the impulses that it solved, carried on by a share of their change. A CPU's row holds both. A GPU's
// holds the last two solutions, from which the applied ones follow, so a pass writes only one set. The two fields take
// turns: a substep's first pass writes `applied`, and its second `solved`.
namespace scree::kernels {

template <class T, Index kTile, Index kBin, bool kFirstPass>
class Momentum {
 public:
  // Before the step's opening pass, the applied impulses are the solved ones.
  SCREE_INLINE Momentum(const TiledRow<T, kTile>& fields, bool opening) : fields_(fields), opening_(opening) {}

  // At a point, in the last pass.
  [[nodiscard]] SCREE_INLINE T applied_normal(Index j) const {
    if constexpr (!kSavesBytes<kTile>) return fields_.get(RowFields{kBin}.applied(j));
    const T solved = fields_.get(latest(j));
    return opening_ ? solved : max(ahead(solved, fields_.get(next(j))), T(0.0F));
  }
  SCREE_INLINE void load_applied(Wide3<T>* impulses) const {
    SCREE_UNROLL
    for (Index j = 0; j < kPoints; ++j)
      impulses[j] = fields_.get3(kSavesBytes<kTile> ? latest(j) : RowFields{kBin}.applied(j));
    if (kSavesBytes<kTile> && !opening_) carry_on(impulses, [&](Index j) { return fields_.get3(next(j)); });
  }
  [[nodiscard]] SCREE_INLINE T applied_load() const {
    T load = applied_normal(0);
    SCREE_UNROLL
    for (Index j = 1; j < kPoints; ++j) load = load + applied_normal(j);
    return load;
  }

  // Records this pass's solved impulses, and replaces them with those to apply.
  SCREE_INLINE void advance(Wide3<T>* impulses) const {
    carry_on(impulses, [&](Index j) {
      const Wide3<T> before = fields_.get3(latest(j));
      fields_.set(next(j), impulses[j]);
      return before;
    });
    if constexpr (!kSavesBytes<kTile>) {
      SCREE_UNROLL
      for (Index j = 0; j < kPoints; ++j) fields_.set(RowFields{kBin}.applied(j), impulses[j]);
    }
  }

 private:
  static constexpr Index kPoints = RowFields{kBin}.points();

  // Where the last pass's solution is, and where this one's goes.
  static SCREE_INLINE Index latest(Index j) {
    return kSavesBytes<kTile> && !kFirstPass ? RowFields{kBin}.applied(j) : RowFields{kBin}.solved(j);
  }
  static SCREE_INLINE Index next(Index j) {
    return kSavesBytes<kTile> && kFirstPass ? RowFields{kBin}.applied(j) : RowFields{kBin}.solved(j);
  }

  template <class Value>
  static SCREE_INLINE Value ahead(const Value& solved, const Value& before) {
    return solved + (solved - before) * T(kMomentum);
  }

  // before(j) gives a point's solution of one pass earlier.
  template <class Before>
  SCREE_INLINE void carry_on(Wide3<T>* impulses, Before before) const {
    SCREE_UNROLL
    for (Index j = 0; j < kPoints; ++j) {
      const Wide3<T> carried = ahead(impulses[j], before(j));
      impulses[j] = {max(carried.x, T(0.0F)), carried.y, carried.z};
    }
    keep_within_cones<kPoints>(impulses, fields_.get(RowFields::kFriction));
  }

  const TiledRow<T, kTile>& fields_;  // a copy costs a CPU 6% more instructions
  bool opening_;
};

// These two are for one point, between substeps. `opening` is before the first.
template <Index kTile>
SCREE_INLINE Wide3<float> applied_impulse(const TiledRow<float, kTile>& fields, RowFields at, Index j, bool opening) {
  if constexpr (!kSavesBytes<kTile>) return fields.get3(at.applied(j));
  const Wide3<float> solved = fields.get3(at.solved(j));
  if (opening) return solved;
  const Wide3<float> carried = solved + (solved - fields.get3(at.applied(j))) * kMomentum;
  return within_cone<float>({max(carried.x, 0.0F), carried.y, carried.z}, fields.get(RowFields::kFriction));
}

// It then has no momentum.
template <Index kTile>
SCREE_INLINE void restart_impulse(const TiledRow<float, kTile>& fields, RowFields at, Index j, Wide3<float> impulse,
                                  bool opening) {
  impulse = {max(impulse.x, 0.0F), impulse.y + 0.0F, impulse.z + 0.0F};
  fields.set(at.solved(j), impulse);
  fields.set(at.applied(j),
             kSavesBytes<kTile> || opening ? impulse : within_cone(impulse, fields.get(RowFields::kFriction)));
}

}  // namespace scree::kernels
