#include "host/world/readout.h"

#include <algorithm>

namespace scree {
namespace {

Vec3 to_api(const glm::dvec3& v) { return {v.x, v.y, v.z}; }
std::array<float, 3> to_array(const glm::vec3& v) { return {v.x, v.y, v.z}; }

}  // namespace

Readout::Readout(const Model& model) : dt_(model.settings.dt) {
  for (const ModelShape& shape : model.shapes) centres_.push_back(shape.centre);
}

void Readout::fill_bodies(const BodyImage& bodies, State& state) const {
  const auto count = static_cast<std::size_t>(std::ranges::count_if(bodies.traits, &kernels::BodyTraits::exists));
  const auto resize = [count](auto&... arrays) { (arrays.resize(count), ...); };
  resize(state.id, state.shape, state.scale, state.position, state.orientation, state.velocity, state.angular_velocity);
  for (std::size_t from = 0, to = 0; to < count; ++from) {
    if (!bodies.traits[from].exists()) continue;
    const kernels::Float4 position = bodies.position[from];
    const kernels::Float4 turn = bodies.orientation[from];
    const glm::dvec3 centre = centres_[bodies.traits[from].shape] * double{position.w};
    const bool centred = centre == glm::dvec3(0);
    state.id[to] = bodies.id[from];
    state.shape[to] = bodies.traits[from].shape;
    state.scale[to] = position.w;
    state.position[to] =
        to_array(centred ? position.xyz() : glm::vec3(glm::dvec3(position.xyz()) - glm::dquat(turn.quat()) * centre));
    state.orientation[to] = {turn.x, turn.y, turn.z, turn.w};
    state.velocity[to] = to_array(bodies.velocity[from].linear.xyz());
    state.angular_velocity[to] = to_array(bodies.velocity[from].angular.xyz());
    ++to;
  }
}

std::vector<ContactPoint> Readout::contact_points(const BodyImage& bodies, const ContactImage& last_step,
                                                  const ContactImage& dormant) const {
  std::vector<ContactPoint> result;
  result.reserve(last_step.points.size() + dormant.points.size());
  auto awake = last_step.contacts.begin();
  for (const kernels::CachedContact& contact : dormant.contacts) {
    if (!bodies.traits[contact.key.a].has_slept() && !bodies.traits[contact.key.b].has_slept()) continue;
    for (; awake != last_step.contacts.end() && awake->key < contact.key; ++awake)
      add_points(bodies, *awake, last_step, result);
    add_points(bodies, contact, dormant, result);
  }
  for (; awake != last_step.contacts.end(); ++awake) add_points(bodies, *awake, last_step, result);
  return result;
}

void Readout::add_points(const BodyImage& bodies, const kernels::CachedContact& contact, const ContactImage& source,
                         std::vector<ContactPoint>& result) const {
  const auto [a, b, parts] = contact.key;
  const glm::dvec3 normal(contact.normal);
  const double way = a < b ? 1 : -1;
  for (kernels::Index j = 0; j < contact.points; ++j) {
    const kernels::CachedPoint& point = source.points[contact.first_point + j];
    const glm::dvec3 on_a = glm::dvec3(bodies.origin[a].xyz()) + glm::dvec3(point.arm);
    result.push_back({.a = bodies.id[std::min(a, b)],
                      .b = bodies.id[std::max(a, b)],
                      .position = to_api(on_a + normal * (0.5 * point.separation)),
                      .normal = to_api(normal * way),
                      .separation = point.separation,
                      .force = to_api(glm::dvec3(point.step_impulse) * (way / dt_))});
  }
}

}  // namespace scree
