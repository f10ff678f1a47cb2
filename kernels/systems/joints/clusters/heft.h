#pragma once

#include "kernels/systems/joints/clusters/fit.h"
#include "kernels/systems/joints/clusters/glue.h"

// A cluster lends its mass to the pieces that have contacts, so that it bears and is borne as one body. It does not in
// a step in which a blow may break a piece out, for the whole would then have stopped what struck it.
namespace scree::kernels {

enum Touch : Index { kUntouched, kTouchesGround, kTouchesDynamic };

// Over rows.
template <Index kTile>
struct NoteBlows {
  WorldView world;
  SolverView<kTile> solver;
  Clusters clusters;

  SCREE_HD void operator()(Index row) const {
    const Sides sides = solver.rows.sides[row];
    if (!is_piece(sides.a) && !is_piece(sides.b)) return;
    const RowFields at{solver.rows.bin_of(row)};
    const TiledRow<float, kTile> fields = solver.rows.template fields<float>(row, at.bin);
    const Wide3<float> lift = solver.relative(world.bodies.velocity, row, Patch<float>::load(fields, at.bin)).lift;
    float approach = 0;
    for (Index j = 0; j < at.points(); ++j) {
      const float speed = -load_offset(fields, at, j).normal_part(lift);
      if (speed * world.params.readable(0, 1)->dt > fields.get(at.separation(j))) approach = max(speed, approach);
    }
    note(sides.a, sides.b, approach);
    note(sides.b, sides.a, approach);
  }

 private:
  [[nodiscard]] SCREE_INLINE bool is_piece(Index body) const { return world.exclusions.cluster[body] != kNoIndex; }

  SCREE_INLINE void note(Index body, Index other, float approach) const {
    constexpr float kHeaviest = 30;  // times the piece
    if (!is_piece(body)) return;
    const Index solver_body = clusters.solver_body_of_body[body];
    const bool is_dynamic = world.bodies.traits[other].has(kDynamicBody);
    clusters.raise(solver_body, Note::kTouch, Index{is_dynamic ? kTouchesDynamic : kTouchesGround});
    const float own = world.bodies.inverse_mass[body].w;
    const float ratio = is_dynamic && !is_piece(other) ? own / world.bodies.inverse_mass[other].w : kHuge;
    const float grip = max(clusters.number(solver_body, Note::kGrip), kTiny);
    // The share of its grip that would stop its own mass in a substep.
    const float blow = approach * world.params.readable(0, 1)->substep_rate / own / grip;
    if (blow * ratio > 1) clusters.raise(solver_body, Note::kBlow, blow);
    // Fragments fit so well that they jam, and stiff contacts would then shatter them.
    if (is_piece(other) &&
        clusters.number(solver_body, Note::kBestForce) + clusters.number(solver_body, Note::kBestTorque) > 0)
      clusters.raise(solver_body, Note::kBlow, 1.0F);
    // With no mass lent, the contact is a spring to what is heavier, with this force at its peak.
    if (blow * min(ratio, sqrt(min(ratio, kHeaviest))) > 1)
      clusters.raise(world.exclusions.cluster[body], Note::kStruck);
  }
};

// Over the sorted keys.
struct SumMasses : ClusterFit {
  SCREE_HD void operator()(Index position) const {
    if (!begins_chunk(position)) return;
    ClusterSum& sum = *sums.writable(position, 1);
    sum.mass = sum.touched[0] = sum.touched[1] = {};
    sum.pivot = {};
    each_in_chunk(position, [&](Index solver_body) {
      const Resistance<double> mass = whole_mass(world, body_of_solver_body[solver_body]);
      const Wide3<double> place = doubled(clusters.piece(solver_body).place);
      const Index touch = clusters.noted(solver_body, Note::kTouch);
      add_resistance(sum.mass, mass, place);
      sum.pivot = sum.pivot + place * mass.linear.diagonal.x;
      if (touch != kUntouched) add_resistance(sum.touched[touch - 1], mass, place);
    });
  }
};

// Over the sorted keys. The pieces with each Touch get the same share of their cluster's mass.
struct ShareMasses : ClusterFit {
  SCREE_HD void operator()(Index position) const {
    constexpr double kMostHeft = 1e4;
    const Piece& first = piece_at(position);
    if (first.first != position) return;
    ClusterSum& sum = *sums.writable(position, 1);
    each_later_chunk(position, [&](const ClusterSum& part) {
      add_scaled(sum.mass, part.mass, 1.0);
      sum.pivot = sum.pivot + part.pivot;
      for (int k = 0; k < 2; ++k) add_scaled(sum.touched[k], part.touched[k], 1.0);
    });
    sum.hefts[0] = sum.hefts[1] = 1;
    sum.weight = sum.mass.at[0][0];
    sum.pivot = sum.pivot * (1 / sum.weight);
    const Symmetric3<double> about_root{{sum.mass.at[3][3], sum.mass.at[4][4], sum.mass.at[5][5]},
                                        {sum.mass.at[5][4], sum.mass.at[5][3], sum.mass.at[4][3]}};
    sum.inverse_inertia = inverse_of(about_root + across(sum.pivot) * -sum.weight);
    if (clusters.noted(first.root, Note::kStruck) != 0) return;
    // The ground cannot move one that is anchored, and would only strain it.
    if (clusters.noted(first.root, Note::kAnchored) != 0) {
      sum.hefts[1] = kMostHeft;
      return;
    }
    factorize_block(sum.mass);
    const double share = min(sum.touched[0].at[0][0], sum.touched[1].at[0][0]) > 0 ? 0.5 : 1;
    for (int k = 0; k < 2; ++k) {
      if (sum.touched[k].at[0][0] > 0)
        sum.hefts[k] = clamp(share / greatest_share(sum.mass, sum.touched[k]), 1.0, kMostHeft);
    }
  }

 private:
  // At most a quarter over the largest eigenvalue of whole⁻¹·part: the eighth root of its eighth power's trace.
  static SCREE_INLINE double greatest_share(const Block<double>& whole, const Block<double>& part) {
    double trace = 0;
    for (int i = 0; i < 6; ++i) {
      Spatial<double> v = unit<double>(i);
      for (int power = 0; power < 8; ++power) v = solved(whole, symmetric_product(part, v));
      trace += dot(unit<double>(i), v);
    }
    return sqrt(sqrt(sqrt(max(trace, 1e-100))));
  }
};

// Over solver bodies. None is lent so much that a contact would break it out.
struct LendMasses : ClusterFit {
  Span<Twist> masses;

  SCREE_HD void operator()(Index solver_body) const {
    const Index touch = clusters.noted(solver_body, Note::kTouch);
    if (touch == kUntouched && clusters.noted(solver_body, Note::kHung) == 0) return;
    Piece& piece = *clusters.pieces.writable(solver_body, 1);
    const ClusterSum& sum = *sums.readable(piece.first, 1);
    piece.inverse_mass = rounded(1 / sum.weight);
    piece.inverse_inertia = {rounded(sum.inverse_inertia.diagonal), rounded(sum.inverse_inertia.off)};
    piece.arm = rounded(doubled(piece.place) - sum.pivot);
    if (touch == kUntouched) return;
    if (2 * clusters.number(solver_body, Note::kBlow) * world.bodies.inverse_mass[body_of_solver_body[solver_body]].w >
        piece.inverse_mass)
      clusters.raise(piece.root, Note::kFrail);
    const float most = 1 / clamp(clusters.number(solver_body, Note::kBlow), kTiny, 1.0F);
    piece.heft = min(rounded(sum.hefts[touch - 1]), most);
    const Index body = body_of_solver_body[solver_body];
    clusters.heft_of_body.set(body, piece.heft);
    const Twist own = masses[body];
    const float scale = 1 / piece.heft;
    masses.set(body, {pack(own.linear.xyz() * scale, own.linear.w * scale), pack(own.angular.xyz() * scale)});
  }
};

// Over joint lanes. The sweeps' loads overshoot, those of soft joints most, and without a blow the true ones follow as
// the step ends.
template <Index kTile>
struct SpareJoints : Glue<kTile> {
  SCREE_HD void operator()(Index i) const {
    constexpr float kOvershoot = 2;
    if (!this->is_calm(i)) return;
    const JointLane<TiledRow<float, kTile>> joint_lane = this->joint_lanes.template at<float>(i);
    const auto spare = [](const TiledRow<float, kTile>& fields, Index threshold, Index share) {
      fields.set(threshold, min(fields.get(threshold) / fields.get(share), kHuge) * kOvershoot);
    };
    spare(joint_lane.core, CoreFields::kBreakForce, CoreFields::kGlued);
    spare(joint_lane.frames, FrameFields::kBreakTorque, FrameFields::kGlued);
  }
};

}  // namespace scree::kernels
