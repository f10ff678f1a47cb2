#include "host/sim/engine/sensor_table.h"

#include <bit>

#include "host/geometry/box_tree.h"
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

void add_tree(const std::vector<model::Bounds>& boxes, const std::vector<kernels::Index>& sensors,
              StagedSensors& staged) {
  std::vector<model::Bounds> own;
  own.reserve(sensors.size());
  for (const kernels::Index sensor : sensors) own.push_back(boxes[sensor]);
  const model::BoxTree tree(own);
  const kernels::Index root = size_of(staged.tree);
  for (const model::BoxTree::Node& node : tree.nodes()) {
    const bool is_leaf = root + node.end == staged.tree.size() + 1;
    const kernels::Index link = is_leaf ? sensors[tree.box_of(node)] : root + node.end;
    staged.tree.push_back({node.box.low, link, node.box.high, is_leaf ? 1U : 0U});
  }
  staged.first_node.push_back(size_of(staged.tree));
}

Vec3 to_vec3(const kernels::Float4& v) { return {v.x, v.y, v.z}; }

}  // namespace

SensorTable::SensorTable(const Model& model)
    : worlds_(std::max<std::size_t>(model.worlds.size(), 1)),
      watches_{.contacts = model.contact_events},
      changed_(!model.sensors.empty() || model.contact_events) {
  for (const ModelShape& shape : model.shapes) extents_.push_back({shape.centre, half_extents_of(shape, model.shapes)});
  std::uint32_t world = 0;
  for (const Sensor& sensor : model.sensors) {
    while (world < model.worlds.size() && !model.worlds[world].sensors.holds(watches_.next_id)) ++world;
    watches_.sensors.push_back({watches_.next_id++, sensor, world});
  }
}

const Sensor* SensorTable::find(std::uint32_t id) const {
  const auto found = std::ranges::lower_bound(watches_.sensors, id, {}, &NumberedSensor::id);
  return found != watches_.sensors.end() && found->id == id ? &found->given : nullptr;
}

void SensorTable::set(const NumberedSensor& sensor) {
  std::vector<NumberedSensor>& sensors = change().sensors;
  const auto found = std::ranges::lower_bound(sensors, sensor.id, {}, &NumberedSensor::id);
  (found != sensors.end() && found->id == sensor.id ? *found : *sensors.emplace(found)) = sensor;
}

void SensorTable::erase(std::uint32_t id) {
  const auto found = std::ranges::equal_range(watches_.sensors, id, {}, &NumberedSensor::id);
  if (!found.empty()) change().sensors.erase(found.begin(), found.end());
}

StagedSensors SensorTable::staged() const {
  using kernels::SensorSpec;
  constexpr double kMargin = 1e-5;  // wider than what counts as a touch
  StagedSensors staged;
  std::vector<model::Bounds> boxes;
  std::vector<std::vector<kernels::Index>> by_world(worlds_);
  for (const auto& [id, sensor, world] : watches_.sensors) {
    by_world[world].push_back(size_of(boxes));
    const Extent& extent = extents_[sensor.shape];
    const glm::dquat orientation = model::unit(sensor.orientation);
    const glm::dmat3 axes = glm::mat3_cast(orientation) * sensor.scale;
    const glm::dvec3 centre = model::to_glm(sensor.position) + axes * extent.centre;
    glm::dvec3 half = glm::dmat3(abs(axes[0]), abs(axes[1]), abs(axes[2])) * extent.half;
    half += kMargin * (length(half) + 0.1 * length(centre));
    boxes.push_back({centre - half, centre + half});
    staged.sensors.push_back(
        {to_float4(centre, sensor.scale), to_float4(orientation), id, sensor.shape, sensor.mask,
         (sensor.sees_static ? SensorSpec::kSeesStatic : 0) | (sensor.reports_stays ? SensorSpec::kReportsStays : 0)});
  }
  staged.first_node = {0};
  for (const std::vector<kernels::Index>& sensors : by_world) add_tree(boxes, sensors, staged);
  const ContactFilter filter = watches_.contacts.value_or(ContactFilter{.mask = 0});
  staged.tallies = {size_of(staged.tree), filter.mask,
                    std::bit_cast<kernels::Index>(static_cast<float>(filter.min_impulse))};
  return staged;
}

std::vector<std::uint32_t> sensed_by(std::uint32_t sensor, const std::vector<kernels::OverlapPair>& overlap_pairs) {
  const auto before = [sensor](const kernels::OverlapPair& overlap_pair) {
    return overlap_pair.key < kernels::OverlapPairKey{kernels::kSensed, sensor, 0};
  };
  std::vector<std::uint32_t> bodies;
  for (auto next = std::ranges::partition_point(overlap_pairs, before);
       next != overlap_pairs.end() && next->key.first == sensor; ++next) {
    bodies.push_back(next->key.second);
  }
  return bodies;
}

Events to_events(std::vector<kernels::EventRecord> records) {
  static_assert(static_cast<kernels::Index>(SensorChange::kExit) == kernels::kEnded);
  std::ranges::sort(records, [](const kernels::EventRecord& x, const kernels::EventRecord& y) {
    return x.step != y.step ? x.step < y.step : x.overlap_pair.key < y.overlap_pair.key;
  });
  Events events;
  for (const kernels::EventRecord& record : records) {
    const kernels::OverlapPair& overlap_pair = record.overlap_pair;
    const auto [kind, first, second] = overlap_pair.key;
    if (kind == kernels::kSensed) {
      events.sensors.push_back({record.step, static_cast<SensorChange>(record.change), first, second});
    } else {
      events.contacts.push_back(
          {record.step, record.change == kernels::kBegan ? ContactChange::kBegin : ContactChange::kEnd, first, second,
           to_vec3(overlap_pair.impulse), to_vec3(overlap_pair.point), to_vec3(overlap_pair.normal)});
    }
  }
  return events;
}

}  // namespace scree
