#pragma once

#include "kernels/solver/contact_passes.h"

// Restitution, once after the substeps. Inside them, warm starts would repeat it and multiply the energy.
namespace scree::kernels {

// The first launch only counts each body's impacts; the second splits its mass over those and solves them.
template <Index kTile, bool kCountOnly>
struct SolveImpacts {
  WorldView world;
  SolverView<kTile> solver;

  template <class T>
  SCREE_INLINE void run(Index row) const {
    const T zero(0.0F);
    const WideTwist<T> none{widen<T>(Vec3(0)), zero, widen<T>(Vec3(0)), zero};
    if (any_lane<T>(solver.rows.template fields<T>(row, solver.rows.bin_of(row)).get(RowFields::kRestitution) > zero)) {
      for (Index lane = 0; lane < Lanes<T>::kWidth; ++lane) bounce(row + lane);
    } else {
      solver.slots.template put<T>(solver.rows.sides, row, none, none);
    }
  }

 private:
  static constexpr float kNoBounce = -kHuge;

  SCREE_APART void bounce(Index row) const {
    const RowFields at{solver.rows.bin_of(row)};
    const TiledRow<float, kTile> fields = solver.rows.template fields<float>(row, at.bin);
    if (!(fields.get(RowFields::kRestitution) > 0))
      return solver.slots.template put<float>(solver.rows.sides, row, {}, {});
    const Patch<float> patch = Patch<float>::load(fields, at.bin);
    float targets[kMaxPoints];
    const bool bounces = find_targets(row, at, fields, patch, targets);
    Local<float> total{};
    if constexpr (!kCountOnly) {
      if (bounces) total = solve(row, at, fields, patch, targets);
    }
    solver.put_impulse(row, patch, total, 0.0F, bounces ? 1.0F : 0.0F);
  }

  // The speed at which each point should leave. It follows from the speed of impact, not from that at the start of the
  // step, or every bounce would lose the fall across the gap. Semi-implicit Euler conserves the energy of a velocity
  // that lies half a substep of gravity ahead.
  SCREE_INLINE bool find_targets(Index row, RowFields at, const TiledRow<float, kTile>& fields,
                                 const Patch<float>& patch, float* targets) const {
    const StepParams params = world.params[0];
    const Sides sides = solver.rows.sides[row];
    const Wide3<float> velocity = solver.relative(world.bodies.velocity, row, patch).lift;
    const Wide3<float> drift = solver.relative(solver.drift, row, patch).lift;
    const auto falls = [&](Index body) { return world.bodies.traits[body].has(kDynamicBody) ? 1.0F : 0.0F; };
    const float acceleration = dot(widen(params.gravity), patch.basis.normal) * (falls(sides.b) - falls(sides.a));
    const float ahead = 0.5F * acceleration * params.substep;
    bool any = false;
    for (Index j = 0; j < at.points(); ++j) {
      const Offset<float> offset = load_offset(fields, at, j);
      const float start = offset.normal_part(velocity) + ahead;
      const float impact = sqrt(max(start * start + 2 * acceleration * offset.normal_part(drift), 0.0F));
      const bool bounces =
          offset.normal_part(velocity) < 0 && impact > params.bounce_threshold && fields.get(at.summed_load(j)) > 0;
      targets[j] = bounces ? fields.get(RowFields::kRestitution) * impact - ahead : kNoBounce;
      any = any || bounces;
    }
    return any;
  }

  SCREE_INLINE Local<float> solve(Index row, RowFields at, const TiledRow<float, kTile>& fields,
                                  const Patch<float>& patch, const float* targets) const {
    const Sides sides = solver.rows.sides[row];
    const auto share = [&](Index body) { return solver.share_of_mass(world, body, solver.motion[body].angular.w); };
    const Response<float> response = patch.response(share(sides.a), share(sides.b));
    const float friction = fields.get(RowFields::kFriction);
    Local<float> velocity = solver.relative(solver.motion, row, patch);
    if (solver.has_effects()) velocity = solver.template effects<float>(row).with_belt(velocity);
    NormalPoint<float> normals[kMaxPoints] = {idle_point(), idle_point(), idle_point(), idle_point()};
    float masses[kMaxPoints] = {};
    Wide3<float> impulses[kMaxPoints] = {};
    for (Index j = 0; j < at.points(); ++j) {
      const Offset<float> offset = load_offset(fields, at, j);
      normals[j] = {offset, offset.normal_response(response), -targets[j], 0};
      masses[j] = offset.tangent_mass(response);
    }
    Local<float> total{};
    for (Index sweep = 0; sweep < kLocalSweeps; ++sweep) {
      const Wide3<float> lifting = relax_normals<kMaxPoints>(normals, response.lift, 0.0F, velocity.lift);
      velocity.slide = velocity.slide + response.slide_from(lifting);
      for (Index j = 0; j < kMaxPoints; ++j) impulses[j].x = normals[j].impulse;
      const Wide3<float> sliding =
          relax_friction<kMaxPoints>(normals, masses, impulses, response.slide, friction, velocity.slide);
      velocity.lift = velocity.lift + response.lift_from(sliding);
      total = {total.lift + lifting, total.slide + sliding};
    }
    for (Index j = 0; j < at.points(); ++j) fields.add(at.summed_load(j), normals[j].impulse);
    add_to_summed_sliding(fields, at, total.slide);
    return total;
  }
};

}  // namespace scree::kernels
