#pragma once

#include "kernels/core/device/scratch.h"
#include "kernels/core/math/block.h"
#include "kernels/solve/coupling/links.h"
#include "kernels/solve/solver_view.h"

namespace scree::kernels {

// The launches for the mechanisms that are solved directly. A world without any has none.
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
  void push_partners(const View& solver, bool anew, bool is_last = false) const;
  void over_gangs(const View& solver, Index pass, Index substeps_done) const;

  Device& device_;
  const WorldBuffers<Device>& world_;
  MechanismScratch scratch_;
};

}  // namespace scree::kernels
