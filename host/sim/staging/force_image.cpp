#include "host/sim/staging/force_image.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "host/generate/elasticity.h"
#include "host/generate/stability.h"
#include "host/model/vectors.h"

namespace scree {
namespace {

using kernels::Index;
using kernels::SpringLink;

static_assert(static_cast<int>(kernels::Scheme::kImplicitEuler) == static_cast<int>(Integrator::kImplicitEuler));
static_assert(static_cast<int>(kernels::ContactLaw::kHertz) == static_cast<int>(ContactModel::kHertz));

void number_knots(const std::vector<ModelSpring>& springs, kernels::Layout& layout) {
  Index lowest = kernels::kNoIndex;
  Index highest = 0;
  for (const ModelSpring& spring : springs) {
    const Index b = spring.b == ModelSpring::kAnchored ? spring.a : spring.b;
    lowest = std::min({lowest, spring.a, b});
    highest = std::max({highest, spring.a, b});
  }
  layout.first_knot_id = lowest;
  layout.knots = highest - lowest + 1;
  layout.knot_chunk = static_cast<Index>(std::ceil(std::sqrt(layout.knots)));
}

void add_springs(const std::vector<ModelSpring>& springs, const kernels::Layout& layout, ForceImage& image) {
  const Index first_id = layout.first_knot_id;
  image.body_of_knot.resize(layout.knots);
  std::iota(image.body_of_knot.begin(), image.body_of_knot.end(), first_id);
  image.first_link.resize(layout.knots + 1);
  for (const ModelSpring& spring : springs) {
    ++image.first_link[spring.a - first_id + 1];
    if (spring.b != ModelSpring::kAnchored) ++image.first_link[spring.b - first_id + 1];
  }
  std::partial_sum(image.first_link.begin(), image.first_link.end(), image.first_link.begin());

  image.links.resize(image.first_link.back());
  std::vector<Index> next = image.first_link;
  for (const ModelSpring& spring : springs) {
    const auto link = [&](Index id, Index other) {
      image.links[next[id - first_id]++] = {other, static_cast<float>(spring.stiffness),
                                            static_cast<float>(spring.damping), static_cast<float>(spring.rest_length)};
    };
    if (spring.b == ModelSpring::kAnchored) {
      link(spring.a, SpringLink::kAnchor + size_of(image.anchors));
      image.anchors.push_back(to_float4(spring.anchor));
    } else {
      link(spring.a, spring.b - first_id);
      link(spring.b, spring.a - first_id);
    }
  }
}

// Conjugate gradients reach their tolerance in five times the root of the condition number.
Index implicit_iterations(const Model& model, Index knots) {
  constexpr double kMost = 256;
  const double h = model.settings.dt / model.settings.substeps;
  const model::Mode fastest = model::fastest_spring_mode(model);
  const double condition = 1 + h * (fastest.damping + h * fastest.stiffness);
  return static_cast<Index>(std::min({std::ceil(5 * std::sqrt(condition)), 6.0 * knots, kMost}));
}

}  // namespace

bool has_force_field(const Model& model) {
  const ModelSettings& settings = model.settings;
  return settings.drag > 0 || settings.quadratic_drag > 0 || !model.attractors.empty() || !model.springs.empty();
}

ForceImage make_force_image(const Model& model, kernels::Layout& layout) {
  const ModelSettings& settings = model.settings;
  layout.contact_law = static_cast<kernels::ContactLaw>(settings.contact_model);
  layout.scheme = static_cast<kernels::Scheme>(settings.integrator);
  layout.has_force_field = has_force_field(model);
  ForceImage image;
  for (const Attractor& attractor : model.attractors) {
    image.attractors.push_back({model::to_glm(attractor.position), static_cast<float>(attractor.strength),
                                static_cast<float>(attractor.softening * attractor.softening)});
  }
  if (!model.springs.empty()) {
    number_knots(model.springs, layout);
    add_springs(model.springs, layout, image);
    if (settings.integrator == Integrator::kImplicitEuler)
      layout.implicit_iterations = implicit_iterations(model, layout.knots);
  }
  for (const model::Elasticity& material : model::elasticities(model)) {
    image.elasticity.push_back(
        {static_cast<float>(material.normal_compliance), static_cast<float>(material.shear_compliance),
         static_cast<float>(material.dashpot.value_or(-1)), static_cast<float>(material.damping_ratio)});
  }
  return image;
}

}  // namespace scree
