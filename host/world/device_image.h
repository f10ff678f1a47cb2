#pragma once

#include <vector>

#include "host/model/model.h"
#include "kernels/state/world.h"
#include "scree/state.h"

// Between the model and the arrays that kernels work on.
namespace scree {

struct ShapeImage {
  std::vector<kernels::Shape> table;
  std::vector<kernels::Float4> vertices;
  std::vector<kernels::Float4> face_planes;
  std::vector<kernels::CornerRange> face_corners;
  std::vector<kernels::Float4> corners;
};

// A world before its first step.
struct DeviceImage {
  kernels::Layout layout;
  kernels::StepParams params{};
  ShapeImage shapes;
  std::vector<kernels::Surface> surfaces;
  std::vector<kernels::Index> planes;
  std::vector<kernels::Float4> position;
  std::vector<kernels::Float4> orientation;
  std::vector<kernels::Twist> velocity;
  std::vector<kernels::BodyTraits> traits;
  std::vector<kernels::Float4> inverse_mass;
  std::vector<kernels::Float4> principal_axes;
  std::vector<kernels::Damping> damping;
};

ShapeImage make_shape_image(const std::vector<ModelShape>& shapes);
DeviceImage make_device_image(const Model& model);

// Turns arrays read from a device into what the API gives.
class Readout {
 public:
  explicit Readout(const Model& model);

  void fill_motion(const std::vector<kernels::Float4>& position, const std::vector<kernels::Float4>& orientation,
                   const std::vector<kernels::Twist>& velocity, State& state) const;
  [[nodiscard]] std::vector<ContactPoint> contact_points(const std::vector<kernels::CachedContact>& contacts,
                                                         const std::vector<kernels::CachedPoint>& points,
                                                         const std::vector<kernels::Float4>& origins) const;

 private:
  std::vector<glm::dvec3> centres_;  // by shape
  double substep_;
};

}  // namespace scree
