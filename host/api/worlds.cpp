// The making, stepping and reading of Worlds.
#include <chrono>

#include "host/api/worlds_impl.h"
#include "host/sim/memory_estimate.h"
#include "host/sim/starting.h"

namespace scree {

struct WorldList::Impl {
  struct Draft {
    Merger merger{};
    std::vector<std::uint32_t> numbers{};
  };

  WorldOptions options;
  WorldInfo back_end;
  std::vector<Draft> drafts{};
  std::unordered_map<std::string, std::size_t> open_drafts{};  // by key
  std::uint32_t worlds = 0;

  // One with room for the model.
  Draft& draft_for(const std::optional<std::string>& key, const Model& model) {
    if (key) {
      const auto found = open_drafts.find(*key);
      if (found != open_drafts.end() && drafts[found->second].merger.room_for(model) > 0) return drafts[found->second];
      open_drafts[*key] = drafts.size();
    }
    return drafts.emplace_back();
  }
};

WorldList::WorldList(const WorldOptions& options) {
  validate(options);
  if (options.backend == Backend::kReference) {
    throw InputError("the reference back end steps one world at a time; use cpu or cuda");
  }
  impl_ = std::make_unique<Impl>(Impl{options, choose_back_end(options)});
}

WorldList::WorldList(WorldList&& other) noexcept = default;
WorldList& WorldList::operator=(WorldList&& other) noexcept = default;
WorldList::~WorldList() = default;

std::uint32_t WorldList::size() const { return impl_->worlds; }

std::uint32_t WorldList::add(const Scene& scene, std::uint32_t copies) {
  const std::uint32_t first = size();
  if (copies > kMaxWorlds - first) {
    throw InputError(fmt::format("{} worlds are too many; the limit is {}", std::uint64_t{first} + copies, kMaxWorlds));
  }
  require_memory_to_load(scene, copies);
  const Model model = build_on_threads(scene, Placing::kAlways, impl_->options);
  const auto source = std::make_shared<const Source>(model, impl_->back_end);
  const std::optional<std::string> key = pack_key(model);
  for (std::uint32_t left = copies; left > 0;) {
    Impl::Draft& draft = impl_->draft_for(key, model);
    const std::uint32_t taken = key ? std::min(left, draft.merger.room_for(model)) : 1;
    draft.merger.add(scene, model, source, taken);
    for (std::uint32_t i = 0; i < taken; ++i) draft.numbers.push_back(impl_->worlds++);
    left -= taken;
  }
  return first;
}

namespace {

WorldList list_of(std::span<const Scene> scenes, std::uint32_t copies, const WorldOptions& options) {
  WorldList list(options);
  for (const Scene& scene : scenes) {
    try {
      list.add(scene, copies);
    } catch (const InputError& refusal) {
      throw InputError(scenes.size() > 1 ? fmt::format("world {}: {}", list.size(), refusal.what()) : refusal.what());
    }
  }
  return list;
}

std::optional<std::uint32_t> id_named(const Source::Ids& ids, std::string_view name) {
  const auto found = ids.find(name);
  return found != ids.end() ? std::optional(found->second) : std::nullopt;
}

// A world's listed bodies are one run, and its emitted ones another.
std::vector<kernels::RowRun> runs_of(const Pack& pack) {
  std::vector<kernels::RowRun> runs(std::size_t{2} * pack.size());
  for (std::uint32_t world = 0; world < pack.size(); ++world) {
    const ModelWorld& ids = pack.member(world).ids;
    runs[world] = {ids.bodies.first};
    runs[pack.size() + world] = {ids.emitted.first, ids.bodies.count};
  }
  return runs;
}

}  // namespace

Worlds::Worlds(WorldList list) : impl_(std::make_unique<Impl>()) {
  if (list.size() == 0) throw InputError("there are no worlds; give at least one scene, and one copy of it");
  impl_->seats.resize(list.size());
  for (WorldList::Impl::Draft& draft : list.impl_->drafts) {
    Pack& pack = *impl_->packs.emplace_back(
        std::make_unique<Pack>(std::move(draft.merger).finish(), std::move(draft.numbers), list.impl_->options));
    for (std::uint32_t place = 0; place < pack.size(); ++place) impl_->seats[pack.number_of(place)] = {&pack, place};
  }
  give_back_freed_memory();
}

Worlds::Worlds(std::span<const Scene> scenes, const WorldOptions& options) : Worlds(list_of(scenes, 1, options)) {}

Worlds::Worlds(const Scene& scene, std::uint32_t copies, const WorldOptions& options)
    : Worlds(list_of({&scene, 1}, copies, options)) {}

Worlds::Worlds(Worlds&& other) noexcept = default;
Worlds& Worlds::operator=(Worlds&& other) noexcept = default;
Worlds::~Worlds() = default;

Worlds::Impl::Seat Worlds::Impl::seat(std::uint32_t world) const {
  if (world >= seats.size()) throw InputError(fmt::format("there is no world {}; there are {}", world, seats.size()));
  return seats[world];
}

std::uint32_t Worlds::size() const { return size_of(impl_->seats); }
std::size_t Worlds::packs() const { return impl_->packs.size(); }
WorldInfo Worlds::info(std::uint32_t world) const { return impl_->seat(world).member().source->info; }

Profile Worlds::profile() const {
  Profile sum{.step_seconds = impl_->step_seconds};
  for (const auto& pack : impl_->packs) {
    const Profile own = pack->profile();
    sum.stages.resize(own.stages.size());
    for (std::size_t i = 0; i < own.stages.size(); ++i) {
      sum.stages[i] = {own.stages[i].name, sum.stages[i].seconds + own.stages[i].seconds};
    }
    sum.memory_bytes += own.memory_bytes;
    sum.candidate_pairs += own.candidate_pairs;
    sum.epa_fallbacks += own.epa_fallbacks;
    sum.steps_redone += own.steps_redone;
    sum.reallocations += own.reallocations;
    sum.halts += own.halts;
    sum.captures += own.captures;
    sum.kernels.insert(sum.kernels.end(), own.kernels.begin(), own.kernels.end());
  }
  return sum;
}

std::vector<WorldFailure> Worlds::step(std::uint64_t count) {
  const auto start = std::chrono::steady_clock::now();
  std::vector<WorldFailure> failures;
  for (const auto& pack : impl_->packs) pack->step(count, failures);
  impl_->step_seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  std::ranges::sort(failures, {}, &WorldFailure::world);
  return failures;
}

void Worlds::stop(std::span<const std::uint32_t> worlds) {
  impl_->by_pack(worlds, [](Pack& pack, std::span<const std::uint32_t> places) { pack.stop(places); });
}

void Worlds::reset(std::span<const std::uint32_t> worlds) {
  impl_->by_pack(worlds, [](Pack& pack, std::span<const std::uint32_t> places) { pack.reset(places); });
}

bool Worlds::is_stopped(std::uint32_t world) const { return impl_->seat(world).remains() != nullptr; }

std::optional<WorldFailure> Worlds::failure(std::uint32_t world) const {
  const Pack::Remains* remains = impl_->seat(world).remains();
  return remains != nullptr ? remains->failure : std::nullopt;
}

std::uint64_t Worlds::steps_done(std::uint32_t world) const {
  const Impl::Seat seat = impl_->seat(world);
  return seat.pack->steps_done(seat.place);
}

State Worlds::state(std::uint32_t world) const {
  const Impl::Seat seat = impl_->seat(world);
  return seat.remains() != nullptr ? seat.remains()->state : seat.pack->state(seat.place);
}

States Worlds::states() const {
  States all{.starts = {0}};
  for (const Impl::Seat& seat : impl_->seats) {
    if (const Pack::Remains* remains = seat.remains()) {
      append_rows(remains->state, 0, remains->state.size(), all.bodies);
    } else {
      seat.pack->reader().append_state(seat.member(), all.bodies);
    }
    all.starts.push_back(all.bodies.size());
  }
  return all;
}

DeviceState Worlds::device_state() const {
  struct Plan {
    std::vector<kernels::RowRun> runs;
    std::vector<std::uint32_t> counts;
  };
  std::unordered_map<const Pack*, Plan> plans;
  for (const auto& pack : impl_->packs) {
    std::vector<kernels::RowRun> runs = runs_of(*pack);
    std::vector<std::uint32_t> counts = pack->settled().count_rows(runs);
    plans[pack.get()] = {std::move(runs), std::move(counts)};
  }
  std::size_t rows = 0;
  for (const Impl::Seat& seat : impl_->seats) {
    Plan& plan = plans[seat.pack];
    for (const std::uint32_t run : {seat.place, seat.pack->size() + seat.place}) {
      plan.runs[run].first_row = rows;
      rows += plan.counts[run];
    }
    if (seat.remains() != nullptr) rows += seat.remains()->state.size();
  }
  DeviceState state = impl_->packs.front()->settled().allocate_rows(rows);
  for (const auto& pack : impl_->packs) {
    const std::vector<kernels::RowRun>& runs = plans[pack.get()].runs;
    Drivable& engine = pack->settled();
    engine.copy_rows(runs, state);
    for (std::uint32_t place = 0; place < pack->size(); ++place) {
      if (const Pack::Remains* remains = pack->remains(place))
        engine.upload_rows(remains->state, runs[place].first_row, state);
    }
  }
  return state;
}

std::vector<ContactPoint> Worlds::contacts(std::uint32_t world) const {
  const Impl::Seat seat = impl_->seat(world);
  return seat.remains() != nullptr ? seat.remains()->contacts : seat.pack->reader().contacts(seat.member());
}

Summary Worlds::summary(std::uint32_t world) const {
  const Impl::Seat seat = impl_->seat(world);
  if (seat.remains() != nullptr) return seat.remains()->summary;
  return seat.pack->reader().summary(seat.member(), state(world), contacts(world));
}

Flows Worlds::flows(std::uint32_t world) const {
  const Impl::Seat seat = impl_->seat(world);
  return seat.remains() != nullptr ? seat.remains()->flows : seat.pack->reader().flows(seat.member());
}

std::vector<JointState> Worlds::joint_states(std::uint32_t world) const {
  const Impl::Seat seat = impl_->seat(world);
  return seat.remains() != nullptr ? seat.remains()->joints : seat.pack->reader().joint_states(seat.member());
}

Events Worlds::events(std::uint32_t world) const {
  const Impl::Seat seat = impl_->seat(world);
  return seat.pack->events(seat.place);
}

std::vector<std::uint32_t> Worlds::bodies_in(std::uint32_t world, std::uint32_t sensor) const {
  return impl_->in(world, [&](const Impl::Seat& seat) {
    seat.check_sensor(sensor);
    if (seat.remains() != nullptr) return seat.remains()->sensed[sensor];
    return seat.pack->reader().bodies_in(seat.member(), sensor);
  });
}

std::optional<std::uint32_t> Worlds::find_body(std::uint32_t world, std::string_view name) const {
  return id_named(impl_->seat(world).member().source->body_ids, name);
}

std::optional<std::uint32_t> Worlds::find_joint(std::uint32_t world, std::string_view name) const {
  return id_named(impl_->seat(world).member().source->joint_ids, name);
}

std::optional<std::uint32_t> Worlds::find_sensor(std::uint32_t world, std::string_view name) const {
  return id_named(impl_->seat(world).member().source->sensor_ids, name);
}

}  // namespace scree
