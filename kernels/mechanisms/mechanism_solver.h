#pragma once

#include "kernels/device/scratch.h"
#include "kernels/math/block.h"
#include "kernels/solver/solver_view.h"

namespace scree::kernels {

struct LinkContact;

struct alignas(8) ListEntry {
  Index row;
  Index next;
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
  Twist shift;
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

// The launches for the mechanisms that are solved directly. A world without any has none. They are compiled apart from
// the step's, from launches.h.
template <class Device>
class MechanismSolver {
 public:
  using View = SolverView<Device::kTile>;

  MechanismSolver(Device& device, const WorldBuffers<Device>& world) : device_(device), world_(world) {}

  void ask_for(Scratch<Device>& scratch, const Capacity& capacity);

  // Before the search for pairs.
  void find_links() const;
  // After the warm start. `hefts` are those of clusters' pieces, by body.
  void begin(const View& solver, Span<const float> hefts) const;
  [[nodiscard]] const MechanismScratch& scratch() const { return scratch_; }
  // Before a substep's impacts.
  void offer(const View& solver, Index substeps_done) const;
  // Before and after a substep's passes over contacts.
  void forecast(const View& solver, Index substeps_done) const;
  void substep(const View& solver, Index substeps_done) const;
  // After the substeps.
  void finish(const View& solver) const;
  // After all else that moves bodies.
  void mend(const View& solver) const;
  // `supports` is by body: 0 if it is adrift.
  void commit(const View& solver, Span<Index> supports) const;

 private:
  [[nodiscard]] bool any() const { return world_.joints.gangs.size() > 0; }
  [[nodiscard]] Count count(JointCount which, std::size_t most) const {
    return count_of(world_.joints.sizes.span(), which, most);
  }
  [[nodiscard]] Count contacts() const {
    return count_of(world_.counters.span(), kLinkContacts, scratch_.contacts.all.size());
  }
  void park_groups(const View& solver, bool parks) const;
  void push_partners(const View& solver, bool anew) const;
  void over_gangs(const View& solver, Index pass, Index substeps_done) const;

  Device& device_;
  const WorldBuffers<Device>& world_;
  MechanismScratch scratch_;
};

}  // namespace scree::kernels
