#pragma once

#include "host/model/model.h"
#include "scree/world.h"

namespace scree {

// Keeps of a model only what energies need.
class EnergyMeter {
 public:
  explicit EnergyMeter(const Model& model);
  void add_energies(const State& state, Summary& summary) const;

 private:
  struct Mass {
    float mass;
    glm::vec3 moments;
    bool along_shape_axes;
    bool particle;
  };
  struct Frame {
    glm::dvec3 centre;
    glm::dquat principal_axes;
  };

  static Mass mass_of(const ModelBody& body);
  [[nodiscard]] Mass mass_of(std::uint32_t id) const;
  [[nodiscard]] double attraction(const glm::dvec3& position) const;
  [[nodiscard]] double spring_energy(const State& state) const;

  glm::dvec3 gravity_;
  std::vector<ModelEmitter> emitters_;
  std::vector<Attractor> attractors_;
  std::vector<ModelSpring> springs_;
  std::vector<Mass> masses_;   // of the bodies at the start
  std::vector<Frame> frames_;  // by shape
};

void add_contacts(const std::vector<ContactPoint>& points, Summary& summary);

}  // namespace scree
