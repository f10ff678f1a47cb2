#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "host/sim/pack.h"
#include "host/sim/pack_list.h"

namespace scree {

// N worlds, in as few packs as keep each one's bits. World and Worlds are views of it.
class Simulation {
 public:
  // A lone world. Its errors do not name it, and a failed step does not stop it.
  Simulation(const Scene& scene, const WorldOptions& options, Placing placing = Placing::kAlways);
  explicit Simulation(PackList list);

  double step_seconds = 0;

  [[nodiscard]] std::uint32_t size() const { return size_of(addresses_); }
  // Throws InputError if there is no such world.
  [[nodiscard]] PackedWorld& world(std::uint32_t number) const;
  [[nodiscard]] std::vector<Pack*> packs() const;
  // visit(pack, the number of each of its worlds). Those of worlds that have moved out come last.
  void each_pack(const std::function<void(Pack&, std::span<const std::uint32_t>)>& visit) const;
  [[nodiscard]] WorldInfo info(std::uint32_t number) const;
  [[nodiscard]] std::uint64_t resets(std::uint32_t number) const;
  [[nodiscard]] Profile profile() const;
  [[nodiscard]] DeviceState device_state() const;

  // Returns action(world), whose InputError then names the world and its step.
  template <class Action>
  auto in(std::uint32_t number, Action action) const {  // NOLINT(modernize-use-nodiscard)
    PackedWorld& own = world(number);
    try {
      return action(own);
    } catch (const InputError& refusal) {
      if (own.pack->is_lone) throw;
      throw InputError(fmt::format("world {}, after step {}: {}", number, own.steps_done(), refusal.what()));
    }
  }

  // make(world, the pack's id), unless the world has stopped.
  template <class Change>
  void change(std::uint32_t number, Kind kind, std::uint32_t id, Change make) const {
    in(number, [&](PackedWorld& own) {
      if (kind != kOfJoint) static_cast<void>(own.pack->drivable());
      const std::uint32_t found = own.pack_id(kind, id);
      if (!own.remains) make(own, found);
    });
  }

  std::vector<WorldFailure> step(std::uint64_t count);
  void stop(std::span<const std::uint32_t> numbers);
  void reset(std::span<const std::uint32_t> numbers);

  // The scenes are by SavedWorld::scene. A lone world does not keep its own.
  std::vector<SavedWorld> save(std::vector<Scene>& scenes) const;
  // Before the first step, with one for each world. Throws InputError if one is damaged.
  void restore(std::vector<SavedWorld> saved);

  // simulation_changes.cpp. `numbers` has a world for each item, but for a lone world. All are checked first.
  using Numbers = std::span<const std::uint32_t>;
  std::uint32_t add(std::uint32_t number, std::span<const Body> bodies);
  std::uint32_t add(std::uint32_t number, const Joint& joint) const;    // NOLINT(modernize-use-nodiscard)
  std::uint32_t add(std::uint32_t number, const Sensor& sensor) const;  // NOLINT(modernize-use-nodiscard)
  void remove_bodies(Numbers numbers, std::span<const std::uint32_t> ids) const;
  void set_poses(Numbers numbers, std::span<const BodyTarget> poses) const;
  void set_velocities(Numbers numbers, std::span<const BodyVelocity> velocities) const;
  void apply(Numbers numbers, std::span<const Load> loads, kernels::EditKind kind) const;
  void set_targets(Numbers numbers, std::span<const BodyTarget> targets) const;
  void set_motors(Numbers numbers, std::span<const JointMotor> motors) const;
  void blast(std::uint32_t number, const Blast& blast) const;
  void set_path(std::uint32_t number, std::uint32_t id, const Path& path) const;
  void set_spring_target(std::uint32_t number, std::uint32_t id, const SpringTarget& target) const;
  void set_joint(std::uint32_t number, std::uint32_t id, const JointSettings& settings) const;
  void remove_joint(std::uint32_t number, std::uint32_t id) const;
  void move_sensor(std::uint32_t number, std::uint32_t id, const Pose& pose) const;
  void remove_sensor(std::uint32_t number, std::uint32_t id) const;

 private:
  struct Home {
    std::unique_ptr<Pack> pack;
    std::vector<std::uint32_t> numbers;  // by place
  };

  // By home, the places of these worlds there.
  [[nodiscard]] std::map<std::uint32_t, std::vector<std::uint32_t>> by_home(
      std::span<const std::uint32_t> numbers) const;
  // Gives a world a pack of its own. It is for the caller to stop it at home.
  void move_out(std::uint32_t number, SavedState state);
  void require_one_each(Numbers numbers, std::size_t items) const;
  template <class Item, class Check, class Change>
  void change_bodies(Numbers numbers, std::span<const Item> items, Check check, Change make) const;

  WorldOptions options_;
  std::vector<Home> homes_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> addresses_;  // by world: a home, and a place in it
  // By world, those whose added bodies would have changed the others' bits. A reset takes them home.
  std::map<std::uint32_t, std::unique_ptr<Pack>> away_;
  std::map<std::uint32_t, std::uint64_t> resets_;  // by world
};

}  // namespace scree
