// World's calls on bodies, paths and sensors.
#include "host/api/world_impl.h"

namespace scree {
namespace {

Vec3 as_vec3(const glm::dvec3& v) { return {v.x, v.y, v.z}; }

}  // namespace

bool World::has_body(std::uint32_t id) const { return impl_->bodies.has(id); }

std::optional<std::uint32_t> World::find_body(std::string_view name) const { return impl_->bodies.find(name); }

BodyState World::body(std::uint32_t id) const {
  bool asleep = false;
  const ModelBody body = impl_->bodies.read(id, asleep);
  const glm::dquat& turn = body.orientation;
  // Rounded as a State's is.
  const glm::vec3 origin(Departure::of(body, id, 0, impl_->stock.shapes()[body.shape]).position);
  return {body.type,
          asleep,
          {as_vec3(origin), {turn.x, turn.y, turn.z, turn.w}},
          as_vec3(body.centre),
          as_vec3(body.velocity),
          as_vec3(body.angular_velocity),
          body.mass};
}

std::uint32_t World::add_bodies(std::span<const Body> bodies) { return impl_->bodies.add(bodies); }

const std::vector<BodyRange>& World::added_bodies() const { return impl_->bodies.added(); }

void World::remove_bodies(std::span<const std::uint32_t> ids) {
  impl_->bodies.remove(ids);
  for (const std::uint32_t id : ids) impl_->paths.end_path(id);
}

void World::set_type(std::uint32_t id, BodyType type) {
  if (!impl_->bodies.set_type(id, type)) return;
  impl_->paths.end_path(id);
  impl_->joints.retype(id, type == BodyType::kDynamic);
}

void World::set_pose(std::uint32_t id, const Pose& pose) { set_poses(std::array{BodyTarget{id, pose}}); }

void World::set_velocity(std::uint32_t id, const Vec3& velocity, const Vec3& angular_velocity) {
  set_velocities(std::array{BodyVelocity{id, velocity, angular_velocity}});
}

void World::set_poses(std::span<const BodyTarget> poses) {
  for (const BodyTarget& row : poses) impl_->bodies.check(row);
  for (const BodyTarget& row : poses) {
    impl_->bodies.set_pose(row.body, row.pose);
    impl_->paths.end_path(row.body);
  }
}

void World::set_velocities(std::span<const BodyVelocity> velocities) {
  for (const BodyVelocity& row : velocities) impl_->bodies.check(row);
  for (const BodyVelocity& row : velocities) {
    impl_->bodies.set_velocity(row);
    impl_->paths.end_path(row.body);
  }
}

void World::apply_forces(std::span<const Load> loads) { impl_->bodies.apply(loads, kernels::EditKind::kForce); }

void World::apply_force(std::uint32_t id, const Vec3& force, const std::optional<Vec3>& point) {
  apply_forces(std::array{Load{.body = id, .linear = force, .point = point}});
}

void World::apply_torque(std::uint32_t id, const Vec3& torque) {
  apply_forces(std::array{Load{.body = id, .angular = torque}});
}

void World::apply_impulses(std::span<const Load> loads) { impl_->bodies.apply(loads, kernels::EditKind::kImpulse); }

void World::apply_impulse(std::uint32_t id, const Vec3& impulse, const std::optional<Vec3>& point) {
  apply_impulses(std::array{Load{.body = id, .linear = impulse, .point = point}});
}

void World::apply_angular_impulse(std::uint32_t id, const Vec3& impulse) {
  apply_impulses(std::array{Load{.body = id, .angular = impulse}});
}

void World::blast(const Blast& blast) { impl_->bodies.blast(blast); }

void World::set_target(std::uint32_t id, const Pose& pose) { set_targets(std::array{BodyTarget{id, pose}}); }

void World::set_targets(std::span<const BodyTarget> targets) { impl_->paths.set_targets(targets); }

void World::set_path(std::uint32_t id, const Path& path) { impl_->paths.set_path(id, path); }

void World::set_spring_target(std::uint32_t id, const SpringTarget& target) {
  impl_->paths.set_spring_target(id, target);
}

void World::clear_path(std::uint32_t id) {
  impl_->bodies.entry(id);
  impl_->paths.end_path(id);
}

Pose World::path_pose(std::uint32_t id, double time) const { return impl_->paths.pose_at(id, time); }

std::uint32_t World::add_sensor(const Sensor& sensor) { return impl_->sensors.add(sensor); }

void World::remove_sensor(std::uint32_t id) { impl_->sensors.remove(id); }

void World::move_sensor(std::uint32_t id, const Pose& pose) { impl_->sensors.move(id, pose); }

Sensor World::sensor(std::uint32_t id) const { return impl_->sensors.given(id); }

std::optional<std::uint32_t> World::find_sensor(std::string_view name) const { return impl_->sensors.find(name); }

std::vector<std::uint32_t> World::bodies_in(std::uint32_t sensor) const { return impl_->sensors.bodies_in(sensor); }

void World::set_contact_events(const std::optional<ContactFilter>& filter) {
  impl_->sensors.set_contact_filter(filter);
}

}  // namespace scree
