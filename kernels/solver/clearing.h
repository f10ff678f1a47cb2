#pragma once

#include "kernels/solver/contact_passes.h"
#include "kernels/solver/prepare.h"

// Overlap that bodies start with is a debt. The substeps do not see it, or they would throw the bodies apart. It is
// paid off here by moving them, which leaves no velocity.
namespace scree::kernels {

struct ClearNudges {
  Span<Twist> nudge;

  SCREE_HD void operator()(Index body) const { nudge.set(body, {}); }
};

// Every contact takes part, so that a body is not moved out of one neighbour and into the next.
template <Index kTile>
struct ClearOverlap {
  WorldView world;
  SolverView<kTile> solver;

  SCREE_HD void operator()(Index row) const {
    const Index points = solver.rows.points_of(row);
    if (solver.rows.rank_of(row, points) == kNoIndex) return;
    const TiledRow<float, kTile> fields = solver.rows.template fields<float>(row, points);
    const Patch<float> patch = Patch<float>::load(fields);
    const RowLinks links = solver.rows.links[row];
    const Wide3<float> drift = solver.relative(solver.drift, row, patch).lift;
    Wide3<float> nudge = solver.relative(solver.nudge, row, patch).lift;
    const float debt = fields.get(RowFields::kDebt);
    const float left = max(debt - kClearingSpeed * smaller_width(world, links.a, links.b) * world.params[0].dt, 0.0F);

    // How far each point should open: by its share of the payment, or no deeper than it is.
    float targets[kMaxPoints];
    bool short_of_target = false;
    for (Index j = 0; j < points; ++j) {
      const Offset<float> at = load_offset(fields, points, j);
      const float separation = fields.get(RowFields{points}.point(j) + RowFields::kSeparation);
      const float seen = forgiven(separation, debt);
      targets[j] = max(seen - separation - left, 0.0F) - max(seen + at.normal_part(drift), 0.0F);
      short_of_target = short_of_target || targets[j] > at.normal_part(nudge);
    }

    Local<float> total{};
    if (short_of_target) {
      const auto share = [&](Index body) {
        return unpack_mass(widen(solver.mass[body]), static_cast<float>(solver.slot_ranges[body].count));
      };
      const Response<float> response = patch.response(share(links.a), share(links.b));
      NormalPoint<float> normals[kMaxPoints] = {idle_point(), idle_point(), idle_point(), idle_point()};
      for (Index j = 0; j < points; ++j) {
        const Offset<float> at = load_offset(fields, points, j);
        normals[j] = {at, at.normal_response(response), -targets[j], 0};
      }
      for (Index sweep = 0; sweep < (points > 1 ? kLocalSweeps : 1); ++sweep) {
        total.lift = total.lift + relax_normals<kMaxPoints>(normals, response.lift, 0.0F, nudge);
      }
    }
    solver.put_impulse(row, patch, total, 0.0F, 0.0F);
  }
};

template <Index kTile>
SCREE_INLINE float debt_left(const SolverView<kTile>& solver, Index row, Index points, const Patch<float>& patch) {
  const TiledRow<float, kTile> fields = solver.rows.template fields<float>(row, points);
  const float debt = fields.get(RowFields::kDebt);
  if (debt == 0) return 0;
  const Wide3<float> nudge = solver.relative(solver.nudge, row, patch).lift;
  float left = 0;
  for (Index j = 0; j < points; ++j) {
    const float separation = fields.get(RowFields{points}.point(j) + RowFields::kSeparation);
    left = max(min(-separation, debt) - load_offset(fields, points, j).normal_part(nudge), left);
  }
  return left;
}

}  // namespace scree::kernels
