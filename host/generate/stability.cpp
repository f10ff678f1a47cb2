#include "host/generate/stability.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "host/base/field_error.h"
#include "host/generate/elasticity.h"
#include "host/model/ranges.h"

namespace scree::model {
namespace {

constexpr double kDefaultShare = 0.4;  // of the stable step, which is too coarse to be accurate
// The fastest mode of close-packed balls with friction, over k/m. Hertz's contacts are stiffer sideways.
constexpr double kLinearPacking = 16;
constexpr double kHertzPacking = 40;
constexpr double kRayleighShare = 0.3;  // stable in such a pack up to overlaps of 4% of a radius

Mode larger(const Mode& a, const Mode& b) {
  return {std::max(a.stiffness, b.stiffness), std::max(a.damping, b.damping)};
}

template <class Visit>
void each_body(const Model& model, Visit visit) {
  std::ranges::for_each(model.bodies, visit);
  for (const ModelEmitter& emitter : model.emitters) std::ranges::for_each(emitter.smallest, visit);
}

// Quadratic drag is taken at the starting speed or the terminal one, whichever is higher.
Mode fastest_drag_mode(const Model& model) {
  const ModelSettings& settings = model.settings;
  Mode fastest;
  each_body(model, [&](const ModelBody& body) {
    if (body.type != BodyType::kParticle) return;
    const double quadratic = std::max(settings.quadratic_drag * glm::distance(body.velocity, settings.wind),
                                      std::sqrt(settings.quadratic_drag * body.mass * glm::length(settings.gravity)));
    fastest = larger(fastest, {0, (settings.drag + 2 * quadratic) / body.mass});
  });
  return fastest;
}

// The mass of a solid ball that contacts shake as quickly. Each part of a clump may have contacts of its own.
double shaken_mass(const ModelBody& body, const ModelShape& shape) {
  if (body.type == BodyType::kParticle) return body.mass;
  const double arm = shape.bounding_radius * body.scale;
  const double turning = arm * arm / std::min({body.inertia.x, body.inertia.y, body.inertia.z});
  return 1 /
         (std::max(1 / body.mass, turning / 2.5) * static_cast<double>(std::max<std::size_t>(shape.parts.size(), 1)));
}

double largest_ball(const Model& model, const ModelShape& shape) {
  double radius = shape.radius;
  for (const ModelPart& part : shape.parts) radius = std::max(radius, model.shapes[part.shape].radius);
  return radius;
}

// The time that a surface wave takes to run halfway round a ball.
double rayleigh_time(double mass, double radius, double shear_modulus, double poisson_ratio) {
  const double density = mass / (4.0 / 3 * std::numbers::pi * radius * radius * radius);
  return std::numbers::pi * radius * std::sqrt(density / shear_modulus) / (0.1631 * poisson_ratio + 0.8766);
}

// Each body is taken in a dense pack of the scene's stiffest material, with its strongest dashpot.
Mode fastest_contact_mode(const Model& model) {
  const std::vector<Elasticity> materials = elasticities(model);
  if (materials.empty()) return {};
  double least_compliance = std::numeric_limits<double>::infinity();
  double most_dashpot = 0;
  each_body(model, [&](const ModelBody& body) {
    least_compliance = std::min(least_compliance, materials[body.material].normal_compliance);
    most_dashpot = std::max(most_dashpot, materials[body.material].dashpot.value_or(0));
  });

  Mode fastest;
  each_body(model, [&](const ModelBody& body) {
    if (!body.has_mass()) return;
    const Elasticity& own = materials[body.material];
    const ModelShape& shape = model.shapes[body.shape];
    const double mass = shaken_mass(body, shape);
    double stiffness = 1 / (own.normal_compliance + least_compliance);
    double packing = kLinearPacking;
    if (model.settings.contact_model == ContactModel::kHertz) {
      const double nu = model.materials[body.material].poisson_ratio;
      const double time = rayleigh_time(mass, largest_ball(model, shape) * body.scale, stiffness * (1 - nu) / 2, nu);
      const double frequency = 2 / (kRayleighShare * time);
      packing = kHertzPacking;
      stiffness = frequency * frequency * mass / packing;
    }
    const double from_restitution = own.dashpot ? 0 : 2 * own.damping_ratio * std::sqrt(stiffness * body.mass / 2);
    fastest =
        larger(fastest, {packing * stiffness / mass, kLinearPacking * std::max(most_dashpot, from_restitution) / mass});
  });
  return fastest;
}

// Any number is stable, but past this hω the linear solve is cut short, and contacts fight the springs.
std::uint32_t implicit_substeps(const Model& model) {
  constexpr double kMostPhase = 40;
  constexpr double kMostSubsteps = 64;
  const double wanted = std::ceil(model.settings.dt * std::sqrt(fastest_spring_mode(model).stiffness) / kMostPhase);
  return std::max(model.settings.substeps, static_cast<std::uint32_t>(std::min(wanted, kMostSubsteps)));
}

[[noreturn]] void refuse(const Scene& scene, double limit, double needed) {
  const Settings& settings = scene.settings;
  const bool penalty = settings.contact_model != ContactModel::kImpulse;
  const std::uint32_t substeps = settings.substeps.value_or(kMaxSubsteps);
  constexpr double kRoundDown = 0.995;  // so that the three digits shown are safe
  std::string remedy = fmt::format("use a dt of at most {:.3g}", kRoundDown * limit * substeps);
  if (needed <= kMaxSubsteps) remedy += fmt::format(", or at least {} substeps", needed);
  remedy += penalty ? ", or softer materials" : R"(, or the integrator "implicit_euler")";
  throw FieldError(
      scene, {Part::kSettings}, needed <= kMaxSubsteps ? "substeps" : "dt",
      fmt::format("the {} are stable only in substeps of up to {:.3g} s, and with {}{} they take {:.3g} s; {}",
                  penalty ? "penalty contacts" : "forces on the particles", kRoundDown * limit,
                  settings.substeps ? "" : "the limit of ", substeps, settings.dt / substeps, remedy));
}

}  // namespace

double Mode::stable_step() const {
  const double rate = damping + std::sqrt(damping * damping + 4 * stiffness);
  return rate > 0 ? 4 / rate : std::numeric_limits<double>::infinity();
}

// Gershgorin's bound, which is exact for one spring to an anchor or between equal masses.
Mode fastest_spring_mode(const Model& model) {
  if (model.springs.empty()) return {};
  const auto mobility = [&](std::uint32_t id) {
    const bool fixed = id == ModelSpring::kAnchored || model.bodies[id].lock_position == std::array{true, true, true};
    return fixed ? 0 : 1 / std::sqrt(model.bodies[id].mass);
  };
  std::vector<Mode> sums(model.bodies.size());
  Mode fastest;
  for (const ModelSpring& spring : model.springs) {
    for (const std::uint32_t end : {spring.a, spring.b}) {
      if (end == ModelSpring::kAnchored) continue;
      const double inverse_mass = mobility(end) * (mobility(spring.a) + mobility(spring.b));
      sums[end].stiffness += spring.stiffness * inverse_mass;
      sums[end].damping += spring.damping * inverse_mass;
      fastest = larger(fastest, sums[end]);
    }
  }
  return fastest;
}

std::uint32_t stable_substeps(const Scene& scene, const Model& model) {
  const ModelSettings& settings = model.settings;
  if (settings.integrator == Integrator::kImplicitEuler)
    return scene.settings.substeps.value_or(implicit_substeps(model));
  Mode fastest;
  for (const Mode& mode : {fastest_spring_mode(model), fastest_drag_mode(model), fastest_contact_mode(model)}) {
    fastest = {fastest.stiffness + mode.stiffness, fastest.damping + mode.damping};
  }
  const double limit = fastest.stable_step() * (settings.integrator == Integrator::kRk4 ? 1.3 : 1);
  const double needed = std::floor(settings.dt / limit) + 1;
  if (needed > scene.settings.substeps.value_or(kMaxSubsteps)) refuse(scene, limit, needed);
  if (scene.settings.substeps) return settings.substeps;
  const double least = settings.contact_model == ContactModel::kImpulse ? settings.substeps : 1;
  return static_cast<std::uint32_t>(
      std::clamp<double>(std::ceil(settings.dt / (kDefaultShare * limit)), least, kMaxSubsteps));
}

}  // namespace scree::model
