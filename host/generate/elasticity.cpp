#include "host/generate/elasticity.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

namespace scree::model {
namespace {

// The textbook formula holds for a dashpot that pulls as the bodies part. Ours lets go, so an impact is simulated.
double restitution_at(double damping_ratio, bool hertz) {
  constexpr double kStep = 5e-4;
  double depth = 0.5 * kStep;
  double speed = 1;
  while (depth > 0) {
    const double stiffness = hertz ? std::sqrt(depth) : 1;
    const double force = stiffness * depth * (hertz ? 2.0 / 3 : 1) + 2 * damping_ratio * std::sqrt(stiffness) * speed;
    if (force <= 0) break;
    speed -= force * kStep;
    depth += speed * kStep;
  }
  return -speed;
}

class DampingTable {
 public:
  explicit DampingTable(bool hertz) {
    restitution_[0] = 1;
    for (std::size_t i = 1; i <= kIntervals; ++i)
      restitution_.at(i) = restitution_at(static_cast<double>(i) / kIntervals, hertz);
  }

  [[nodiscard]] double ratio_for(double restitution) const {
    const auto below = static_cast<std::size_t>(std::ranges::upper_bound(restitution_, restitution, std::greater()) -
                                                restitution_.begin());
    if (below > kIntervals) return 1;
    const double above = restitution_.at(below - 1);
    return (static_cast<double>(below - 1) + (above - restitution) / (above - restitution_.at(below))) / kIntervals;
  }

 private:
  static constexpr std::size_t kIntervals = 32;

  std::array<double, kIntervals + 1> restitution_{};  // at evenly spaced ratios from 0 to 1
};

}  // namespace

std::vector<Elasticity> elasticities(const Model& model) {
  if (model.settings.contact_model == ContactModel::kImpulse) return {};
  const bool hertz = model.settings.contact_model == ContactModel::kHertz;
  const DampingTable table(hertz);
  std::vector<Elasticity> result;
  for (const Material& material : model.materials) {
    const double ratio = table.ratio_for(material.restitution);
    const double nu = material.poisson_ratio;
    if (hertz) {
      result.push_back({(1 - nu * nu) / (2 * material.youngs_modulus),
                        (2 - nu) * (1 + nu) / (4 * material.youngs_modulus),
                        {},
                        ratio});
    } else {
      // With 2/7 of the stiffness, a ball's surface swings sideways as fast as it does in and out.
      result.push_back({0.5 / material.stiffness, 3.5 * 0.5 / material.stiffness, material.damping, ratio});
    }
  }
  return result;
}

}  // namespace scree::model
