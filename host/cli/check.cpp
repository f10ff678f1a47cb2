#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "host/cli/commands.h"
#include "host/cli/console.h"
#include "host/cli/setup.h"
#include "host/cli/text.h"
#include "scree/error.h"
#include "scree/frames.h"

namespace scree::cli {
namespace {

constexpr std::size_t kWorstPairsShown = 5;
// Bodies placed to touch overlap by the rounding of their coordinates, which grows with distance from the origin.
constexpr double kRoundingDepth = 1e-6;

struct BodyCounts {
  std::array<std::uint64_t, 3> by_type{};

  std::uint64_t& operator[](BodyType type) { return by_type.at(static_cast<std::size_t>(type)); }
  [[nodiscard]] std::uint64_t total() const {
    return std::accumulate(by_type.begin(), by_type.end(), std::uint64_t{0});
  }
};

// From the scene, not a world, so that a scene too large for this machine is counted too.
BodyCounts count_bodies(const Scene& scene) {
  BodyCounts counts;
  for (const Body& body : scene.bodies) ++counts[body.type];
  for (const Fill& fill : scene.fills) {
    counts[fill.body.type] += std::uint64_t{fill.count[0]} * fill.count[1] * fill.count[2];
  }
  return counts;
}

std::string describe_size(const Scene& scene, const FrameSchedule& schedule) {
  BodyCounts counts = count_bodies(scene);
  const FrameBytes frame = estimate_frame_bytes(counts.total());
  const auto frames = static_cast<double>(schedule.frame_count());
  return row("scene", scene.source) +
         row("bodies", fmt::format("{}: {} dynamic, {} static, {} kinematic", count_text(counts.total()),
                                   count_text(counts[BodyType::kDynamic]), count_text(counts[BodyType::kStatic]),
                                   count_text(counts[BodyType::kKinematic]))) +
         row("shapes", count_text(scene.shapes.size())) + row("materials", count_text(scene.materials.size())) +
         row("memory",
             fmt::format("about {} as a dense pile", bytes_text(static_cast<double>(estimate_memory(scene))))) +
         row("disk", fmt::format("{}: about {} with --out, {} with --csv",
                                 count_text(schedule.frame_count(), "frame", "frames"),
                                 bytes_text(frames * static_cast<double>(frame.dump)),
                                 bytes_text(frames * static_cast<double>(frame.csv))));
}

bool overlaps(const ContactPoint& point) {
  const Vec3& at = point.position;
  return -point.separation > kRoundingDepth * std::max({1.0, std::abs(at.x), std::abs(at.y), std::abs(at.z)});
}

// The deepest point of each pair that overlaps, deepest first.
std::vector<ContactPoint> overlapping_pairs(const std::vector<ContactPoint>& points) {
  std::vector<ContactPoint> pairs;
  for (const ContactPoint& point : points) {
    if (!overlaps(point)) continue;
    if (pairs.empty() || pairs.back().a != point.a || pairs.back().b != point.b) pairs.push_back(point);
    if (point.separation < pairs.back().separation) pairs.back() = point;
  }
  std::stable_sort(pairs.begin(), pairs.end(),
                   [](const ContactPoint& x, const ContactPoint& y) { return x.separation < y.separation; });
  return pairs;
}

std::string body_text(const Scene& scene, std::uint32_t id) {
  if (id >= scene.bodies.size()) return fmt::format("body {} (of a fill)", id);
  const std::string& name = scene.bodies[id].name;
  return name.empty() ? fmt::format("body {}", id) : fmt::format("body {} {}", id, quoted_text(name));
}

std::string describe_overlaps(const Scene& scene, const std::vector<ContactPoint>& pairs) {
  if (pairs.empty()) return row("overlaps", "none at the start");
  std::string text = row("overlaps", count_text(pairs.size(), "pair", "pairs") + " at the start; the deepest:");
  for (std::size_t i = 0; i < std::min(pairs.size(), kWorstPairsShown); ++i) {
    const ContactPoint& pair = pairs[i];
    text += row("", fmt::format("{} between {} and {}, at [{:.4g}, {:.4g}, {:.4g}]", length_text(-pair.separation),
                                body_text(scene, pair.a), body_text(scene, pair.b), pair.position.x, pair.position.y,
                                pair.position.z));
  }
  return text;
}

}  // namespace

void check(const SimulationOptions& options) {
  const Scene scene = load(options);
  const FrameSchedule schedule(options.frames, scene.settings);
  std::string report = describe_size(scene, schedule) + warn_of_uneven_frames(schedule);
  try {
    World world(scene, options.world);
    report += describe_steps(scene.settings, world.info()) + describe_backend(world.info(), options.world.backend);
    world.step();
    report += describe_overlaps(scene, overlapping_pairs(world.contacts()));
  } catch (const InputError&) {
    throw;
  } catch (...) {
    print_result(report + row("overlaps", "unknown: the first step cannot be taken"));
    throw;
  }
  print_result(report);
}

}  // namespace scree::cli
