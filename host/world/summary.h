#pragma once

#include <span>

#include "host/model/model.h"
#include "scree/world.h"

namespace scree {

// Keeps of a model only what energies need. Bodies of fills and emitters are made again, and so take no memory.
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
  std::vector<ModelFill> generators_;  // the fills, then the emitters
  std::vector<Attractor> attractors_;
  std::vector<ModelSpring> springs_;
  std::vector<Mass> masses_;   // of the listed bodies
  std::vector<Frame> frames_;  // by shape
};

// Takes the contact points in their order, in pieces that may be cut anywhere.
class ContactTally {
 public:
  void add(std::span<const ContactPoint> points);
  // After the last piece.
  void finish(Summary& summary);

 private:
  struct Pair {
    std::uint32_t a = 0;
    std::uint32_t b = 0;
    double overlap = 0;
    bool pushing = false;
  };

  void close_pair();

  Pair pair_;
  std::size_t contacts_ = 0;
  std::size_t overlapping_ = 0;
  double total_overlap_ = 0;
  double max_overlap_ = 0;
};

}  // namespace scree
