#include <set>

#include "host/sim/simulation.h"

namespace scree {

namespace {

std::uint32_t number_at(std::span<const std::uint32_t> numbers, std::size_t i) {
  return numbers.empty() ? 0 : numbers[i];
}

PackedWorld& running(PackedWorld& world) {
  if (world.remains) throw InputError("it has stopped, and takes nothing new; reset it first");
  return world;
}

}  // namespace

void Simulation::require_one_each(Numbers numbers, std::size_t items) const {
  if (numbers.size() != items && !homes_.front().pack->is_lone)
    throw InputError(fmt::format("there are {} worlds for {} items; give one for each", numbers.size(), items));
}

std::uint32_t Simulation::add(std::uint32_t number, std::span<const Body> bodies) {
  const auto check = [&](PackedWorld& own) { return running(own).check(bodies); };
  PackedWorld::Arrivals arrivals = in(number, check);
  PackedWorld& own = world(number);
  Pack& home = *own.pack;
  if (!home.is_lone && !away_.contains(number) && !home.drivable().steps_alike_with(arrivals.bodies, arrivals.fit)) {
    const Events events = home.events(own.place);
    move_out(number, std::move(home.save()[own.place]));
    home.stop({&own.place, 1});
    away_[number]->events(0) = events;
    arrivals = in(number, check);
  }
  return world(number).add(bodies, arrivals);
}

std::uint32_t Simulation::add(std::uint32_t number, const Joint& joint) const {
  return in(number, [&](PackedWorld& own) { return running(own).add(joint); });
}

std::uint32_t Simulation::add(std::uint32_t number, const Sensor& sensor) const {
  return in(number, [&](PackedWorld& own) { return running(own).add(sensor); });
}

void Simulation::remove_bodies(Numbers numbers, std::span<const std::uint32_t> ids) const {
  require_one_each(numbers, ids.size());
  std::set<std::pair<std::uint32_t, std::uint32_t>> listed;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    change(number_at(numbers, i), kOfBody, ids[i], [&](PackedWorld& own, std::uint32_t body) {
      own.pack->bodies.entry(body);
      if (!listed.emplace(number_at(numbers, i), ids[i]).second)
        throw InputError(own.describe(ids[i]) + " is listed twice");
    });
  }
  for (const auto& [number, id] : listed) {
    change(number, kOfBody, id, [](PackedWorld& own, std::uint32_t body) {
      own.pack->bodies.remove(body);
      own.pack->paths.end_path(body);
    });
  }
}

template <class Item, class Check, class Change>
void Simulation::change_bodies(Numbers numbers, std::span<const Item> items, Check check, Change make) const {
  require_one_each(numbers, items.size());
  for (const bool checking : {true, false}) {
    for (std::size_t i = 0; i < items.size(); ++i) {
      change(number_at(numbers, i), kOfBody, items[i].body, [&](PackedWorld& own, std::uint32_t body) {
        Item packed = items[i];
        packed.body = body;
        checking ? check(*own.pack, packed, i) : make(*own.pack, packed);
      });
    }
  }
}

void Simulation::set_poses(Numbers numbers, std::span<const BodyTarget> poses) const {
  change_bodies(
      numbers, poses, [](Pack& pack, const BodyTarget& row, std::size_t /*index*/) { pack.bodies.check(row); },
      [](Pack& pack, const BodyTarget& row) {
        pack.bodies.set_pose(row.body, row.pose);
        pack.paths.end_path(row.body);
      });
}

void Simulation::set_velocities(Numbers numbers, std::span<const BodyVelocity> velocities) const {
  change_bodies(
      numbers, velocities, [](Pack& pack, const BodyVelocity& row, std::size_t /*index*/) { pack.bodies.check(row); },
      [](Pack& pack, const BodyVelocity& row) {
        pack.bodies.set_velocity(row);
        pack.paths.end_path(row.body);
      });
}

void Simulation::apply(Numbers numbers, std::span<const Load> loads, kernels::EditKind kind) const {
  change_bodies(
      numbers, loads, [](Pack& pack, const Load& load, std::size_t i) { pack.bodies.check(load, i); },
      [kind](Pack& pack, const Load& load) { pack.bodies.push(load, kind); });
}

void Simulation::set_targets(Numbers numbers, std::span<const BodyTarget> targets) const {
  change_bodies(
      numbers, targets, [](Pack& pack, const BodyTarget& target, std::size_t i) { pack.paths.check(target, i); },
      [](Pack& pack, const BodyTarget& target) { pack.paths.set_target(target); });
}

void Simulation::set_motors(Numbers numbers, std::span<const JointMotor> motors) const {
  require_one_each(numbers, motors.size());
  for (const bool checking : {true, false}) {
    for (std::size_t i = 0; i < motors.size(); ++i) {
      const std::uint32_t id = motors[i].joint;
      change(number_at(numbers, i), kOfJoint, id, [&](PackedWorld& own, std::uint32_t /*joint*/) {
        JointSettings settings = own.joint(id).settings;
        settings.motor = motors[i].motor;
        checking ? own.check(id, settings) : own.set(id, settings);
      });
    }
  }
}

void Simulation::blast(std::uint32_t number, const Blast& blast) const {
  in(number, [&](const PackedWorld& own) {
    if (!own.remains) own.blast(blast);
  });
}

void Simulation::set_path(std::uint32_t number, std::uint32_t id, const Path& path) const {
  change(number, kOfBody, id, [&](PackedWorld& own, std::uint32_t body) { own.pack->paths.set_path(body, path); });
}

void Simulation::set_spring_target(std::uint32_t number, std::uint32_t id, const SpringTarget& target) const {
  change(number, kOfBody, id,
         [&](PackedWorld& own, std::uint32_t body) { own.pack->paths.set_spring_target(body, target); });
}

void Simulation::set_joint(std::uint32_t number, std::uint32_t id, const JointSettings& settings) const {
  change(number, kOfJoint, id, [&](PackedWorld& own, std::uint32_t /*joint*/) {
    own.check(id, settings);
    own.set(id, settings);
  });
}

void Simulation::remove_joint(std::uint32_t number, std::uint32_t id) const {
  change(number, kOfJoint, id, [&](PackedWorld& own, std::uint32_t /*joint*/) { own.remove_joint(id); });
}

void Simulation::move_sensor(std::uint32_t number, std::uint32_t id, const Pose& pose) const {
  change(number, kOfSensor, id, [&](PackedWorld& own, std::uint32_t /*sensor*/) { own.move_sensor(id, pose); });
}

void Simulation::remove_sensor(std::uint32_t number, std::uint32_t id) const {
  change(number, kOfSensor, id, [&](PackedWorld& own, std::uint32_t /*sensor*/) { own.remove_sensor(id); });
}

}  // namespace scree
