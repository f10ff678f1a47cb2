#pragma once

#include "kernels/core/state/whole_mass.h"
#include "kernels/systems/joints/clusters/cluster_solver.h"
#include "kernels/systems/joints/solver_bodies.h"

// After each sweep over the joints, a cluster's pieces get the one rigid motion that has their momentum. What they had
// besides is their strain, which only the next sweep sees. So the sweeps find the joints' loads, and move nothing.
namespace scree::kernels {

inline constexpr Index kPiecesInAChunk = 64;

// Of a chunk, about its cluster's first piece as the step began. The first chunk's then holds the cluster's motion.
struct ClusterSum {
  Block<double> mass;
  Block<double>
      touched[2];  // that of the pieces with each Touch; in the substeps, what the contacts that press are shown
  double hefts[2];
  Spatial<double> momentum;
  Spatial<double> gained;  // the momentum, in this substep
  Wide3<double> pivot;     // the point that goes straight, times the weight
  double weight;
  Symmetric3<double> inverse_inertia;  // about its centre of mass, until the substeps begin
  double held;                         // the pieces that are anchored or locked
};

SCREE_INLINE Symmetric3<double> inverse_of(const Symmetric3<double>& m) {
  const Wide3<double> x = cross(m.column(1), m.column(2));
  const Wide3<double> y = cross(m.column(2), m.column(0));
  const Wide3<double> z = cross(m.column(0), m.column(1));
  return Symmetric3<double>{{x.x, y.y, z.z}, {y.z, z.x, x.y}} * (1 / dot(x, m.column(0)));
}

struct ClusterFit {
  WorldView world;
  Span<const Index> body_of_solver_body;
  Span<Twist> solver_bodies;
  Clusters clusters;
  Span<ClusterSum> sums;  // by position in the sorted keys

  [[nodiscard]] SCREE_INLINE SolverBodies<float, NeighbouringSolverBodies> solver_body(Index i) const {
    return {solver_bodies, {i}};
  }
  [[nodiscard]] SCREE_INLINE const Piece& piece_at(Index position) const {
    return clusters.piece(clusters.solver_body_at(position));
  }
  [[nodiscard]] SCREE_INLINE bool is_loose(Index solver_body) const {
    return clusters.noted(solver_body, Note::kLoose) != 0;
  }

  // Chunks are counted from their cluster's first piece, so no other cluster changes a sum.
  [[nodiscard]] SCREE_INLINE bool begins_chunk(Index position) const {
    const Index first = piece_at(position).first;
    return first != kNoIndex && (position - first) % kPiecesInAChunk == 0;
  }
  template <class Visit>
  SCREE_INLINE void each_in_chunk(Index position, Visit visit) const {
    const Index end = min(position + kPiecesInAChunk, piece_at(position).end);
    for (Index at = position; at < end; ++at) visit(clusters.solver_body_at(at));
  }
  // Each is a copy, or a GPU would wait with each load for the store before it.
  template <class Visit>
  SCREE_INLINE void each_later_chunk(Index position, Visit visit) const {
    const Index end = piece_at(position).end;
    for (Index at = position + kPiecesInAChunk; at < end; at += kPiecesInAChunk) visit(sums[at]);
  }
};

// Over solver bodies, before a sweep.
struct AddStrains : ClusterFit {
  bool first;  // of the substep's passes

  SCREE_HD void operator()(Index i) const {
    const Piece& piece = clusters.piece(i);
    if (piece.first == kNoIndex) return;
    solver_body(i).set_velocity(solver_body(i).velocity() + piece.strain, solver_body(i).mobility(), true);
    if (!first || clusters.noted(i, Note::kHung) == 0) return;
    const WideQuat<float> back = piece.turn.inverse();
    const Wide3<float> x = piece.inverse_inertia * back.axis(0);
    const Wide3<float> y = piece.inverse_inertia * back.axis(1);
    const Wide3<float> z = piece.inverse_inertia * back.axis(2);
    const auto joints = static_cast<float>(clusters.noted(piece.root, Note::kHangers));
    solver_body(i).show_whole(piece.inverse_mass * joints,
                              Symmetric3<float>{{dot(back.axis(0), x), dot(back.axis(1), y), dot(back.axis(2), z)},
                                                {dot(back.axis(1), z), dot(back.axis(2), x), dot(back.axis(0), y)}} *
                                  joints,
                              piece.turn.rotate(piece.arm));
    solver_body(i).set_rigid_velocity(piece.before);
  }
};

// Over the sorted keys.
template <Index kTile>
struct SumPieces : ClusterFit {
  SolverView<kTile> solver;

  SCREE_HD void operator()(Index position) const {
    if (!begins_chunk(position)) return;
    ClusterSum sum{};
    each_in_chunk(position, [&](Index i) {
      if (!is_loose(i)) add(i, sum);
    });
    sums.set(position, sum);
  }

 private:
  static constexpr double kHeld = 1e11;  // times its own mass, in a way in which it cannot move

  [[nodiscard]] SCREE_INLINE bool is_pressed(Index body) const {
    return solver.slots.contacts[body] != 0 &&
           solver.motion[body].linear.xyz() != narrow(solver.template body<float>(body).get3(BodyFields::kFreeLinear));
  }

  SCREE_INLINE void add(Index i, ClusterSum& sum) const {
    const Index body = body_of_solver_body[i];
    const Float4 inverse = world.bodies.inverse_mass[body];
    const Wide3<double> start = doubled(clusters.piece(i).place);
    const Wide3<double> place = start + doubled(solver_body(i).stance().shift);
    Wide3<double> pivot = place;
    Spatial<double> velocity = doubled(solver_body(i).velocity());
    Mobility<float> mobility = solver_body(i).mobility();
    const Index anchor = clusters.anchors[i];
    if (anchor != kNoIndex) {
      mobility = {};
      velocity = {};
      if (const Index held_by = body_of_solver_body[anchor]; held_by != kNoIndex) {
        pivot = start + widen<double>(offset_between(world.bodies, body, held_by)) +
                doubled(solver_body(anchor).stance().shift);
        velocity = doubled(solver_body(anchor).velocity()).at(place - pivot);
      }
    }
    const Wide3<double> linear = doubled(mobility.inverse_mass) + widen<double>(Vec3(inverse.w)) * (1 / kHeld);
    const Symmetric3<double> angular{doubled(mobility.inverse_inertia.diagonal), doubled(mobility.inverse_inertia.off)};
    const Resistance<double> mass{{{1 / linear.x, 1 / linear.y, 1 / linear.z}, {}},
                                  inverse_of(angular + uniform(inverse.x / kHeld))};
    add_resistance(sum.mass, mass, place);
    sum.momentum = sum.momentum + (mass * velocity).from(place);
    sum.gained = sum.gained + (mass * (velocity - doubled(clusters.piece(i).before))).from(place);
    const double shown = clusters.piece(i).heft;
    if (is_pressed(body)) add_resistance(sum.touched[0], {mass.linear * shown, mass.angular * shown}, place);
    sum.pivot = sum.pivot + pivot * largest(mass.linear.diagonal);
    sum.weight += largest(mass.linear.diagonal);
    if (anchor != kNoIndex || world.bodies.traits[body].has(7 * kLockedAlong | 7 * kLockedAbout)) sum.held += 1;
  }
};

// Over the sorted keys. It leaves the velocity at the pivot in place of the momentum.
struct SolveClusters : ClusterFit {
  bool last;  // of the substep's passes

  SCREE_HD void operator()(Index position) const {
    if (piece_at(position).first != position) return;
    ClusterSum& sum = *sums.writable(position, 1);
    each_later_chunk(position, [&](const ClusterSum& part) {
      add_scaled(sum.mass, part.mass, 1.0);
      add_scaled(sum.touched[0], part.touched[0], 1.0);
      sum.momentum = sum.momentum + part.momentum;
      sum.gained = sum.gained + part.gained;
      sum.pivot = sum.pivot + part.pivot;
      sum.weight += part.weight;
      sum.held += part.held;
    });
    if (sum.weight == 0) return;
    sum.pivot = sum.pivot * (1 / sum.weight);
    const Spatial<double> ahead = last ? Spatial<double>{} : foreseen(sum);
    factorize_block(sum.mass);
    Spatial<double> velocity = solved(sum.mass, sum.momentum) + ahead;
    // The spin of half a substep later, which keeps the energy of one that tumbles.
    if (sum.held == 0) {
      const Wide3<double> torque = cross(sum.momentum.from(-sum.pivot).angular, velocity.angular);
      velocity = velocity + solved(sum.mass, {{}, torque * (0.5 * world.params.readable(0, 1)->substep)});
    }
    sum.momentum = velocity.at(sum.pivot);
  }

 private:
  // A contact that is shown too little mass lags, and a cluster would bounce on it as on a spring. To
  // damp that, contacts are shown the velocity that the cluster is heading for: in each way of moving, as many substeps
  // ahead as the spring is slow, and as the passes can follow.
  static SCREE_INLINE Spatial<double> foreseen(const ClusterSum& sum) {
    constexpr double kSubstepsAhead = 1.5;  // times the root of the cluster's mass over that of its touching pieces
    constexpr double kMostResponse = 0.4;   // that it may add to a contact's own
    if (sum.held != 0 || sum.touched[0].at[0][0] == 0) return {};
    Block<double> resistance{};
    add_scaled(resistance, sum.touched[0], 1 / kMostResponse);
    add_scaled(resistance, sum.mass, sqrt(sum.touched[0].at[0][0] / sum.mass.at[0][0]) / kSubstepsAhead);
    factorize_block(resistance);
    return solved(resistance, sum.gained);
  }
};

// Over solver bodies. For a substep's last pass they get the chords of their arcs.
struct MovePieces : ClusterFit {
  bool last;

  SCREE_HD void operator()(Index i) const {
    if (clusters.piece(i).first == kNoIndex) return;
    Piece& piece = *clusters.pieces.writable(i, 1);
    if (is_loose(i)) {
      piece.strain = {};
      return;
    }
    const StepParams* params = world.params.readable(0, 1);
    const ClusterSum& sum = *sums.readable(piece.first, 1);
    const Wide3<float> arm = rounded(doubled(piece.place) + doubled(solver_body(i).stance().shift) - sum.pivot);
    const Spatial<float> rigid{rounded(sum.momentum.linear), rounded(sum.momentum.angular)};
    Spatial<float> velocity = rigid.at(arm);
    WideQuat<float> turn{{}, 1};
    if (clusters.noted(i, Note::kHung) != 0) {
      const Wide3<float> inward = cross(rigid.angular, cross(rigid.angular, arm));
      solver_body(i).set_rigid_velocity({velocity.linear + inward * (0.5F * params->substep), velocity.angular});
    }
    if (last) {
      const float half = cayley_half_step(dot(rigid.angular, rigid.angular), params->substep);
      turn = WideQuat<float>{rigid.angular * half, 1}.normalized();
      velocity.linear = rigid.linear + turn.displacement(arm) * params->substep_rate;
      piece.turn = (turn * piece.turn).normalized();
    }
    if (last) piece.before = velocity;
    const Mobility<float> mobility = solver_body(i).mobility();
    velocity.linear = {mobility.inverse_mass.x > 0 ? velocity.linear.x : 0,
                       mobility.inverse_mass.y > 0 ? velocity.linear.y : 0,
                       mobility.inverse_mass.z > 0 ? velocity.linear.z : 0};
    // It turns with the cluster, so that it goes on having no momentum.
    const Spatial<float> strain = solver_body(i).velocity() - velocity;
    piece.strain = {turn.rotate(strain.linear), turn.rotate(strain.angular)};
    solver_body(i).set_velocity(velocity, mobility, true);
  }
};

// From one along the world's axes.
template <Index kTile>
SCREE_INLINE void set_turn(const SolverView<kTile>& solver, Index body, const WideQuat<float>& turn) {
  const Wide3<float> axis = solver.template rotor<float>(body).frame.inverse().rotate(turn.v);
  solver.template body<float>(body).set(BodyFields::kTurn, WideQuat<float>{axis, turn.w});
}

// Over solver bodies, after the substeps. Left to itself, each piece would have wobbled in its own way.
template <Index kTile>
struct TurnPieces : ClusterFit {
  SolverView<kTile> solver;

  SCREE_HD void operator()(Index i) const {
    if (clusters.piece(i).first == kNoIndex || is_loose(i)) return;
    Piece& piece = *clusters.pieces.writable(i, 1);
    const WideTwist<float> drift = widen(solver.drift[body_of_solver_body[i]]);
    piece.before = {drift.linear, drift.angular};
    set_turn(solver, body_of_solver_body[i], piece.turn);
  }
};

}  // namespace scree::kernels
