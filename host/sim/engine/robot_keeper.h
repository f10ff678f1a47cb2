#pragma once

#include <map>

#include "host/sim/engine/robot_port.h"
#include "host/sim/engine/stepper.h"
#include "kernels/core/device/launch_count.h"
#include "kernels/lifecycle/robots/reading.h"
#include "kernels/lifecycle/robots/writing.h"

namespace scree {

template <class Device>
class RobotKeeper final : public RobotPort {
 public:
  using Index = kernels::Index;

  explicit RobotKeeper(Stepper<Device>& stepper) : own_(stepper) {}

  void select(std::uint32_t robot, const std::function<StagedRobots()>& stage) override {
    kept_ = &by_robot_[robot];
    if (kept_->layouts == own_.joints.layouts()) return;
    StagedRobots staged = stage();
    const std::vector<ModelJoint>& table = own_.joints.table();
    const auto place_of = [&](Index id) {
      return static_cast<Index>(std::ranges::lower_bound(table, id, {}, &ModelJoint::id) - table.begin());
    };
    for (kernels::RobotInstance& instance : staged.instances) {
      const Index end = place_of(instance.first_joint + instance.joints);
      instance.first_joint = place_of(instance.first_joint);
      if (end - instance.first_joint == instance.joints) continue;
      throw InputError("in world " + std::to_string(instance.row) + " one of the robot's joints has been removed");
    }
    kernels::each_robot_array([&](auto& buffer, const auto& values) { buffer.assign(own_.device, values); },
                              kept_->arrays, staged);
    kept_->robots = kept_->count.of(own_.device, staged.instances.size());
    kept_->layouts = own_.joints.layouts();
  }

  void* room(Room which, std::size_t bytes, const void* from) override {
    Array<std::byte>& buffer = rooms_.at(which);
    if (buffer.size() < bytes) buffer.reset(own_.device, bytes);
    if (from != nullptr) buffer.write(own_.device, static_cast<const std::byte*>(from), bytes);
    return buffer.data();
  }

  void download(void* to, const void* from, std::size_t bytes) override { own_.device.download(to, from, bytes); }

  [[nodiscard]] std::uintptr_t stream() const override {
    if constexpr (requires { own_.device.stream(); }) return reinterpret_cast<std::uintptr_t>(own_.device.stream());
    return 0;
  }

  void read(kernels::RobotRows<float> rows) override {
    const bool sums = rows.part == kernels::RobotPart::kContactForces;
    const kernels::Span<Index> words = sums ? by_body(kernels::kForceWords) : kernels::Span<Index>{};
    const kernels::WorldView world = own_.world.view();
    own_.launch([&] {
      if (sums) {
        own_.device.for_each(world.body_count(), kernels::ClearForces{words});
        own_.device.for_each(cached(), kernels::SumContactForces{world, 0, words});
        own_.device.for_each(count_of(world.counters, kernels::kDormantContacts, world.dormant.contacts.size()),
                             kernels::SumContactForces{world, 1, words});
      }
      own_.device.for_each(kept_->robots, kernels::ReadRobots{view(), rows, words});
    });
  }

  [[nodiscard]] std::optional<std::size_t> first_bad(Values rows, Mask mask) override {
    const kernels::Span<Index> found = by_body(1);
    const Index none = kernels::kNoIndex;
    words_.write(own_.device, &none, 1);
    own_.launch([&] { own_.device.for_each(kept_->robots, kernels::CheckRobotRows{{view(), mask}, rows, found}); });
    const Index first = words_.read_one(own_.device, 0);
    return first != none ? std::optional<std::size_t>(first) : std::nullopt;
  }

  void tune(Values rows, Mask mask) override {
    own_.launch([&] { own_.device.for_each(kept_->robots, kernels::TuneRobots{{view(), mask}, rows}); });
  }

  void place(Values positions, Values velocities, Mask mask, bool restarts) override {
    const kernels::Span<Index> restarted = restarts ? by_body(1) : kernels::Span<Index>{};
    const kernels::WorldView world = own_.world.view();
    own_.launch([&] {
      if (restarts) own_.device.for_each(world.body_count(), kernels::Clear<Index>{restarted});
      own_.device.for_each(kept_->robots, kernels::PlaceRobots{{view(), mask}, positions, velocities, restarted});
      if (restarts) own_.device.for_each(cached(), kernels::VoidContactsOf{world.cache, restarted});
    });
  }

 private:
  template <class T>
  using Array = kernels::Buffer<T, Device>;

  struct Kept {
    kernels::RobotArrays<Array> arrays;
    kernels::LaunchCount<Device> count;
    kernels::Count robots;
    std::uint64_t layouts = 0;  // of the joints, when it was staged
  };

  [[nodiscard]] kernels::RobotView view() const {
    kernels::RobotView made{own_.world.view(), own_.world.joint_view(), {}};
    kernels::each_robot_array([](auto& span, const auto& buffer) { span = buffer.span(); }, made.tables, kept_->arrays);
    return made;
  }

  [[nodiscard]] kernels::Count cached() const {
    return count_of(own_.world.counters.span(), kernels::kCachedContacts, own_.world.cache.contacts.size());
  }

  kernels::Span<Index> by_body(std::size_t words) {
    if (words_.size() < words * own_.world.layout.bodies) words_.reset(own_.device, words * own_.world.layout.bodies);
    return words_.span();
  }

  Stepper<Device>& own_;
  std::map<std::uint32_t, Kept> by_robot_;
  Kept* kept_ = nullptr;
  std::array<Array<std::byte>, kRooms> rooms_;
  Array<Index> words_;
};

}  // namespace scree
