#pragma once

#include <utility>

#include "host/world/engine.h"
#include "host/world/joint_keeper.h"
#include "host/world/readout.h"
#include "host/world/roster.h"
#include "host/world/saving.h"
#include "kernels/sleep/dormant_contacts.h"
#include "kernels/step.h"
#include "scree/error.h"

namespace scree {

// The shared kernels on one device. Steps run in batches with one wait each; a step that outgrows a buffer halts the
// rest of its batch, and is done again once the buffer has grown.
template <class Device>
class KernelEngine final : public Engine {
 public:
  template <class... DeviceArguments>
  KernelEngine(const Model& model, std::uint32_t initial_capacity, DeviceArguments&&... arguments)
      : device_(std::forward<DeviceArguments>(arguments)...),
        roster_(model),
        world_(upload(device_, make_device_image(model, roster_.packer()))),
        pipeline_(device_, world_),
        joints_(device_, world_),
        readout_(model),
        counters_(world_.counters.read(device_, kernels::kCounterCount)) {
    const Index items = initial_capacity > 0 ? initial_capacity : std::max(world_.layout.bodies, 64U);
    // Even spheres need a few manifolds, at walls, and a few slots, between strands. Each lack costs a redone step.
    const Index few = items / 32;
    wanted_ = {.pairs = items,
               .manifolds = std::max(std::min(items, 64U), few),
               .contacts = items,
               .points = items,
               .row_lines = items,
               .slots = few};
    joints_.replace(model.joints.joints, {});
    get_ready();
  }

  Stop step(std::uint64_t count) override {
    ++revision_;
    const std::uint64_t last = steps_done_ + count;
    while (steps_done_ < last) {
      get_ready();
      run(static_cast<Index>(std::min<std::uint64_t>(last - steps_done_, batch_)));
      switch (counters_[kernels::kHalt]) {
        case kernels::kNeedsRoom:
          ask_for_room();
          break;
        case kernels::kChores:
          batch_ = 1;
          break;
        case kernels::kTooManyPairs:
          return {Stop::Cause::kTooManyPairs, id_of(counters_[kernels::kCrowdedBody])};
        case kernels::kNonFinite:
          return {Stop::Cause::kNonFinite, id_of(~counters_[kernels::kFaultyBody])};
        default:
          batch_ = std::min(2 * batch_, kLongestBatch);
      }
    }
    return {};
  }

  void release_scratch() override {
    pipeline_.release_scratch();
    has_room_ = false;
  }

  void save(SavedState& state) const override {
    state = save_state(device_, world_, counters_);
    state.joint_memory = joints_.memory();
  }

  void restore(const SavedState& state) override {
    ++revision_;
    release_scratch();
    restore_state(device_, world_, counters_, state);
    joints_.install(state.joint_table.joints, state.joint_memory);
    steps_done_ = state.step;
    // A step counts on having had room for the contacts that it starts from.
    wanted_.pairs = std::max(wanted_.pairs, counters_[kernels::kCachedContacts]);
    wanted_.contacts = std::max(wanted_.contacts, counters_[kernels::kCachedContacts]);
  }

  void update_joints(const std::vector<ModelJoint>& joints, const JointEdits& edits) override {
    if (!edits.restructured) return joints_.retune(joints, edits);
    has_room_ = false;
    joints_.replace(joints, edits);
  }

  [[nodiscard]] std::vector<JointState> joint_states() const override { return joints_.states(); }

  [[nodiscard]] std::optional<BodyNow> body_now(std::uint32_t id) const override {
    // No body lies past its id, and until one is dropped each lies at it.
    const Index end = static_cast<Index>(std::min<std::uint64_t>(std::uint64_t{id} + 1, world_.layout.bodies));
    if (end == 0) return std::nullopt;
    const Index body =
        id_of(end - 1) == id ? end - 1 : kernels::partition_point(0, end - 1, [&](Index i) { return id_of(i) < id; });
    const kernels::BodyTraits traits = world_.bodies.traits.read_one(device_, body);
    if (id_of(body) != id || !traits.exists()) return std::nullopt;
    const BodyType type = type_of(traits);
    return BodyNow{type,
                   {world_.bodies.position.read_one(device_, body).xyz(),
                    glm::normalize(glm::dquat(world_.bodies.orientation.read_one(device_, body).quat())),
                    type == BodyType::kDynamic}};
  }

  [[nodiscard]] std::uint64_t steps_done() const override { return steps_done_; }

  void read_motion(State& state) const override {
    BodyImage bodies = read_identities();
    bodies.position = read_all(world_.bodies.position);
    bodies.orientation = read_all(world_.bodies.orientation);
    bodies.velocity = read_all(world_.bodies.velocity);
    readout_.fill_bodies(bodies, state);
  }

  [[nodiscard]] std::vector<ContactPoint> contacts() const override {
    BodyImage bodies = read_identities();
    bodies.origin = read_all(world_.bodies.origin);
    return readout_.contact_points(bodies,
                                   read_contacts(world_.cache, kernels::kCachedContacts, kernels::kCachedPoints),
                                   read_contacts(world_.dormant, kernels::kDormantContacts, kernels::kDormantPoints));
  }

  [[nodiscard]] Flows flows() const override {
    const std::vector<Index> counts = read_all(world_.flow_counts);
    const auto sinks = counts.begin() + static_cast<std::ptrdiff_t>(world_.emitters.size());
    return {{counts.begin(), sinks}, {sinks, counts.end()}};
  }

  [[nodiscard]] std::size_t sleepers() const override { return counters_[kernels::kSleepers]; }

  [[nodiscard]] Profile profile() const override {
    Profile profile;
    const auto seconds = device_.stage_seconds();
    for (std::size_t stage = 0; stage < kernels::kStageCount; ++stage) {
      profile.stages.push_back({std::string(kernels::kStageNames[stage]), seconds[stage]});
    }
    profile.memory_bytes = device_.bytes_held();
    profile.candidate_pairs = counters_[kernels::kLastPairs];
    profile.epa_fallbacks = epa_fallbacks_;
    profile.steps_redone = steps_redone_;
    return profile;
  }

  void expose(kernels::WorldView& view) const override { view = world_.view(); }
  [[nodiscard]] std::uint64_t revision() const override { return revision_; }

  [[nodiscard]] Device& device() { return device_; }
  [[nodiscard]] kernels::Pipeline<Device>& pipeline() { return pipeline_; }

 private:
  using Index = kernels::Index;

  // A halted batch still passes through the card's queue, so batches are short while buffers are growing.
  static constexpr Index kLongestBatch = 64;
  // From this many elements on, a buffer's slack costs more than growing it often.
  static constexpr Index kLarge = 1U << 15U;

  void run(Index steps) {
    counters_[kernels::kStepsRun] = 0;
    counters_[kernels::kEpaFallbacksInRun] = 0;
    counters_[kernels::kRedosInRun] = 0;
    world_.counters.write(device_, counters_.data(), kernels::kFirstScratch);
    device_.run(steps, [this] { pipeline_.record_step(); });
    counters_ = world_.counters.read(device_, kernels::kCounterCount);
    steps_done_ += counters_[kernels::kStepsRun];
    epa_fallbacks_ += counters_[kernels::kEpaFallbacksInRun];
    steps_redone_ += counters_[kernels::kRedosInRun];
  }

  void ask_for_room() {
    const auto raise = [this](Index& capacity, kernels::Counter counter) {
      const std::uint64_t needed = counters_[counter];
      if (needed == kernels::kNoIndex) throw RunError("too many contacts for 32-bit indices; use fewer bodies");
      // Those that are nearly full grow too, since any growth lays out all the scratch again.
      const std::uint64_t slack = needed / (needed < kLarge ? 4 : 16);
      if (needed + slack / 2 > capacity)
        capacity = static_cast<Index>(std::min<std::uint64_t>(needed + slack, kernels::kNoIndex - 1));
    };
    raise(wanted_.pairs, kernels::kPairs);
    raise(wanted_.manifolds, kernels::kManifolds);
    raise(wanted_.contacts, kernels::kContacts);
    raise(wanted_.points, kernels::kPoints);
    raise(wanted_.row_lines, kernels::kRowLines);
    raise(wanted_.slots, kernels::kSlots);
    raise(wanted_.chunks, kernels::kChunks);
    raise(wanted_.nudges, kernels::kAnyDebt);
    has_room_ = false;
    batch_ = 1;
  }

  // Does what the last batch asked for. Each chore may fail for want of memory, and is then done on the next call.
  void get_ready() {
    counters_[kernels::kHalt] = kernels::kRunning;
    if (counters_[kernels::kNewSleepers] != 0) kernels::set_aside_new_sleepers(device_, world_, counters_);
    if (counters_[kernels::kStaleRoster] != 0) renew_roster();
    if (joints_are_misplaced_) joints_.follow_bodies();
    joints_are_misplaced_ = false;
    if (!has_room_) pipeline_.reserve(wanted_);
    has_room_ = true;
  }

  void renew_roster() {
    // An island is named after one of its bodies, which may be about to go.
    if (counters_[kernels::kWakeBodies] != 0) {
      world_.counters.write(device_, counters_.data(), kernels::kFirstScratch);
      pipeline_.wake_disturbed_islands();
      counters_[kernels::kSleepers] = world_.counters.read_one(device_, kernels::kSleepers);
      counters_[kernels::kWakeBodies] = 0;
    }
    has_room_ = false;
    joints_are_misplaced_ = true;
    roster_.renew(device_, world_, counters_);
  }

  template <class T>
  [[nodiscard]] std::vector<T> read_all(const kernels::Buffer<T, Device>& buffer) const {
    return buffer.read(device_, buffer.size());
  }

  [[nodiscard]] BodyImage read_identities() const {
    BodyImage bodies;
    bodies.id = read_all(world_.bodies.id);
    bodies.traits = read_all(world_.bodies.traits);
    return bodies;
  }

  [[nodiscard]] ContactImage read_contacts(const kernels::ContactListBuffers<Device>& list, kernels::Counter contacts,
                                           kernels::Counter points) const {
    return {list.contacts.read(device_, counters_[contacts]), list.points.read(device_, counters_[points])};
  }

  [[nodiscard]] std::uint32_t id_of(Index body) const { return world_.bodies.id.read_one(device_, body); }

  Device device_;
  RosterKeeper roster_;
  kernels::WorldBuffers<Device> world_;
  kernels::Pipeline<Device> pipeline_;
  JointKeeper<Device> joints_;
  bool joints_are_misplaced_ = false;
  Readout readout_;
  std::vector<Index> counters_;  // as the last batch left them
  kernels::Capacity wanted_;
  bool has_room_ = false;
  Index batch_ = 1;
  std::uint64_t revision_ = 0;
  std::uint64_t steps_done_ = 0;
  std::uint64_t epa_fallbacks_ = 0;
  std::uint64_t steps_redone_ = 0;
};

}  // namespace scree
