#include "host/apps/cli/census.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "host/apps/common/text.h"
#include "host/base/quoting.h"

namespace scree::cli {
namespace {

std::uint64_t triangles_of(const Shape& shape) {
  if (shape.type == ShapeType::kMesh) return shape.triangles.size();
  return shape.type == ShapeType::kHeightfield ? 2 * (shape.heights.size() - 1) * (shape.heights[0].size() - 1) : 0;
}

}  // namespace

std::uint64_t Census::bodies() const { return std::accumulate(by_type.begin(), by_type.end(), std::uint64_t{0}); }

Census take_census(const Scene& scene) {
  Census census;
  for (const Body& body : scene.bodies) ++census.by_type.at(static_cast<std::size_t>(body.type));
  for (const Fill& fill : scene.fills) census.by_type.at(static_cast<std::size_t>(fill.body.type)) += fill.size();
  for (const Emitter& emitter : scene.emitters) census.to_emit += emitter.count;
  for (const Shape& shape : scene.shapes) census.triangles += triangles_of(shape);
  return census;
}

double mean_bodies(const Scene& scene) {
  const double duration = static_cast<double>(scene.settings.steps) * scene.settings.dt;
  auto mean = static_cast<double>(take_census(scene).bodies());
  for (const Emitter& emitter : scene.emitters) {
    const double since_start = duration - emitter.start;
    if (since_start <= 0 || emitter.rate <= 0) continue;
    const double pouring = std::min(since_start, emitter.count / emitter.rate);
    mean += emitter.rate * pouring * (since_start - pouring / 2) / duration;
  }
  return mean;
}

std::string describe_extras(const Scene& scene) {
  const Census census = take_census(scene);
  std::string text;
  if (census.triangles > 0) text += row("triangles", count_text(census.triangles));
  if (!scene.emitters.empty()) {
    text += row("emitters", fmt::format("{}, for {} in all", count_text(scene.emitters.size()),
                                        count_text(census.to_emit, "more body", "more bodies")));
  }
  if (scene.joint_count() > 0) text += row("joints", count_text(scene.joint_count()));
  for (const Robot& robot : scene.robots) {
    text +=
        row("robot", fmt::format("{}{}, {}, {}", robot.name.empty() ? "" : quoted_text(robot.name) + ": ",
                                 count_text(robot.links.size(), "link", "links"),
                                 count_text(robot.start.velocities.size(), "degree of freedom", "degrees of freedom"),
                                 count_text(robot.actuators.size(), "actuator", "actuators")));
    for (const std::string& note : robot.notes) text += row("", on_one_line(note));
  }
  if (!scene.paths.empty()) text += row("paths", count_text(scene.paths.size()));
  if (!scene.sensors.empty()) text += row("sensors", count_text(scene.sensors.size()));
  if (!scene.sinks.empty()) text += row("sinks", count_text(scene.sinks.size()));
  return text;
}

}  // namespace scree::cli
