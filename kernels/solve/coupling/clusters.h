#pragma once

#include "kernels/core/math/spatial.h"
#include "kernels/core/state/island_forest.h"
#include "kernels/core/state/joints.h"

// What the solver of contacts sees of clusters, which systems/joints/clusters/ finds and moves.
namespace scree::kernels {

// By solver body.
struct alignas(16) Piece {
  Spatial<float> strain{};  // the velocity against its cluster's that its joints have still to take up
  Spatial<float> before{};  // its velocity as the substep began; after the last, its drift
  WideQuat<float> turn{};   // of its cluster, since the start of the step
  Wide3<float> place{};     // from its cluster's root, as the step began
  float heft = 1;           // the mass that its contacts are shown, over its own
  Index root = kNoIndex;    // the solver body that stands for its cluster
  Index first = kNoIndex;   // its cluster's first position in the sorted keys; kNoIndex if it is alone
  Index end = 0;
  // Of the cluster as the step began, if the piece has contacts or joints that are not glue.
  float inverse_mass = 0;
  Symmetric3<float> inverse_inertia{};
  Wide3<float> arm{};  // from the cluster's centre of mass
  Index spare[3] = {};
};

// What a step finds out about a piece or, at its root, about a cluster. Each only grows from 0.
enum class Note : Index {
  kLoose,       // 1 once a joint of it has broken, and it moves by itself for the rest of the step
  kTouch,       // a Touch
  kGrip,        // these three are floats: the most force that one of its joints bears,
  kBestForce,   // and the highest thresholds among its joints that have one
  kBestTorque,  //
  kBlow,        // a float: 1 / the most heft that it may have
  kAnchored,    // 1 if it is fixed to what is not dynamic
  kLocked,      // 1 if a piece has locks
  kStruck,      // 1 if a blow may break it, or has
  kUnsteady,    // 1 if its last loads were those of a blow
  kOverload,    // a float: the highest ratio of a joint's load to its threshold
  kHung,        // 1 if a piece has a joint that is not glue
  kHangers,     // the number of such joints' ends
  kFrail,       // 1 if stopping all of it at one piece may break that out
  kCount
};

struct Clusters {
  Span<Piece> pieces;
  Span<Index> notes;
  Span<Index> anchors;              // the solver body of what is not dynamic and is fixed to it, or kNoIndex
  Span<Index> solver_body_of_body;  // of a piece
  Span<float> heft_of_body;         // of a piece that has contacts
  IslandForest forest;              // only its parents
  Span<std::uint64_t> keys;         // a root, and then a solver body
  Span<std::uint64_t> sorted;
  Index solver_body_bits = 0;

  [[nodiscard]] SCREE_INLINE Index solver_body_at(Index position) const {
    return static_cast<Index>(sorted[position]) & ((1U << solver_body_bits) - 1);
  }
  [[nodiscard]] SCREE_INLINE const Piece& piece(Index solver_body) const { return *pieces.readable(solver_body, 1); }

  // Of a glued joint.
  [[nodiscard]] SCREE_INLINE Index root_of(LaneBodies ends) const {
    return min(piece(ends.a).root, piece(ends.b).root);
  }

  static SCREE_INLINE std::size_t at(Index solver_body, Note note) {
    return std::size_t{solver_body} * static_cast<Index>(Note::kCount) + static_cast<Index>(note);
  }
  [[nodiscard]] SCREE_INLINE Index noted(Index solver_body, Note note) const { return notes[at(solver_body, note)]; }
  [[nodiscard]] SCREE_INLINE float number(Index solver_body, Note note) const {
    return bit_cast<float>(noted(solver_body, note));
  }
  SCREE_INLINE void raise(Index solver_body, Note note, Index value = 1) const {
    notes.atomic_max(at(solver_body, note), value);
  }
  SCREE_INLINE void raise(Index solver_body, Note note, float value) const {
    raise(solver_body, note, bit_cast<Index>(value));
  }
};

}  // namespace scree::kernels
