#include "host/world/sensor_table.h"

#include <bit>

#include "host/model/box_tree.h"
#include "host/model/vectors.h"

namespace scree {
namespace {

glm::dvec3 half_extents_of(const ModelShape& shape, const std::vector<ModelShape>& shapes) {
  if (shape.type == ShapeType::kBox) return shape.half_extents;
  const double caps = shape.type == ShapeType::kCylinder ? 0 : shape.radius;
  glm::dvec3 half(shape.radius, shape.radius, shape.half_height + caps);
  if (shape.type == ShapeType::kHull) {
    for (const glm::dvec3& vertex : shape.vertices) half = glm::max(half, glm::abs(vertex));
  }
  for (const ModelPart& part : shape.parts)
    half = glm::max(half, glm::abs(part.centre) + shapes[part.shape].bounding_radius);
  return half;
}

std::vector<kernels::TreeNode> tree_over(const std::vector<model::Bounds>& boxes) {
  const model::BoxTree tree(boxes);
  std::vector<kernels::TreeNode> nodes;
  for (const model::BoxTree::Node& node : tree.nodes()) {
    const bool is_leaf = node.end == nodes.size() + 1;
    nodes.push_back({node.box.low, is_leaf ? tree.box_of(node) : node.end, node.box.high, is_leaf ? 1U : 0U});
  }
  return nodes;
}

Vec3 to_vec3(const kernels::Float4& v) { return {v.x, v.y, v.z}; }

}  // namespace

SensorTable::SensorTable(const Model& model)
    : watches_{.contacts = model.contact_events}, changed_(!model.sensors.empty() || model.contact_events) {
  for (const ModelShape& shape : model.shapes) extents_.push_back({shape.centre, half_extents_of(shape, model.shapes)});
  for (const Sensor& sensor : model.sensors) watches_.sensors.push_back({watches_.next_id++, sensor});
}

SenseImage SensorTable::image() const {
  using kernels::SensorSpec;
  constexpr double kMargin = 1e-5;  // wider than what counts as a touch
  SenseImage image;
  std::vector<model::Bounds> boxes;
  for (const auto& [id, sensor] : watches_.sensors) {
    const Extent& extent = extents_[sensor.shape];
    const glm::dquat orientation = model::unit(sensor.orientation);
    const glm::dmat3 axes = glm::mat3_cast(orientation) * sensor.scale;
    const glm::dvec3 centre = model::to_glm(sensor.position) + axes * extent.centre;
    glm::dvec3 half = glm::dmat3(abs(axes[0]), abs(axes[1]), abs(axes[2])) * extent.half;
    half += kMargin * (length(half) + 0.1 * length(centre));
    boxes.push_back({centre - half, centre + half});
    image.sensors.push_back(
        {to_float4(centre, sensor.scale), to_float4(orientation), id, sensor.shape, sensor.mask,
         (sensor.sees_static ? SensorSpec::kSeesStatic : 0) | (sensor.reports_stays ? SensorSpec::kReportsStays : 0)});
  }
  image.tree = tree_over(boxes);
  const ContactFilter filter = watches_.contacts.value_or(ContactFilter{.mask = 0});
  image.tallies = {size_of(image.tree), filter.mask,
                   std::bit_cast<kernels::Index>(static_cast<float>(filter.min_impulse))};
  return image;
}

Events to_events(std::vector<kernels::EventRecord> records) {
  static_assert(static_cast<kernels::Index>(SensorChange::kExit) == kernels::kEnded);
  std::ranges::sort(records, [](const kernels::EventRecord& x, const kernels::EventRecord& y) {
    return x.step != y.step ? x.step < y.step : x.relation.key < y.relation.key;
  });
  Events events;
  for (const kernels::EventRecord& record : records) {
    const kernels::Relation& relation = record.relation;
    const auto [kind, first, second] = relation.key;
    if (kind == kernels::kSensed) {
      events.sensors.push_back({record.step, static_cast<SensorChange>(record.change), first, second});
    } else {
      events.contacts.push_back({record.step,
                                 record.change == kernels::kBegan ? ContactChange::kBegin : ContactChange::kEnd, first,
                                 second, to_vec3(relation.impulse), to_vec3(relation.point), to_vec3(relation.normal)});
    }
  }
  return events;
}

}  // namespace scree
