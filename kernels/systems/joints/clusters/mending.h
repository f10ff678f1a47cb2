#pragma once

#include "kernels/systems/joints/clusters/fit.h"

// Bodies are set back, and moved out of overlap, each by itself. A cluster goes back as far as any of its pieces was
// to, and is moved by the sum of their position corrections.
namespace scree::kernels {

template <Index kTile>
struct ClusterMending : ClusterFit {
  SolverView<kTile> solver;

  [[nodiscard]] SCREE_INLINE bool is_corrected() const { return world.counters[kAnyInitialPenetration] != 0; }
  [[nodiscard]] SCREE_INLINE bool is_needed() const { return is_corrected() || world.counters[kCrushBodies] != 0; }
};

// Over the sorted keys. A sum's weight is the largest time-of-impact clamp here, and its `held` the pieces that have a
// position correction.
template <Index kTile>
struct SumDisturbances : ClusterMending<kTile> {
  SCREE_HD void operator()(Index position) const {
    if (!this->is_needed() || !this->begins_chunk(position)) return;
    ClusterSum& sum = *this->sums.writable(position, 1);
    sum.mass = {};
    sum.momentum = {};
    sum.weight = sum.held = 0;
    this->each_in_chunk(position, [&](Index solver_body) {
      if (this->is_loose(solver_body)) return;
      const Piece& piece = this->clusters.piece(solver_body);
      const Index body = this->body_of_solver_body[solver_body];
      const Spatial<double> whole = doubled(piece.before);
      const Spatial<double> lost = whole - doubled(this->solver.drift[body]);
      sum.weight = max(sqrt(dot(lost, lost) / max(dot(whole, whole), double{kTiny})), sum.weight);
      if (!this->is_corrected()) return;
      const Resistance<double> mass = whole_mass(this->world, body);
      const Spatial<double> correction = doubled(this->solver.correction[body]);
      add_resistance(sum.mass, mass, doubled(piece.place));
      sum.momentum = sum.momentum + (mass * correction * double{piece.heft}).from(doubled(piece.place));
      sum.held += dot(correction, correction) > 0 ? 1 : 0;
    });
  }
};

// Over the sorted keys. It leaves the position correction in place of the momentum.
template <Index kTile>
struct SolveDisturbances : ClusterMending<kTile> {
  SCREE_HD void operator()(Index position) const {
    if (!this->is_needed() || this->piece_at(position).first != position) return;
    ClusterSum& sum = *this->sums.writable(position, 1);
    this->each_later_chunk(position, [&](const ClusterSum& part) {
      add_scaled(sum.mass, part.mass, 1.0);
      sum.momentum = sum.momentum + part.momentum;
      sum.weight = max(part.weight, sum.weight);
      sum.held += part.held;
    });
    if (sum.held == 0) return;
    factorize_block(sum.mass);
    sum.momentum = solved(sum.mass, sum.momentum);
  }
};

// Over solver bodies.
template <Index kTile>
struct MendPieces : ClusterMending<kTile> {
  SCREE_HD void operator()(Index solver_body) const {
    const Piece& piece = this->clusters.piece(solver_body);
    if (!this->is_needed() || piece.first == kNoIndex || this->is_loose(solver_body)) return;
    const ClusterSum& sum = *this->sums.readable(piece.first, 1);
    const Index body = this->body_of_solver_body[solver_body];
    const bool is_anchored = this->clusters.noted(piece.root, Note::kAnchored) != 0;
    if (sum.weight > 0) {
      const float kept = is_anchored ? 1 : max(1 - rounded(sum.weight), 0.0F);
      const WideQuat<float> turn = WideQuat<float>{piece.turn.v * kept, 1 - kept + kept * piece.turn.w}.normalized();
      const Wide3<float> shift =
          (piece.before.linear - piece.turn.displacement(piece.place)) * kept + turn.displacement(piece.place);
      this->solver.drift.set(body, {pack(narrow(shift)), pack(narrow(piece.before.angular * kept))});
      set_turn(this->solver, body, turn);
    }
    if (sum.held == 0) return;
    // A lock leaves it no way in which all of its pieces can surely move.
    const bool is_free = !is_anchored && this->clusters.noted(piece.root, Note::kLocked) == 0;
    const Wide3<double> place = doubled(piece.place + piece.turn.displacement(piece.place));
    this->solver.correction.set(body, is_free ? twist_of(sum.momentum.at(place)) : Twist{});
  }
};

}  // namespace scree::kernels
