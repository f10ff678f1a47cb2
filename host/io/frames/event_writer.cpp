#include "host/io/frames/event_writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace scree {
namespace {

std::string float_cells(const Vec3& v) {
  return fmt::format("{},{},{}", static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z));
}

std::string event_row(const ContactEvent& event) {
  return fmt::format("{},contact_{},{},{},{},{},{}\n", event.step,
                     event.change == ContactChange::kBegin ? "begin" : "end", event.a, event.b,
                     float_cells(event.impulse), float_cells(event.point), float_cells(event.normal));
}

std::string event_row(const SensorEvent& event) {
  constexpr std::array kChanges{"enter", "stay", "exit"};
  return fmt::format("{},sensor_{},{},{},,,,,,,,,\n", event.step, kChanges.at(static_cast<std::size_t>(event.change)),
                     event.sensor, event.body);
}

}  // namespace

EventWriter::EventWriter(const std::filesystem::path& path, const OutputMark& kept) : file_(path, kept) {
  if (kept.size > 0) return;
  file_.append_whole(
      [&] { file_.write("step,event,a,b,impulse_x,impulse_y,impulse_z,x,y,z,normal_x,normal_y,normal_z\n"); });
}

// The lists are merged by step, so that the file does not depend on how many steps a call takes.
void EventWriter::write(const Events& events, OutputMark& mark) {
  std::vector<std::pair<std::uint64_t, std::string>> rows;
  rows.reserve(events.contacts.size() + events.sensors.size() + events.joint_breaks.size());
  for (const ContactEvent& event : events.contacts) rows.emplace_back(event.step, event_row(event));
  for (const SensorEvent& event : events.sensors) rows.emplace_back(event.step, event_row(event));
  for (const JointState& joint : events.joint_breaks) {
    rows.emplace_back(joint.ended_at, fmt::format("{},joint_break,{},,,,,,,,,,\n", joint.ended_at, joint.id));
  }
  std::ranges::stable_sort(rows, {}, [](const auto& row) { return row.first; });
  std::string text;
  for (const auto& [step, row] : rows) {
    if (step > mark.last_step) text += row;
  }
  if (!text.empty()) file_.append_whole([&] { file_.write(text); });
  file_.advance(mark);
}

}  // namespace scree
