#include "host/base/fingerprint.h"

namespace scree::model {
namespace {

// For values with no padding. The length goes first, so that lists cannot run into each other.
template <class T>
void append_bytes(std::string& bytes, const std::vector<T>& values) {
  bytes += std::to_string(values.size()) + ':';
  if (!values.empty()) bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
}

}  // namespace

std::string fingerprint(const Shape& shape) {
  std::string bytes(1, static_cast<char>(shape.type));
  append_bytes<double>(bytes, {shape.radius, shape.half_height, shape.spacing[0], shape.spacing[1]});
  append_bytes<Vec3>(bytes, {shape.half_extents, shape.normal});
  append_bytes(bytes, shape.points);
  append_bytes(bytes, shape.triangles);
  for (const std::vector<double>& row : shape.heights) append_bytes(bytes, row);
  for (const auto& [index, p, q] : shape.parts)
    append_bytes<double>(bytes, {1.0 * index, p.x, p.y, p.z, q.x, q.y, q.z, q.w});
  return bytes;
}

std::string fingerprint(const Material& material) {
  const Material& m = material;
  std::string bytes(m.damping ? "given" : "");
  append_bytes<double>(bytes, {m.density, m.friction, m.restitution, m.rolling_resistance, m.spinning_resistance,
                               m.cohesion, m.stiffness, m.damping.value_or(0), m.youngs_modulus, m.poisson_ratio});
  if (m.color) append_bytes<Color>(bytes, {*m.color});
  return bytes;
}

}  // namespace scree::model
