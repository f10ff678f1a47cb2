#pragma once

#include <utility>

#include "host/sim/engine/event_keeper.h"
#include "host/sim/engine/roster.h"
#include "host/sim/engine/script_table.h"
#include "host/sim/engine/world_reader.h"
#include "host/sim/joints/joint_keeper.h"
#include "kernels/pipeline.h"
#include "kernels/sleep/dormant_contacts.h"

namespace scree {

// A world on a device, and the running of its steps. They run in batches with one wait each; a step that outgrows a
// buffer halts the rest of its batch, and is done again once the buffer has grown.
template <class Device>
class Stepper {
 public:
  using Index = kernels::Index;

  template <class... DeviceArguments>
  Stepper(const Model& model, std::uint32_t initial_capacity, DeviceArguments&&... arguments)
      : device(std::forward<DeviceArguments>(arguments)...),
        roster(model),
        world(upload(device, make_device_image(model, roster.packer()))),
        pipeline(device, world),
        joints(device, world),
        events(device, world, model),
        scripts(model),
        counters(world.counters.read(device, kernels::kCounterCount)),
        wanted(first_capacity(initial_capacity, world.layout.bodies)),
        growth_(model, Device::kTile, pipeline.strands(), initial_capacity == 0) {
    joints.replace(model.joints.joints, {});
    get_ready();
  }

  Device device;
  RosterKeeper roster;
  kernels::WorldBuffers<Device> world;
  kernels::Pipeline<Device> pipeline;
  JointKeeper<Device> joints;
  EventKeeper<Device> events;
  ScriptTable scripts;
  std::vector<Index> counters;  // as the last launches left them
  kernels::Capacity wanted;
  std::uint64_t steps_done = 0;
  std::uint64_t epa_fallbacks = 0;
  std::uint64_t steps_redone = 0;
  std::uint64_t allocations = 0;  // of the scratch
  std::uint64_t halts = 0;

  [[nodiscard]] WorldReader<Device> reader() const { return {device, world, counters}; }

  Stop run_until(std::uint64_t last) {
    while (steps_done < last) {
      get_ready();
      const auto steps = static_cast<Index>(std::min<std::uint64_t>(last - steps_done, batch_));
      const Index first = std::exchange(phases_done_, 0);
      launch([&] { first > 0 ? pipeline.record_step(first) : device.run(steps, [this] { pipeline.record_step(); }); });
      if (const Stop stop = answer_halt(); stop.cause != Stop::Cause::kNone) return stop;
    }
    return {};
  }

  // They are launched one by one, outside the recorded step. A halt begins them again.
  Stop run_phases(Index end) {
    get_ready();
    while (phases_done_ < end) {
      const Index first = std::exchange(phases_done_, 0);
      launch([&] { pipeline.record_step(first, end); });
      if (counters[kernels::kHalt] == kernels::kRunning) {
        phases_done_ = end;
      } else if (const Stop stop = answer_halt(); stop.cause != Stop::Cause::kNone) {
        return stop;
      } else {
        get_ready();
      }
    }
    return {};
  }

  // Launches between steps, with the host's counters sent before and read after.
  template <class Launches>
  void launch(Launches launches) {
    for (const auto counter : {kernels::kHalt, kernels::kStepsRun, kernels::kEpaFallbacksInRun, kernels::kRedosInRun}) {
      counters[counter] = 0;
    }
    world.counters.write(device, counters.data(), kernels::kFirstScratch);
    launches();
    counters = world.counters.read(device, kernels::kCounterCount);
    steps_done += counters[kernels::kStepsRun];
    epa_fallbacks += counters[kernels::kEpaFallbacksInRun];
    steps_redone += counters[kernels::kRedosInRun];
    events.collect();
  }

  // Before any change: the last step is then quite finished, and the next has not begun.
  void come_to_rest() {
    if (phases_done_ > 0) give_up_step();
    find_owed_events();
    counters[kernels::kHalt] = kernels::kRunning;
  }

  // Before a change that reads the dormant contacts.
  void set_sleepers_aside() {
    if (counters[kernels::kNewSleepers] != 0) kernels::set_aside_new_sleepers(device, world, counters);
  }

  void renew_roster(Index least_spares = 0) {
    set_sleepers_aside();
    // An island is named after one of its bodies, which may be about to go.
    if (counters[kernels::kWakeBodies] != 0) {
      launch([this] { pipeline.wake_disturbed_islands(); });
      counters[kernels::kWakeBodies] = 0;
    }
    lay_out_again();
    joints_are_misplaced_ = true;
    roster.renew(device, world, counters, least_spares);
  }

  // Before any launch over joints.
  void place_joints() {
    if (joints_are_misplaced_) joints.follow_bodies();
    joints_are_misplaced_ = false;
  }

  // After a change of the layout, or of any size that the scratch follows.
  void lay_out_again() { has_room_ = false; }

 private:
  // On a card without conditional nodes a halted batch still passes through the queue, so batches are short while
  // buffers are growing.
  static constexpr Index kLongestBatch = 64;

  Stop answer_halt() {
    const Index halt = counters[kernels::kHalt];
    batch_ = halt <= kernels::kRedo ? std::min(2 * batch_, kLongestBatch) : 1;
    halts += halt > kernels::kRedo ? 1 : 0;
    owes_events_ = halt == kernels::kEventsNeedRoom;
    find_owed_events();
    if (halt == kernels::kRunning || halt == kernels::kChores || halt == kernels::kEventsNeedRoom) return {};
    give_up_step();
    if (halt >= kernels::kTooManyPairs && world.layout.worlds == 1) forget_tries();
    if (halt == kernels::kTooManyPairs)
      return {Stop::Cause::kTooManyPairs, reader().id_of(counters[kernels::kCrowdedBody])};
    if (halt == kernels::kNonFinite) return {Stop::Cause::kNonFinite, reader().id_of(~counters[kernels::kFaultyBody])};
    if (halt == kernels::kNeedsRoom) {
      growth_.raise(wanted, counters);
      lay_out_again();
    }
    return {};
  }

  void give_up_step() {
    phases_done_ = 0;
    if (world.scripts.tracks.size() > 0) launch([this] { pipeline.end_aims(false); });
  }

  // A failed step must leave no trace. In a pack, the other worlds go on from these.
  void forget_tries() {
    if (std::exchange(counters[kernels::kRedos], 0) == 0) return;
    const std::vector<kernels::Float4> none(world.layout.bodies);
    world.bodies.detour.write(device, none.data(), none.size());
  }

  void find_owed_events() {
    while (owes_events_) {
      events.raise(wanted);
      lay_out_again();
      make_room();
      launch([this] { pipeline.finish_step(); });
      owes_events_ = counters[kernels::kHalt] == kernels::kEventsNeedRoom;
    }
  }

  // Does what the last batch and the caller asked for. Each chore may fail for want of memory, and is then done on the
  // next call.
  void get_ready() {
    if (!events.is_active() && events.table().has_changed()) lay_out_again();
    if (phases_done_ == 0 || !has_room_ || scripts.has_changed()) come_to_rest();
    set_sleepers_aside();
    if (counters[kernels::kStaleRoster] != 0) renew_roster();
    place_joints();
    events.send_changes();
    send_scripts();
    make_room();
  }

  void send_scripts() {
    if (!scripts.has_changed()) return;
    const ScriptImage image = scripts.image();
    kernels::each_script_array([this](auto& buffer, const auto& values) { write_growing(device, buffer, values); },
                               world.scripts, image);
    scripts.note_sent();
  }

  void make_room() {
    if (has_room_) return;
    pipeline.reserve(wanted);
    ++allocations;
    has_room_ = true;
  }

  Growth growth_;
  bool joints_are_misplaced_ = false;
  bool has_room_ = false;
  bool owes_events_ = false;
  Index phases_done_ = 0;  // of the next step, whose scratch holds their results
  Index batch_ = 1;
};

}  // namespace scree
