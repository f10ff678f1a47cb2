#pragma once

#include "kernels/core/state/bodies.h"

// A mechanism is all that joints lead to through dynamic bodies, which are its links. These tables are for those that
// are solved directly, and the host makes them.
namespace scree::kernels {

// What like mechanisms share. Their members are the links, in the order of elimination, and then what they are fixed
// to.
struct MechanismPlan {
  Index links = 0;
  Index members = 0;
  Index joints = 0;
  Index gears = 0;   // which are the last of those
  Index blocks = 0;  // of the factor, below its diagonal
  Index first_joint = 0;
  Index first_column = 0;
  Index first_block = 0;
  Index first_update = 0;
  Index has_loops = 0;
};

// Its two members, and their block if both are links.
struct alignas(16) PlannedJoint {
  Index a;
  Index b;
  Index block;
  Index first_term = 0;  // of a gear. Its joints follow each other in plan_terms, up to a kNoIndex.
};

// Like mechanisms, as many as the device has lanes of doubles, or a single one. What belongs to each follows the last
// one's.
struct alignas(8) Gang {
  std::uint64_t first_room;
  Index plan;
  Index size;
  Index first_member;
  Index first_joint;  // among the joints of all the gangs
};

// All are 0 for a member that is no link in this step.
struct LinkMasses {
  float whole = 0;  // of its mechanism
  float firm = 0;   // roughly what a push on it meets
  Index weld = 0;   // one more than the last member that fixed joints lead to, if they lead to any
};

// Which bodies are links in this step: those of the gangs that are awake and that some joint still holds.
struct LinkIndex {
  Span<const Index> member_of_body;  // among the gangs', or kNoIndex. Empty in a world with no gang.
  Span<LinkMasses> masses;           // by member

  [[nodiscard]] SCREE_INLINE bool has(Index body) const {
    return member_of_body.size() > 0 && member_of_body[body] != kNoIndex && masses_of(body).whole > 0;
  }
  [[nodiscard]] SCREE_INLINE LinkMasses masses_of(Index body) const { return masses[member_of_body[body]]; }

  // Such a pair cannot move against each other, and its contact would only brake the whole.
  [[nodiscard]] SCREE_INLINE bool are_welded(Index a, Index b) const {
    return has(a) && masses_of(a).weld != 0 && has(b) && masses_of(a).weld == masses_of(b).weld;
  }

  // Whether a contact is solved with this body's joints. The passes over contacts know only a link's own mass, which
  // will do against what is far lighter. Of two links, the one that yields more takes it.
  [[nodiscard]] SCREE_INLINE bool owns(const Bodies& bodies, Index body, Index other) const {
    constexpr float kNegligibleRatio = 20;
    if (!has(body)) return false;
    const BodyTraits traits = bodies.traits[other];
    if (!traits.has(kDynamicBody)) return true;
    if (has(other)) {
      const float firmer = masses_of(other).firm - masses_of(body).firm;
      return firmer > 0 || (firmer == 0 && bodies.id[body] < bodies.id[other]);
    }
    return !traits.has(kParticle) && bodies.inverse_mass[other].w < kNegligibleRatio * bodies.inverse_mass[body].w;
  }
};

}  // namespace scree::kernels
