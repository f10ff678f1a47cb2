#pragma once

#include <utility>

#include "host/world/engine.h"
#include "host/world/upload.h"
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
        world_(upload(device_, make_device_image(model))),
        pipeline_(device_, world_),
        readout_(model),
        counters_(first_counters(world_.layout, Device::kTile)) {
    const Index items = initial_capacity > 0 ? initial_capacity : std::max(world_.layout.bodies, 64U);
    wanted_ = {
        .pairs = items, .manifolds = std::min(items, 64U), .contacts = items, .points = items, .row_lines = items};
    reserve();
  }

  Stop step(std::uint64_t count) override {
    const std::uint64_t last = steps_done_ + count;
    while (steps_done_ < last) {
      if (!has_room_) reserve();
      run(static_cast<Index>(std::min<std::uint64_t>(last - steps_done_, batch_)));
      switch (counters_[kernels::kHalt]) {
        case kernels::kNeedsRoom:
          ask_for_room();
          break;
        case kernels::kTooManyPairs:
          return {Stop::Cause::kTooManyPairs, pipeline_.broad_phase().crowded_body(device_, world_.layout.bodies)};
        case kernels::kNonFinite:
          return {Stop::Cause::kNonFinite, ~counters_[kernels::kFaultyBody]};
        default:
          batch_ = std::min(2 * batch_, kLongestBatch);
      }
    }
    return {};
  }

  [[nodiscard]] std::uint64_t steps_done() const override { return steps_done_; }

  void read_motion(State& state) const override {
    const kernels::BodyBuffers<Device>& bodies = world_.bodies;
    const std::size_t count = state.size();
    readout_.fill_motion(bodies.position.read(device_, count), bodies.orientation.read(device_, count),
                         bodies.velocity.read(device_, count), state);
  }

  [[nodiscard]] std::vector<ContactPoint> contacts() const override {
    return readout_.contact_points(world_.cache.contacts.read(device_, counters_[kernels::kCachedContacts]),
                                   world_.cache.points.read(device_, counters_[kernels::kCachedPoints]),
                                   world_.cache.origin.read(device_, world_.layout.bodies));
  }

  [[nodiscard]] Profile profile() const override {
    Profile profile;
    const auto seconds = device_.stage_seconds();
    for (std::size_t stage = 0; stage < kernels::kStageCount; ++stage) {
      profile.stages.push_back({std::string(kernels::kStageNames[stage]), seconds[stage]});
    }
    profile.memory_bytes = device_.bytes_held();
    profile.candidate_pairs = counters_[kernels::kLastPairs];
    profile.epa_fallbacks = epa_fallbacks_;
    return profile;
  }

  [[nodiscard]] Device& device() { return device_; }
  [[nodiscard]] kernels::Pipeline<Device>& pipeline() { return pipeline_; }

 private:
  using Index = kernels::Index;

  // A halted batch still passes through the card's queue, so batches are short while buffers are growing.
  static constexpr Index kLongestBatch = 64;

  void run(Index steps) {
    counters_[kernels::kHalt] = kernels::kRunning;
    counters_[kernels::kStepsRun] = 0;
    counters_[kernels::kEpaFallbacksInRun] = 0;
    world_.counters.write(device_, counters_.data(), kernels::kFirstScratch);
    device_.run(steps, [this] { pipeline_.record_step(); });
    counters_ = world_.counters.read(device_, kernels::kCounterCount);
    steps_done_ += counters_[kernels::kStepsRun];
    epa_fallbacks_ += counters_[kernels::kEpaFallbacksInRun];
  }

  void ask_for_room() {
    const auto raise = [this](Index& capacity, kernels::Counter counter) {
      const std::uint64_t needed = counters_[counter];
      if (needed == kernels::kNoIndex) throw RunError("too many contacts for 32-bit indices; use fewer bodies");
      if (needed > capacity)
        capacity = static_cast<Index>(std::min<std::uint64_t>(needed + needed / 3, kernels::kNoIndex - 1));
    };
    raise(wanted_.pairs, kernels::kPairs);
    raise(wanted_.manifolds, kernels::kManifolds);
    raise(wanted_.contacts, kernels::kContacts);
    raise(wanted_.points, kernels::kPoints);
    raise(wanted_.row_lines, kernels::kRowLines);
    raise(wanted_.chunks, kernels::kChunks);
    has_room_ = false;
    batch_ = 1;
  }

  void reserve() {
    pipeline_.reserve(wanted_);
    has_room_ = true;
  }

  Device device_;
  kernels::WorldBuffers<Device> world_;
  kernels::Pipeline<Device> pipeline_;
  Readout readout_;
  std::vector<Index> counters_;  // as the last batch left them
  kernels::Capacity wanted_;
  bool has_room_ = false;
  Index batch_ = 1;
  std::uint64_t steps_done_ = 0;
  std::uint64_t epa_fallbacks_ = 0;
};

}  // namespace scree
