#pragma once

#include "scree/error.h"
#include "tests/physics/harness.h"

// What the tests of particles and penalty contacts share.
namespace scree::test {

inline std::uint32_t add_particle(Scene& scene, double radius, Body body, const Material& material = {}) {
  body.type = BodyType::kParticle;
  return add(scene, Shape::sphere(radius), body, material);
}

inline Scene with_penalty(Scene scene, ContactModel model, double dt) {
  scene.settings.contact_model = model;
  scene.settings.dt = dt;
  return scene;
}

// The message with which a scene is refused, or nothing.
inline std::string refusal_of(const Scene& scene) {
  try {
    OnBackend::start(scene);
  } catch (const InputError& error) {
    return error.what();
  }
  return {};
}

inline dvec3 total_force(const World& world) {
  dvec3 sum{};
  for (const ContactPoint& point : world.contacts()) sum += from(point.force);
  return sum;
}

}  // namespace scree::test
