#include "scree/world.h"

#include "host/api/world_impl.h"
#include "host/base/field_error.h"
#include "host/base/input_file.h"
#include "host/io/checkpoint/checkpoint_file.h"
#include "host/sim/memory_estimate.h"
#include "host/sim/starting.h"
#include "scree/error.h"

namespace scree {

World::Impl::Impl(const Scene& source, const Model& model, const WorldOptions& options)
    : info(info_for(model, choose_back_end(options, &model))),
      stock(source, model),
      energy(model),
      engine(make_engine(model, options, info)),
      saver(source),
      joints(model.joints, model.settings.contact_model),
      bodies(*engine, stock, model) {}

Summary World::Impl::summary(const State& state, ContactTally contacts) {
  Summary summary{.bodies = state.size(), .sleeping = settled().sleepers()};
  contacts.finish(summary);
  energy.add_energies(state, engine->masses(), summary);
  return summary;
}

World::World(const Scene& scene, const WorldOptions& options) {
  validate(options);
  require_memory_to_load(scene);
  {
    const Model model = build_on_threads(scene, Placing::kAlways, options);
    try {
      impl_ = std::make_unique<Impl>(scene, model, options);
    } catch (const InputError& refusal) {
      throw InputError(model::source_prefix(scene.source) + refusal.what());
    }
  }
  give_back_freed_memory();
}

World::World(const Checkpoint& checkpoint, const WorldOptions& options) {
  validate(options);
  const Checkpoint::Contents& saved = *checkpoint.contents_;
  about_file(saved.file, [&] {
    require_memory_to_load(saved.scene);
    impl_ =
        std::make_unique<Impl>(saved.scene, build_on_threads(saved.scene, Placing::kOnlyIfNeeded, options), options);
    const SavedState& state = saved.state;
    impl_->joints = JointEditor(state.joint_table, saved.scene.settings.contact_model);
    impl_->joints.check();
    impl_->bodies.restore(state.added);
    impl_->sensors.check(state.watches);
    impl_->stock.check("state", [&](const model::Checker& at) {
      at.check("spare_time", state.spare_time, {-1, 1e13, " s"});
    });
    impl_->engine->restore(state);
    impl_->info.substeps = impl_->bodies.engine().fit().substeps;
    impl_->spare_time = state.spare_time;
    impl_->step_of_breaks = state.step;
    impl_->saver.adopt(saved.checksum);
  });
  give_back_freed_memory();
}

World::World(World&& other) noexcept = default;
World& World::operator=(World&& other) noexcept = default;
World::~World() = default;

void World::release_scratch() {
  impl_->engine->release_scratch();
  impl_->queries.service.reset();
}

void World::save(const std::filesystem::path& file, const RunNotes& notes, bool overwrite) const {
  SavedState state;
  const JointTable& joints = impl_->joints.flush(impl_->settled());
  impl_->engine->save(state);
  state.joint_table = joints;
  state.added = impl_->bodies.added();
  state.spare_time = impl_->spare_time;
  impl_->saver.save(file, std::move(state), notes, overwrite);
  give_back_freed_memory();
}

std::uint64_t World::steps_done() const { return impl_->engine->steps_done(); }

State World::state() const {
  State state;
  read_state(state);
  return state;
}

void World::read_state(State& state) const { impl_->dated(state).read_motion(state); }

std::function<void()> World::begin_read_state(State& state) const {
  return impl_->dated(state).begin_read_motion(state);
}

DeviceState World::device_state() const {
  if (info().backend == Backend::kReference) throw InputError("the reference back end has no device; use cpu or cuda");
  impl_->bodies.flush();
  Drivable& engine = impl_->bodies.engine();
  const std::vector<kernels::RowRun> all_ids{{0}};
  DeviceState state = engine.allocate_rows(engine.count_rows(all_ids).front());
  engine.copy_rows(all_ids, state);
  return state;
}

std::vector<ContactPoint> World::contacts() const { return impl_->settled().contacts(); }

// The contacts are gone before the state is read, which lowers the peak of memory.
Summary World::summary() const {
  ContactTally tally;
  tally.add(contacts());
  return impl_->summary(state(), tally);
}

Summary World::summary(const State& state, const std::vector<ContactPoint>& contacts) const {
  ContactTally tally;
  tally.add(contacts);
  return impl_->summary(state, tally);
}

Flows World::flows() const { return impl_->engine->flows(); }

std::uint32_t World::add_joint(const Joint& joint) { return impl_->joints.add(joint, impl_->settled()); }

void World::remove_joint(std::uint32_t id) {
  impl_->gather_breaks();
  impl_->joints.remove(id);
}

void World::set_joint(std::uint32_t id, const JointSettings& settings) { impl_->joints.set(id, settings); }

void World::set_motor(std::uint32_t id, const std::optional<Motor>& motor) {
  set_motors(std::array{JointMotor{id, motor}});
}

void World::set_motors(std::span<const JointMotor> motors) {
  for (const bool checking : {true, false}) {
    for (const auto& [id, motor] : motors) {
      JointSettings settings = impl_->joints.given(id).settings;
      settings.motor = motor;
      checking ? impl_->joints.check(id, settings) : impl_->joints.set(id, settings);
    }
  }
}

Joint World::joint(std::uint32_t id) const { return impl_->joints.given(id); }

std::optional<std::uint32_t> World::find_joint(std::string_view name) const { return impl_->joints.find(name); }

std::vector<JointState> World::joint_states() const {
  impl_->joints.flush(impl_->settled());
  return impl_->engine->joint_states();
}

std::vector<JointState> World::joint_breaks(std::uint64_t after_step) const {
  return breaks_among(joint_states(), after_step);
}

const WorldInfo& World::info() const { return impl_->info; }

QueryLink& World::query_link() const { return impl_->queries; }

Profile World::profile() const {
  Profile profile = impl_->engine->profile();
  profile.step_seconds = impl_->step_seconds;
  return profile;
}

}  // namespace scree
