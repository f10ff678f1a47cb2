#pragma once

#include "host/sim/engine/admission.h"
#include "host/sim/engine/blast_schedule.h"
#include "host/sim/engine/drivable.h"
#include "host/sim/engine/fate_keeper.h"
#include "host/sim/engine/row_exporter.h"
#include "host/sim/engine/saving.h"
#include "kernels/drive/edits.h"
#include "kernels/query/launch_count.h"

namespace scree {

// The shared kernels on one device.
template <class Device>
class KernelEngine final : public Drivable {
 public:
  template <class... DeviceArguments>
  KernelEngine(const Model& model, std::uint32_t initial_capacity, DeviceArguments&&... arguments)
      : own_(model, initial_capacity, std::forward<DeviceArguments>(arguments)...),
        admission_(own_, model),
        fates_(own_, model),
        rows_(own_, model),
        readout_(std::make_shared<Readout>(model)),
        blasts_(model) {
    set_off_blasts();
  }

  Stop step(std::uint64_t count) override {
    ++revision_;
    const std::uint64_t last = own_.steps_done + std::min(count, UINT64_MAX - own_.steps_done);
    set_off_blasts();
    while (own_.steps_done < last) {
      const Stop stop = own_.run_until(blasts_.next_step(last));
      if (stop.cause != Stop::Cause::kNone) return stop;
      set_off_blasts();
    }
    return {};
  }

  Stop run_phases(StepPhase last) override { return own_.run_phases(static_cast<Index>(last) + 1); }
  void give_up_phases() override { own_.come_to_rest(); }

  [[nodiscard]] std::vector<std::pair<std::uint32_t, std::uint32_t>> pending_pairs() const override {
    return own_.reader().pairs_in(own_.pipeline.collisions());
  }

  void release_scratch() override {
    own_.pipeline.release_scratch();
    own_.lay_out_again();
  }

  void save(SavedState& state) override {
    own_.come_to_rest();
    state = save_state(own_.device, own_.world, own_.counters);
    state.joint_memory = own_.joints.memory();
    state.fit = admission_.fit();
    state.scripts = own_.scripts.saved();
    state.watches = own_.events.table().watches();
    state.relations = own_.events.relations();
  }

  void restore(const SavedState& state) override {
    ++revision_;
    release_scratch();
    const Index next_id = restore_surfaces(state, own_.roster);
    admission_.refit(state.fit.value_or(Fit{}), next_id);
    restore_state(own_.device, own_.world, own_.counters, state, own_.roster, next_id);
    own_.joints.install(state.joint_table.joints, state.joint_memory);
    own_.scripts = ScriptTable(state.scripts);
    own_.events.restore(state.watches, state.relations);
    own_.steps_done = state.step;
    blasts_.drop_due(state.step);
    // A step counts on having had room for the contacts that it starts from.
    own_.wanted.pairs = std::max(own_.wanted.pairs, own_.counters[kernels::kCachedContacts]);
    own_.wanted.contacts = std::max(own_.wanted.contacts, own_.counters[kernels::kCachedContacts]);
  }

  void update_joints(const std::vector<ModelJoint>& joints, const JointEdits& edits) override {
    own_.come_to_rest();
    if (!edits.restructured) return own_.joints.retune(joints, edits);
    own_.lay_out_again();
    own_.joints.replace(joints, edits);
  }

  void admit(const std::vector<ModelBody>& bodies, const Fit& fit) override {
    begin_change();
    admission_.admit(bodies, fit);
  }

  void edit(const std::vector<kernels::BodyEdit>& edits, bool removes_a_plane) override {
    begin_change();
    if (std::ranges::count(edits, kernels::EditKind::kForce, &kernels::BodyEdit::kind) > 0) begin_loads();
    const kernels::Span<const kernels::BodyEdit> sent = send(edits, edits_);
    const kernels::Count count = count_.of(own_.device, edits.size());
    own_.launch([&] { own_.device.for_each(count, kernels::EditBodies{own_.world.view(), sent}); });
    std::vector<Index>& counters = own_.counters;
    if (removes_a_plane || kernels::is_worth_dropping(counters[kernels::kGoneBodies], counters[kernels::kBodies])) {
      counters[kernels::kStaleRoster] = 1;
    }
  }

  void wake_neighbours() override {
    if (own_.counters[kernels::kDormantContacts] == 0) return;
    const kernels::WorldView world = own_.world.view();
    const kernels::Count dormant = count_of(world.counters, kernels::kDormantContacts, world.dormant.contacts.size());
    own_.launch([&] { own_.device.for_each(dormant, kernels::WakeNeighbours{world}); });
  }

  void blast(std::vector<kernels::Shock> shocks) override {
    if (shocks.empty()) return;
    begin_change();
    std::ranges::stable_sort(shocks, {}, &kernels::Shock::world);
    const kernels::ThrowBodies kernel{own_.world.view(), send(shocks, shocks_)};
    own_.launch([&] { own_.device.for_each(kernel.world.body_count(), kernel); });
  }

  void apply(const std::vector<kernels::Fate>& fates) override {
    begin_change();
    fates_.apply(fates);
    blasts_.follow(fates, own_.steps_done);
    set_off_blasts();
  }

  [[nodiscard]] std::vector<WorldFault> faults(const Stop& stop) const override { return fates_.faults(stop); }

  std::vector<std::uint32_t> count_rows(const std::vector<kernels::RowRun>& runs) override { return rows_.count(runs); }
  DeviceState allocate_rows(std::size_t rows) override { return rows_.allocate(rows); }
  void copy_rows(const std::vector<kernels::RowRun>& runs, const DeviceState& to) override { rows_.copy(runs, to); }
  void upload_rows(const State& state, std::size_t first_row, const DeviceState& to) override {
    rows_.upload(state, first_row, to);
  }

  [[nodiscard]] std::optional<BodyNow> body_now(std::uint32_t id) const override {
    const BodyImage image = own_.reader().one_body(id);
    if (image.traits.empty()) return std::nullopt;
    ModelBody body = unpack_body(image, surfaces());
    body.orientation = glm::normalize(body.orientation);
    return BodyNow{body.type, body.joined()};
  }

  [[nodiscard]] ModelBody read_body(std::uint32_t id, bool& asleep) const override {
    const BodyImage image = own_.reader().one_body(id);
    asleep = image.traits.front().has(kernels::kAsleep);
    return unpack_body(image, surfaces());
  }

  void read_motion(State& state) const override {
    const BodyImage bodies = own_.reader().motion();
    readout_->fill_bodies({bodies.id, bodies.traits, bodies.position, bodies.orientation, bodies.velocity}, state);
  }

  [[nodiscard]] std::function<void()> begin_read_motion(State& state) override {
    if constexpr (requires { own_.device.begin_download({}); }) {
      return [copy = own_.device.begin_download(own_.reader().motion_on_device().as_bytes()), readout = readout_,
              &state] { readout->fill_bodies(Motion::of_bytes(copy->finish()), state); };
    } else {
      return Engine::begin_read_motion(state);
    }
  }

  [[nodiscard]] std::vector<BodyMass> masses() const override {
    BodyImage bodies = identities();
    bodies.inverse_mass = own_.reader().all(own_.world.bodies.inverse_mass);
    return masses_of(bodies);
  }

  [[nodiscard]] std::vector<ContactPoint> contacts() const override {
    const WorldReader<Device> reader = own_.reader();
    BodyImage bodies = identities();
    bodies.origin = reader.all(own_.world.bodies.origin);
    return readout_->contact_points(bodies, reader.last_contacts(), reader.dormant_contacts());
  }

  [[nodiscard]] Flows flows() const override {
    const std::vector<Index> counts = own_.reader().all(own_.world.flow_counts);
    const auto sinks = counts.begin() + static_cast<std::ptrdiff_t>(own_.world.emitters.size());
    return {{counts.begin(), sinks}, {sinks, counts.end()}};
  }

  [[nodiscard]] Profile profile() const override {
    Profile profile;
    const auto seconds = own_.device.stage_seconds();
    for (std::size_t stage = 0; stage < kernels::kStageCount; ++stage) {
      profile.stages.push_back({std::string(kernels::kStageNames[stage]), seconds[stage]});
    }
    profile.memory_bytes = own_.device.bytes_held();
    profile.candidate_pairs = own_.counters[kernels::kLastPairs];
    profile.epa_fallbacks = own_.epa_fallbacks;
    profile.steps_redone = own_.steps_redone;
    profile.reallocations = own_.allocations - 1;
    profile.halts = own_.halts;
    if constexpr (requires { own_.device.captures(); }) {
      profile.captures = own_.device.captures();
      for (auto& [name, time] : own_.device.kernel_seconds()) profile.kernels.push_back({std::move(name), time});
    }
    return profile;
  }

  [[nodiscard]] std::vector<JointState> joint_states() override {
    own_.place_joints();
    return own_.joints.states([this](auto launches) { own_.launch(launches); });
  }
  [[nodiscard]] std::uint64_t steps_done() const override { return own_.steps_done; }
  [[nodiscard]] std::size_t sleepers() const override { return own_.counters[kernels::kSleepers]; }
  [[nodiscard]] BodyImage identities() const override { return own_.reader().identities(); }
  [[nodiscard]] const std::vector<kernels::Surface>& surfaces() const override {
    return own_.roster.packer().surfaces();
  }
  [[nodiscard]] const Fit& fit() const override { return admission_.fit(); }
  [[nodiscard]] std::uint32_t max_pairs() const override { return admission_.max_pairs(); }
  [[nodiscard]] ScriptTable& scripts() override { return own_.scripts; }
  [[nodiscard]] SensorTable& sensors() override { return own_.events.table(); }
  [[nodiscard]] std::vector<kernels::Relation> relations() const override { return own_.events.relations(); }
  [[nodiscard]] std::vector<kernels::EventRecord>& event_records() override { return own_.events.records(); }
  void expose(kernels::WorldView& view) const override { view = own_.world.view(); }
  [[nodiscard]] int card() const override {
    if constexpr (requires { own_.device.card(); }) return own_.device.card();
    return 0;
  }
  [[nodiscard]] std::uint64_t revision() const override { return revision_; }

  [[nodiscard]] Device& device() { return own_.device; }
  [[nodiscard]] kernels::Pipeline<Device>& pipeline() { return own_.pipeline; }

 private:
  using Index = kernels::Index;

  void begin_change() {
    ++revision_;
    own_.come_to_rest();
    own_.set_sleepers_aside();
  }

  void begin_loads() {
    if (own_.world.bodies.load.size() > 0) return;
    write_growing(own_.device, own_.world.bodies.load, std::vector<kernels::Twist>(own_.world.layout.bodies));
    own_.roster.packer().begin_loads();
  }

  void set_off_blasts() {
    blast(blasts_.due(own_.steps_done));
    blasts_.drop_due(own_.steps_done);
  }

  template <class T>
  kernels::Span<const T> send(const std::vector<T>& values, kernels::Buffer<T, Device>& buffer) {
    if (buffer.size() < values.size()) buffer.reset(own_.device, values.size() + values.size() / 2);
    buffer.write(own_.device, values.data(), values.size());
    return {buffer.data(), values.size()};
  }

  Stepper<Device> own_;
  Admission<Device> admission_;
  FateKeeper<Device> fates_;
  RowExporter<Device> rows_;
  std::shared_ptr<const Readout> readout_;  // a frame on its way may outlive the engine
  BlastSchedule blasts_;
  kernels::Buffer<kernels::Shock, Device> shocks_;
  kernels::Buffer<kernels::BodyEdit, Device> edits_;
  kernels::LaunchCount<Device> count_;
  std::uint64_t revision_ = 0;
};

}  // namespace scree
