#include "host/sim/pack.h"

#include "host/scene/validation/validate_joints.h"
#include "host/sim/engine/blast_schedule.h"
#include "host/sim/failure_text.h"
#include "host/sim/starting.h"

namespace scree {

Pack::Pack(Merged merged, std::vector<std::uint32_t> numbers, const WorldOptions& options)
    : numbers_(std::move(numbers)),
      ids_(merged.model.worlds),
      back_end_(merged.sources.front()->info),
      stock_(merged.scene, merged.model),
      engine_(make_engine(merged.model, options, back_end_)),
      joints_(std::move(merged.model.joints), merged.model.settings.contact_model),
      bodies_(*engine_, stock_, merged.model),
      reader_(engine(), std::move(merged.own_shape)),
      first_scripts_(engine().scripts().saved()),
      remains_(ids_.size()),
      running_(size_of(ids_)),
      is_retuned_(ids_.size()) {
  for (std::size_t world = 0; world < ids_.size(); ++world) members_.push_back({ids_[world], merged.sources[world]});
  bodies_.describe_by([this](std::uint32_t id) {
    const Member& member = members_[world_with_id(ids_, id)];
    return member.source->describe(member.ids.own_id(id));
  });
}

std::uint64_t Pack::steps_done(std::uint32_t world) const {
  return remains_[world] ? remains_[world]->state.step : engine_->steps_done() - members_[world].first_step;
}

void Pack::step(std::uint64_t count, std::vector<WorldFailure>& failures) {
  steps_before_call_ = engine_->steps_done();
  events_.clear();
  engine().event_records().clear();
  bodies_.jumped().clear();
  while (running_ > 0 && engine_->steps_done() - steps_before_call_ < count) {
    const Stop halt = settled().step(count - (engine_->steps_done() - steps_before_call_));
    if (halt.cause == Stop::Cause::kNone) return;
    std::vector<WorldFailure> found;
    std::vector<std::uint32_t> worlds;
    for (const WorldFault& fault : engine().faults(halt)) {
      found.push_back(explain(fault));
      worlds.push_back(fault.world);
    }
    if (worlds.empty()) {
      throw RunError("over 2^30 pairs of bodies are within reach of each other in all the worlds; use fewer at once");
    }
    stop(worlds);
    for (std::size_t i = 0; i < worlds.size(); ++i) remains_[worlds[i]]->failure = found[i];
    failures.insert(failures.end(), found.begin(), found.end());
  }
}

// No body of a crowd is named, since which one is found would depend on the other worlds.
WorldFailure Pack::explain(const WorldFault& fault) const {
  const Member& member = members_[fault.world];
  const std::uint64_t step = steps_done(fault.world) + 1;
  if (fault.stop.cause == Stop::Cause::kTooManyPairs) {
    return {numbers_[fault.world], step, std::nullopt, explain_crowd(step, member.ids.max_pairs, "")};
  }
  const std::uint32_t body = member.ids.own_id(fault.stop.body);
  return {numbers_[fault.world], step, body, explain_non_finite(step, member.source->describe(body))};
}

void Pack::stop(std::span<const std::uint32_t> worlds) {
  std::map<std::uint32_t, std::unique_ptr<Remains>> kept;
  for (const std::uint32_t world : worlds) {
    if (!remains_[world]) kept[world] = std::make_unique<Remains>(read_remains(world));
  }
  if (kept.empty()) return;
  apply(worlds, kernels::Fate::kStops);
  for (auto& [world, remains] : kept) {
    engine().scripts().erase(members_[world].ids.bodies);
    remains_[world] = std::move(remains);
    --running_;
  }
}

Pack::Remains Pack::read_remains(std::uint32_t world) {
  const Member& member = members_[world];
  Remains remains{state(world), reader_.contacts(member), {}, reader_.flows(member), reader_.joint_states(member), {}};
  remains.summary = reader_.summary(member, remains.state, remains.contacts);
  for (std::uint32_t sensor = 0; sensor < member.ids.sensors.count; ++sensor) {
    remains.sensed.push_back(reader_.bodies_in(member, sensor));
  }
  return remains;
}

void Pack::reset(std::span<const std::uint32_t> worlds) {
  sort_out_events();
  for (const std::uint32_t world : worlds) restore_settings(world);
  apply(worlds, kernels::Fate::kRestarts);
  for (const std::uint32_t world : worlds) {
    members_[world].first_step = engine_->steps_done();
    restore_scripts(members_[world]);
    events_.erase(world);
    running_ += remains_[world] ? 1 : 0;
    remains_[world].reset();
  }
}

void Pack::restore_settings(std::uint32_t world) {
  if (!is_retuned_[world]) return;
  const Source& source = *members_[world].source;
  for (std::uint32_t id = 0; id < source.joints.size(); ++id) set_joint(world, id, source.joints[id].settings);
  for (std::uint32_t id = 0; id < source.sensor_poses.size(); ++id) move_sensor(world, id, source.sensor_poses[id]);
  is_retuned_[world] = false;
}

void Pack::restore_scripts(const Member& member) {
  const IdRun ids = member.ids.bodies;
  engine().scripts().erase(ids);
  const auto id_of = [](const Script& script) { return script.track.id; };
  for (auto next = std::ranges::lower_bound(first_scripts_, ids.first, {}, id_of);
       next != first_scripts_.end() && ids.holds(next->track.id); ++next) {
    Script script = *next;
    script.track.start = member.first_step << kernels::kTickBits;
    engine().scripts().set(std::move(script));
  }
}

void Pack::apply(std::span<const std::uint32_t> worlds, kernels::Fate fate) {
  std::vector<kernels::Fate> fates(size(), kernels::Fate::kGoesOn);
  for (const std::uint32_t world : worlds) fates[world] = fate;
  settled().apply(fates);
  bodies_.forget_bodies();
}

Drivable& Pack::settled() {
  bodies().flush();
  joints_.flush(*engine_);
  return engine();
}

PackReader& Pack::reader() {
  settled();
  return reader_;
}

State Pack::state(std::uint32_t world) {
  State state;
  state.step = steps_done(world);
  state.time = static_cast<double>(state.step) * stock_.settings().dt;
  reader().append_state(members_[world], state);
  return state;
}

void Pack::sort_out_events() {
  for (kernels::EventRecord record : engine().event_records()) {
    kernels::RelationKey& key = record.relation.key;
    const std::uint32_t world = world_with_id(ids_, key.second);
    const ModelWorld& ids = ids_[world];
    key.first = key.kind == kernels::kSensed ? key.first - ids.sensors.first : ids.own_id(key.first);
    key.second = ids.own_id(key.second);
    record.step -= members_[world].first_step;
    events_[world].push_back(record);
  }
  engine().event_records().clear();
}

Events Pack::events(std::uint32_t world) {
  sort_out_events();
  const Member& member = members_[world];
  const auto found = events_.find(world);
  Events events = found != events_.end() ? to_events(found->second) : Events{};
  if (member.ids.joints.count == 0) return events;
  events.joint_breaks = breaks_among(remains_[world] ? remains_[world]->joints : reader().joint_states(member),
                                     std::max(steps_before_call_, member.first_step) - member.first_step);
  return events;
}

BodyEditor& Pack::bodies() {
  if (!waiting_blasts_.empty()) {
    bodies_.flush();
    engine().blast(waiting_blasts_);
    waiting_blasts_.clear();
  }
  return bodies_;
}

PathEditor& Pack::paths() {
  bodies();
  return paths_;
}

void Pack::blast(std::uint32_t world, const Blast& blast) { waiting_blasts_.push_back(make_shock(blast, world)); }

const JointSettings& Pack::joint_settings(std::uint32_t world, std::uint32_t id) const {
  return joints_.given(ids_[world].joints.first + id).settings;
}

void Pack::check_joint(std::uint32_t world, std::uint32_t id, const JointSettings& settings) const {
  Joint changed = members_[world].source->joints[id];
  changed.settings = settings;
  model::check_joint({stock_.scene(), {model::Part::kJoint, id}}, changed);
}

void Pack::set_joint(std::uint32_t world, std::uint32_t id, const JointSettings& settings) {
  check_joint(world, id, settings);
  joints_.set(ids_[world].joints.first + id, settings);
  is_retuned_[world] = true;
}

void Pack::move_sensor(std::uint32_t world, std::uint32_t id, const Pose& pose) {
  sensors_.move(ids_[world].sensors.first + id, pose);
  is_retuned_[world] = true;
}

}  // namespace scree
