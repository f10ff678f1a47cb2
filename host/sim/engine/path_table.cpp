#include "host/sim/engine/path_table.h"

#include "scree/error.h"

namespace scree {

PathTable::PathTable(const Model& model) {
  for (const auto& [id, path] : model.paths) {
    const ModelBody& body = model.bodies[id];
    set(stage_path(path, Departure::of(body, id, 0, model.shapes[body.shape]), model.settings));
  }
}

PathTable::PathTable(const std::vector<StagedPath>& saved) : changed_(true) {
  for (const StagedPath& path : saved) {
    if (!path.is_sound()) throw InputError("is damaged: one of its paths cannot be followed");
    set(path);
  }
}

const StagedPath* PathTable::find(std::uint32_t id) const {
  const auto found = paths_.find(id);
  return found != paths_.end() ? &found->second : nullptr;
}

void PathTable::set(StagedPath path) {
  StagedPath& entry = paths_[path.track.id];
  note_change(entry);
  entry = std::move(path);
  note_change(entry);
}

void PathTable::move_target(std::uint32_t id, const SpringTarget& target, std::uint64_t step, double dt) {
  scree::move_target(paths_.at(id), target, step, dt);
  changed_ = true;
}

void PathTable::erase(std::uint32_t id) {
  if (const auto entry = paths_.extract(id)) note_change(entry.mapped());
}

void PathTable::erase(IdRun ids) {
  for (auto next = paths_.lower_bound(ids.first); next != paths_.end() && ids.holds(next->first);) {
    erase((next++)->first);
  }
}

std::vector<StagedPath> PathTable::saved() const {
  std::vector<StagedPath> all;
  all.reserve(paths_.size());
  for (const auto& [id, path] : paths_) all.push_back(path);
  return all;
}

StagedPaths PathTable::staged() const {
  StagedPaths staged;
  kernels::Index segments = 0;
  kernels::Index waves = 0;
  for (const auto& [id, path] : paths_) {
    kernels::Track& track = staged.tracks.emplace_back(path.track);
    track.first_segment = segments;
    track.first_wave = waves;
    segments += track.segments = size_of(path.segments);
    waves += track.waves = size_of(path.waves);
    track.spring = path.spring ? size_of(staged.springs) : kernels::kNoIndex;
    if (path.spring) staged.springs.push_back(*path.spring);
    if (!parts_changed_) continue;
    staged.segments.insert(staged.segments.end(), path.segments.begin(), path.segments.end());
    staged.waves.insert(staged.waves.end(), path.waves.begin(), path.waves.end());
  }
  staged.aims.resize(staged.tracks.size());
  staged.live = {size_of(staged.tracks)};
  return staged;
}

void PathTable::note_change(const StagedPath& path) {
  changed_ = true;
  parts_changed_ = parts_changed_ || !path.segments.empty() || !path.waves.empty();
}

}  // namespace scree
