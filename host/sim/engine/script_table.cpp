#include "host/sim/engine/script_table.h"

#include "scree/error.h"

namespace scree {

ScriptTable::ScriptTable(const Model& model) {
  for (const auto& [id, path] : model.paths) {
    const ModelBody& body = model.bodies[id];
    set(make_script(path, Departure::of(body, id, 0, model.shapes[body.shape]), model.settings));
  }
}

ScriptTable::ScriptTable(const std::vector<Script>& saved) : changed_(true) {
  for (const Script& script : saved) {
    if (!script.is_sound()) throw InputError("is damaged: one of its paths cannot be followed");
    set(script);
  }
}

const Script* ScriptTable::find(std::uint32_t id) const {
  const auto found = scripts_.find(id);
  return found != scripts_.end() ? &found->second : nullptr;
}

void ScriptTable::set(Script script) {
  Script& entry = scripts_[script.track.id];
  note_change(entry);
  entry = std::move(script);
  note_change(entry);
}

void ScriptTable::move_target(std::uint32_t id, const SpringTarget& target, std::uint64_t step, double dt) {
  scree::move_target(scripts_.at(id), target, step, dt);
  changed_ = true;
}

void ScriptTable::erase(std::uint32_t id) {
  if (const auto entry = scripts_.extract(id)) note_change(entry.mapped());
}

void ScriptTable::erase(IdRun ids) {
  for (auto next = scripts_.lower_bound(ids.first); next != scripts_.end() && ids.holds(next->first);) {
    erase((next++)->first);
  }
}

std::vector<Script> ScriptTable::saved() const {
  std::vector<Script> all;
  all.reserve(scripts_.size());
  for (const auto& [id, script] : scripts_) all.push_back(script);
  return all;
}

ScriptImage ScriptTable::image() const {
  ScriptImage image;
  kernels::Index legs = 0;
  kernels::Index waves = 0;
  for (const auto& [id, script] : scripts_) {
    kernels::Track& track = image.tracks.emplace_back(script.track);
    track.first_leg = legs;
    track.first_wave = waves;
    legs += track.legs = size_of(script.legs);
    waves += track.waves = size_of(script.waves);
    track.chase = script.chase ? size_of(image.chases) : kernels::kNoIndex;
    if (script.chase) image.chases.push_back(*script.chase);
    if (!parts_changed_) continue;
    image.legs.insert(image.legs.end(), script.legs.begin(), script.legs.end());
    image.waves.insert(image.waves.end(), script.waves.begin(), script.waves.end());
  }
  image.aims.resize(image.tracks.size());
  image.live = {size_of(image.tracks)};
  return image;
}

void ScriptTable::note_change(const Script& script) {
  changed_ = true;
  parts_changed_ = parts_changed_ || !script.legs.empty() || !script.waves.empty();
}

}  // namespace scree
