// The calls of Worlds that change bodies, paths, joints and sensors.
#include <set>

#include "host/api/worlds_impl.h"
#include "host/scene/validation/validate_drive.h"

namespace scree {
namespace {

void check_one_each(std::size_t worlds, std::size_t items) {
  if (worlds != items)
    throw InputError(fmt::format("there are {} worlds for {} items; give one for each", worlds, items));
}

}  // namespace

std::uint32_t Worlds::Impl::Seat::body(std::uint32_t id) const {
  if (!member().ids.has_own_id(id)) throw InputError(fmt::format("there is no body {}", id));
  return member().ids.merged_id(id);
}

void Worlds::Impl::Seat::check_joint(std::uint32_t id) const {
  if (id >= member().ids.joints.count) throw InputError(fmt::format("there is no joint {}", id));
}

void Worlds::Impl::Seat::check_sensor(std::uint32_t id) const {
  if (id >= member().ids.sensors.count) throw InputError(fmt::format("there is no sensor {}", id));
}

template <class Change>
void Worlds::Impl::change_body(std::uint32_t world, std::uint32_t id, Change change) const {
  in(world, [&](const Seat& own) {
    const std::uint32_t body = own.body(id);
    if (own.remains() == nullptr) change(*own.pack, body);
  });
}

template <class Item, class Check, class Change>
void Worlds::Impl::change_all(std::span<const std::uint32_t> worlds, std::span<const Item> items, Check check,
                              Change change) const {
  check_one_each(worlds.size(), items.size());
  for (const bool checking : {true, false}) {
    for (std::size_t i = 0; i < items.size(); ++i) {
      change_body(worlds[i], items[i].body, [&](Pack& pack, std::uint32_t body) {
        Item merged = items[i];
        merged.body = body;
        checking ? check(pack, merged, i) : change(pack, merged);
      });
    }
  }
}

void Worlds::Impl::apply(std::span<const std::uint32_t> worlds, std::span<const Load> loads,
                         kernels::EditKind kind) const {
  change_all(
      worlds, loads, [](Pack& pack, const Load& load, std::size_t i) { pack.bodies().check(load, i); },
      [kind](Pack& pack, const Load& load) { pack.bodies().push(load, kind); });
}

void Worlds::set_pose(std::uint32_t world, std::uint32_t id, const Pose& pose) {
  set_poses({&world, 1}, std::array{BodyTarget{id, pose}});
}

void Worlds::set_velocity(std::uint32_t world, std::uint32_t id, const Vec3& velocity, const Vec3& angular_velocity) {
  set_velocities({&world, 1}, std::array{BodyVelocity{id, velocity, angular_velocity}});
}

void Worlds::remove_body(std::uint32_t world, std::uint32_t id) { remove_bodies({&world, 1}, {&id, 1}); }

void Worlds::set_poses(std::span<const std::uint32_t> worlds, std::span<const BodyTarget> poses) {
  impl_->change_all(
      worlds, poses, [](Pack& pack, const BodyTarget& row, std::size_t /*index*/) { pack.bodies().check(row); },
      [](Pack& pack, const BodyTarget& row) {
        pack.bodies().set_pose(row.body, row.pose);
        pack.paths().end_path(row.body);
      });
}

void Worlds::set_velocities(std::span<const std::uint32_t> worlds, std::span<const BodyVelocity> velocities) {
  impl_->change_all(
      worlds, velocities, [](Pack& pack, const BodyVelocity& row, std::size_t /*index*/) { pack.bodies().check(row); },
      [](Pack& pack, const BodyVelocity& row) {
        pack.bodies().set_velocity(row);
        pack.paths().end_path(row.body);
      });
}

void Worlds::remove_bodies(std::span<const std::uint32_t> worlds, std::span<const std::uint32_t> ids) {
  check_one_each(worlds.size(), ids.size());
  std::set<std::pair<std::uint32_t, std::uint32_t>> listed;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    impl_->change_body(worlds[i], ids[i], [&](Pack& pack, std::uint32_t body) {
      pack.bodies().entry(body);
      if (!listed.emplace(worlds[i], ids[i]).second)
        throw InputError(pack.bodies().describe(body) + " is listed twice");
    });
  }
  for (const auto& [world, id] : listed) {
    impl_->change_body(world, id, [](Pack& pack, std::uint32_t body) {
      pack.bodies().remove({&body, 1});
      pack.paths().end_path(body);
    });
  }
}

void Worlds::apply_forces(std::span<const std::uint32_t> worlds, std::span<const Load> loads) {
  impl_->apply(worlds, loads, kernels::EditKind::kForce);
}

void Worlds::apply_impulses(std::span<const std::uint32_t> worlds, std::span<const Load> loads) {
  impl_->apply(worlds, loads, kernels::EditKind::kImpulse);
}

void Worlds::blast(std::uint32_t world, const Blast& blast) {
  impl_->in(world, [&](const Impl::Seat& seat) {
    if (seat.remains() != nullptr) return;
    seat.pack->stock().check("blast", [&](const model::Checker& at) { model::check_blast(at, blast); });
    seat.pack->blast(seat.place, blast);
  });
}

void Worlds::set_targets(std::span<const std::uint32_t> worlds, std::span<const BodyTarget> targets) {
  impl_->change_all(
      worlds, targets, [](Pack& pack, const BodyTarget& target, std::size_t i) { pack.paths().check(target, i); },
      [](Pack& pack, const BodyTarget& target) { pack.paths().set_target(target); });
}

void Worlds::set_path(std::uint32_t world, std::uint32_t id, const Path& path) {
  impl_->change_body(world, id, [&](Pack& pack, std::uint32_t body) { pack.paths().set_path(body, path); });
}

void Worlds::set_spring_target(std::uint32_t world, std::uint32_t id, const SpringTarget& target) {
  impl_->change_body(world, id, [&](Pack& pack, std::uint32_t body) { pack.paths().set_spring_target(body, target); });
}

void Worlds::set_joint(std::uint32_t world, std::uint32_t id, const JointSettings& settings) {
  impl_->in(world, [&](const Impl::Seat& seat) {
    seat.check_joint(id);
    if (seat.remains() == nullptr) seat.pack->set_joint(seat.place, id, settings);
  });
}

void Worlds::set_motor(std::uint32_t world, std::uint32_t id, const std::optional<Motor>& motor) {
  set_motors({&world, 1}, std::array{JointMotor{id, motor}});
}

void Worlds::set_motors(std::span<const std::uint32_t> worlds, std::span<const JointMotor> motors) {
  check_one_each(worlds.size(), motors.size());
  for (const bool checking : {true, false}) {
    for (std::size_t i = 0; i < motors.size(); ++i) {
      impl_->in(worlds[i], [&](const Impl::Seat& seat) {
        const std::uint32_t id = motors[i].joint;
        seat.check_joint(id);
        if (seat.remains() != nullptr) return;
        JointSettings settings = seat.pack->joint_settings(seat.place, id);
        settings.motor = motors[i].motor;
        checking ? seat.pack->check_joint(seat.place, id, settings) : seat.pack->set_joint(seat.place, id, settings);
      });
    }
  }
}

void Worlds::move_sensor(std::uint32_t world, std::uint32_t id, const Pose& pose) {
  impl_->in(world, [&](const Impl::Seat& seat) {
    seat.check_sensor(id);
    if (seat.remains() == nullptr) seat.pack->move_sensor(seat.place, id, pose);
  });
}

}  // namespace scree
