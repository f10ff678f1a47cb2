#include "host/sim/editing/body_directory.h"

namespace scree {

BodyDirectory::Entry* BodyDirectory::find(const Drivable& engine, std::uint32_t id) {
  refresh(engine);
  const bool lies_at_id = id < entries_.size() && entries_[id].id == id;
  const auto found = lies_at_id ? entries_.begin() + id : std::ranges::lower_bound(entries_, id, {}, &Entry::id);
  return found != entries_.end() && found->id == id && !found->removed ? &*found : nullptr;
}

std::size_t BodyDirectory::count(const Drivable& engine) {
  refresh(engine);
  return entries_.size() - removed_;
}

void BodyDirectory::remove(Entry& entry) {
  entry.removed = true;
  ++removed_;
}

void BodyDirectory::refresh(const Drivable& engine) {
  if (step_ == engine.steps_done()) return;
  Flows flows = engine.flows();
  if (!step_ || flows.emitted != flows_.emitted || flows.removed != flows_.removed || removed_ > entries_.size() / 2) {
    const StagedBodies bodies = engine.identities();
    entries_.clear();
    removed_ = 0;
    for (std::size_t i = 0; i < bodies.id.size(); ++i) {
      const kernels::BodyTraits& traits = bodies.traits[i];
      if (traits.exists()) entries_.push_back({bodies.id[i], traits.shape, type_of(traits)});
    }
  }
  flows_ = std::move(flows);
  step_ = engine.steps_done();
}

}  // namespace scree
