// The calls of Worlds that change bodies, paths, joints and sensors.
#include "host/model/validate_drive.h"
#include "host/worlds/worlds_impl.h"

namespace scree {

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
  if (worlds.size() != items.size()) {
    throw InputError(fmt::format("there are {} worlds for {} items; give one for each", worlds.size(), items.size()));
  }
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
  impl_->change_body(world, id, [&](Pack& pack, std::uint32_t body) {
    pack.bodies().set_pose(body, pose);
    pack.paths().end_path(body);
  });
}

void Worlds::set_velocity(std::uint32_t world, std::uint32_t id, const Vec3& velocity, const Vec3& angular_velocity) {
  impl_->change_body(world, id, [&](Pack& pack, std::uint32_t body) {
    pack.bodies().set_velocity(body, velocity, angular_velocity);
    pack.paths().end_path(body);
  });
}

void Worlds::remove_body(std::uint32_t world, std::uint32_t id) {
  impl_->change_body(world, id, [](Pack& pack, std::uint32_t body) {
    pack.bodies().remove({&body, 1});
    pack.paths().end_path(body);
  });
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
  JointSettings settings = impl_->in(world, [&](const Impl::Seat& seat) {
    seat.check_joint(id);
    return seat.pack->joint_settings(seat.place, id);
  });
  settings.motor = motor;
  set_joint(world, id, settings);
}

void Worlds::move_sensor(std::uint32_t world, std::uint32_t id, const Pose& pose) {
  impl_->in(world, [&](const Impl::Seat& seat) {
    seat.check_sensor(id);
    if (seat.remains() == nullptr) seat.pack->move_sensor(seat.place, id, pose);
  });
}

}  // namespace scree
