#include "host/sim/pack_list.h"

#include <fmt/core.h>
#include <algorithm>

#include "host/model/fingerprint.h"
#include "host/sim/memory_estimate.h"
#include "host/sim/starting.h"
#include "scree/worlds.h"

namespace scree {

PackList::PackList(const WorldOptions& options) : options_(options) {
  validate(options);
  if (options.backend == Backend::kReference)
    throw InputError("the reference back end steps one world at a time; use cpu or cuda");
  back_end_ = choose_back_end(options);
}

std::uint32_t PackList::add(const Scene& scene, std::uint32_t copies) {
  const std::uint32_t first = size();
  if (copies > kMaxWorlds - first)
    throw InputError(fmt::format("{} worlds are too many; the limit is {}", std::uint64_t{first} + copies, kMaxWorlds));
  require_memory_to_load(scene, copies);
  const Model model = build_on_threads(scene, Placing::kAlways, options_);
  const std::shared_ptr<const Source> source = source_of(scene, model);
  const std::optional<std::string> key = pack_key(model);
  for (std::uint32_t left = copies; left > 0;) {
    Draft& draft = draft_for(key, model);
    const std::uint32_t taken = key ? std::min(left, draft.merger.room_for(model)) : 1;
    draft.merger.add(scene, model, source, taken);
    for (std::uint32_t i = 0; i < taken; ++i) draft.numbers.push_back(worlds_++);
    left -= taken;
  }
  return first;
}

// One with room for the model.
PackList::Draft& PackList::draft_for(const std::optional<std::string>& key, const Model& model) {
  if (key) {
    const auto found = open_drafts_.find(*key);
    if (found != open_drafts_.end() && drafts_[found->second].merger.room_for(model) > 0) return drafts_[found->second];
    open_drafts_[*key] = drafts_.size();
  }
  return drafts_.emplace_back();
}

std::shared_ptr<const Source> PackList::source_of(const Scene& scene, const Model& model) {
  const auto source = std::make_shared<Source>(scene, model, back_end_);
  source->joints = model.joints.joints;
  source->sensors = model.sensors;
  source->scene.rest = scene;
  for (Shape& shape : std::exchange(source->scene.rest.shapes, {})) {
    std::string key = fmt::format("{} {} {}", shape.name.size(), shape.name, model::fingerprint(shape));
    for (const ShapePart& part : shape.parts) key += fmt::format(" {}", part.shape);
    std::shared_ptr<const Shape>& known = shapes_[key];
    if (!known) known = std::make_shared<const Shape>(std::move(shape));
    source->scene.shapes.push_back(known);
  }
  return source;
}

}  // namespace scree
