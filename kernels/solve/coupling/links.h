#pragma once

#include "kernels/core/math/block.h"
#include "kernels/core/state/bodies.h"

// What the solvers of contacts and of mechanisms hand each other.
namespace scree::kernels {

struct LinkContact;

struct alignas(16) ListEntry {
  std::uint64_t key;  // see summing_key
  Index next;
  Index spare = 0;
};

// Each is in its link's list and, if that is dynamic, in its partner's.
struct LinkContacts {
  Span<LinkContact> all;
  Span<ListEntry> entries;  // two for each
  Span<Index> heads;        // two for each body
};

enum ContactListOf : Index { kOfLink, kOfPartner };

SCREE_INLINE std::size_t slot_in(Index element, ContactListOf list) { return 2 * std::size_t{element} + list; }

SCREE_INLINE bool is_partner(const LinkContacts& contacts, Index body) {
  return contacts.heads[slot_in(body, kOfPartner)] != kNoIndex;
}

// Where a link is and how it moves: first as forecast for a substep, and then as it left the last.
struct alignas(32) Outcome {
  Twist drift;
  Twist motion;
};

// What other links' contacts have to give a link.
struct Receipt {
  Twist impulse;  // its first spare number is its product with the velocity that it is expected to give
  Twist shift;    // and this one's is 1 if some contact waits for its forecast
};

// The change of velocity that burdens have added to the passes', in a substep and to the next one's warm start.
struct Borne {
  Twist now;
  Twist kept;
};

// See struck_link.h. Its impulse is divided by its mass, and its answer multiplied.
struct alignas(32) StruckLink {
  enum Part : Index { kNone, kPossible, kOffered };  // in this step, and in this substep

  Twist velocity;
  Twist impulse;
  Block<float> answer;
  float time;  // s, of its first impact
  Part part;
};

struct MechanismScratch {
  LinkContacts contacts;
  Span<Index> flags;  // by gang
  Span<double> room;
  Span<Outcome> outcomes;  // these four are by member
  Span<Receipt> receipts;
  Span<Borne> borne;
  Span<StruckLink> struck;  // empty if nothing bounces
  // By joint of a gang.
  Span<Index> acts;
  Span<JointRecord> pending;  // what the step has made of its record, until the step is accepted
};

}  // namespace scree::kernels
