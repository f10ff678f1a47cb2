#pragma once

#include <map>

#include "host/model/model.h"
#include "host/world/narrowing.h"
#include "kernels/state/bodies.h"

namespace scree {

using BodyImage = kernels::BodyArrays<HostArray>;

// Whether its principal moments differ, as floats.
bool is_uneven(const ModelBody& body);

BodyType type_of(const kernels::BodyTraits& traits);

// Turns the model's bodies into the kernels'. It outlives the model, for the bodies that emitters add.
class BodyPacker {
 public:
  explicit BodyPacker(const Model& model);

  void add(const ModelBody& body, std::uint32_t id, BodyImage& image);
  void add_waiting(const ModelBody& body, std::uint32_t id, std::uint64_t due, BodyImage& image);

  // Those of the bodies so far, and of all that the emitters will make.
  [[nodiscard]] const std::vector<kernels::Surface>& surfaces() const { return surfaces_; }

 private:
  using SurfaceKey = std::tuple<std::uint32_t, std::uint32_t, std::uint32_t, double, double, double>;

  kernels::Index surface_of(const ModelBody& body);

  std::vector<Material> materials_;
  bool particles_may_sleep_;
  // Which of the optional arrays the world has.
  bool sleep_;
  bool any_emitters_;
  bool any_corners_;
  std::map<SurfaceKey, kernels::Index> known_surfaces_;
  std::vector<kernels::Surface> surfaces_;
};

}  // namespace scree
