#include "host/io/frames/series_writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <string>

#include "host/base/quoting.h"
#include "scree/error.h"

namespace scree {
namespace {

// The name comes after the quantity, so that no cell begins with a user's = + - or @, which a spreadsheet would run.
std::string heading(std::string_view quantity, std::string_view name) {
  return ',' + csv_cell(fmt::format("{}:{}", quantity, name));
}

template <class Item>
std::string headings(std::string_view quantity, const std::vector<Item>& items) {
  std::string text;
  for (std::size_t i = 0; i < items.size(); ++i) {
    text += items[i].name.empty() ? fmt::format(",{}[{}]", quantity, i) : heading(quantity, items[i].name);
  }
  return text;
}

std::uint64_t total(const std::vector<std::uint64_t>& counts) {
  return std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
}

}  // namespace

SeriesWriter::SeriesWriter(const std::filesystem::path& path, const Scene& scene, const OutputMark& kept)
    : file_(path, kept), emitters_(scene.emitters.size()), sinks_(scene.sinks.size()) {
  std::string header =
      "step,time,kinetic_energy,potential_energy,contacts,mean_overlap,max_overlap,bodies,sleeping,emitted,removed" +
      headings("emitted", scene.emitters) + headings("removed", scene.sinks);
  for (std::uint32_t id = 0; id < scene.bodies.size(); ++id) {
    const std::string& name = scene.bodies[id].name;
    if (name.empty()) continue;
    named_.push_back(id);
    for (const char* quantity : {"force_x", "force_y", "force_z"}) header += heading(quantity, name);
  }
  if (kept.size == 0) file_.append_whole([&] { file_.write(header + '\n'); });
}

void SeriesWriter::check(const Flows& flows) const {
  if (flows.emitted.size() != emitters_ || flows.removed.size() != sinks_) {
    throw InputError("the recorded Flows must have a count for each emitter and each sink of the Recorder's scene");
  }
}

void SeriesWriter::write(const Snapshot& snapshot, OutputMark& mark) {
  const Summary& summary = snapshot.summary;
  const Flows& flows = snapshot.flows;
  std::string row =
      fmt::format("{},{},{},{},{},{},{},{},{},{},{}", snapshot.state.step, snapshot.state.time, summary.kinetic_energy,
                  summary.potential_energy, summary.contacts, summary.mean_overlap, summary.max_overlap,
                  snapshot.state.size(), summary.sleeping, total(flows.emitted), total(flows.removed));
  for (const std::uint64_t count : flows.emitted) row += fmt::format(",{}", count);
  for (const std::uint64_t count : flows.removed) row += fmt::format(",{}", count);
  for (const Vec3& force : forces(snapshot.contacts)) row += fmt::format(",{},{},{}", force.x, force.y, force.z);
  file_.append_whole([&] { file_.write(row + '\n'); });
  file_.advance(mark);
}

std::vector<Vec3> SeriesWriter::forces(const std::vector<ContactPoint>& contacts) const {
  std::vector<Vec3> sums(named_.size());
  const auto add = [&](std::uint32_t id, double sign, const Vec3& force) {
    const auto place = std::ranges::lower_bound(named_, id);
    if (place == named_.end() || *place != id) return;
    Vec3& sum = sums[static_cast<std::size_t>(place - named_.begin())];
    sum = {sum.x + sign * force.x, sum.y + sign * force.y, sum.z + sign * force.z};
  };
  for (const ContactPoint& point : contacts) {
    add(point.a, -1, point.force);
    add(point.b, 1, point.force);
  }
  return sums;
}

}  // namespace scree
