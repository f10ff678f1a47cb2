#pragma once

#include "kernels/solver/contact_passes.h"

// Restitution, once after the substeps. Inside them, warm starts would repeat it and multiply the energy.
namespace scree::kernels {

// The first launch only counts each body's impacts; the second splits its mass over those and solves them.
template <Index kTile, bool kCountOnly>
struct SolveImpacts {
  WorldView world;
  SolverView<kTile> solver;

  SCREE_HD void operator()(Index row) const {
    const Index points = solver.rows.points_of(row);
    const TiledRow<float, kTile> fields = solver.rows.template fields<float>(row, points);
    const Patch<float> patch = Patch<float>::load(fields);
    float targets[kMaxPoints];
    const bool bounces = fields.get(RowFields::kRestitution) > 0 && find_targets(row, points, fields, patch, targets);
    Local<float> total{};
    if constexpr (!kCountOnly) {
      if (bounces) total = solve(row, points, fields, patch, targets);
    }
    solver.put_impulse(row, patch, total, 0.0F, bounces ? 1.0F : 0.0F);
  }

 private:
  static constexpr float kNoBounce = -kHuge;

  // The speed at which each point should leave. It follows from the speed of impact, not from that at the start of the
  // step, or every bounce would lose the fall across the gap. Semi-implicit Euler conserves the energy of a velocity
  // that lies half a substep of gravity ahead.
  SCREE_INLINE bool find_targets(Index row, Index points, const TiledRow<float, kTile>& fields,
                                 const Patch<float>& patch, float* targets) const {
    const StepParams params = world.params[0];
    const RowLinks links = solver.rows.links[row];
    const Wide3<float> velocity = solver.relative(world.bodies.velocity, row, patch).lift;
    const Wide3<float> drift = solver.relative(solver.drift, row, patch).lift;
    const float falls = (links.slot_b != kNoIndex ? 1.0F : 0.0F) - (links.slot_a != kNoIndex ? 1.0F : 0.0F);
    const float acceleration = dot(widen(params.gravity), patch.basis.normal) * falls;
    const float ahead = 0.5F * acceleration * params.substep;
    bool any = false;
    for (Index j = 0; j < points; ++j) {
      const Offset<float> at = load_offset(fields, points, j);
      const float start = at.normal_part(velocity) + ahead;
      const float impact = sqrt(max(start * start + 2 * acceleration * at.normal_part(drift), 0.0F));
      const bool bounces = at.normal_part(velocity) < 0 && impact > params.bounce_threshold &&
                           fields.get(RowFields{points}.point(j) + RowFields::kSummed) > 0;
      targets[j] = bounces ? fields.get(RowFields::kRestitution) * impact - ahead : kNoBounce;
      any = any || bounces;
    }
    return any;
  }

  SCREE_INLINE Local<float> solve(Index row, Index points, const TiledRow<float, kTile>& fields,
                                  const Patch<float>& patch, const float* targets) const {
    const RowLinks links = solver.rows.links[row];
    const auto share = [&](Index body) { return unpack_mass(widen(solver.mass[body]), solver.motion[body].angular.w); };
    const Response<float> response = patch.response(share(links.a), share(links.b));
    const float friction = fields.get(RowFields::kFriction);
    Local<float> velocity = solver.relative(solver.motion, row, patch);
    if (solver.has_effects()) velocity = solver.template effects<float>(row).with_belt(velocity);
    NormalPoint<float> normals[kMaxPoints] = {idle_point(), idle_point(), idle_point(), idle_point()};
    FrictionPoint<float> tangents[kMaxPoints] = {};
    for (Index j = 0; j < points; ++j) {
      const Offset<float> at = load_offset(fields, points, j);
      normals[j] = {at, at.normal_response(response), -targets[j], 0};
      tangents[j] = {at, at.tangent_mass(response), {}};
    }
    Local<float> total{};
    for (Index sweep = 0; sweep < kLocalSweeps; ++sweep) {
      const Wide3<float> lifting = relax_normals<kMaxPoints>(normals, response.lift, 0.0F, velocity.lift);
      velocity.slide = velocity.slide + response.slide_from(lifting);
      for (Index j = 0; j < kMaxPoints; ++j) tangents[j].impulse.x = normals[j].impulse;
      const Wide3<float> sliding = relax_friction<kMaxPoints>(tangents, response.slide, friction, velocity.slide);
      velocity.lift = velocity.lift + response.lift_from(sliding);
      total = {total.lift + lifting, total.slide + sliding};
    }
    for (Index j = 0; j < points; ++j) {
      const Index summed = RowFields{points}.point(j) + RowFields::kSummed;
      fields.set(summed, fields.get3(summed) + tangents[j].impulse);
    }
    return total;
  }
};

}  // namespace scree::kernels
