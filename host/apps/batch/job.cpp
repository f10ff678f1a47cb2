#include "host/apps/batch/job.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "host/apps/common/text.h"
#include "host/base/input_file.h"
#include "host/base/quoting.h"
#include "host/base/scene_text.h"

namespace scree::batch {
namespace {

constexpr std::size_t kBytesARun = 16'000;  // whatever it holds
constexpr std::size_t kBytesAPoint = 100;   // of a hull or a mesh, in the scene and its copies

// The runs tried before a sweep is held to be wrong throughout. A long scene is tried less often.
constexpr std::size_t kFewestTries = 16;
constexpr std::size_t kMostTries = 1000;
constexpr std::size_t kBytesToTry = 1U << 25U;

std::string checksum_text(std::string_view bytes) { return fmt::format("{:08x}", extend_crc(0, bytes)); }

bool may_name_file(std::string_view text) {
  return text.find("file") != std::string_view::npos || text.find("from_frame") != std::string_view::npos;
}

}  // namespace

Job::Job(const Options& options) : options_(options), sweep_(read_sweep(options.sweep)) {
  refuse_overruled_keys();
  scene_bytes_ = about_file(sweep_.scene, [this] {
    return scene_file::read_file(sweep_.scene, {"a JSON scene file", R"(generate bodies with "fills" instead)"});
  });
  for (const Axis& axis : sweep_.axes) {
    if (covers("settings", axis.key) && axis.key != "settings.steps" && axis.key != "settings.max_pairs") {
      setting_axes_.push_back(&axis);
    }
  }
  const LoadedRun sound = find_sound_run();
  identity_ = identify(sound);
  try {
    typical_bytes_ = std::max(sound.bytes, load(sweep_.runs - 1).bytes);  // lists mostly rise or fall
  } catch (const InputError&) {
    typical_bytes_ = sound.bytes;  // the last run's row will give the cause
  }
}

// The table would show values that had no effect, or a flag would have none.
void Job::refuse_overruled_keys() const {
  for (const Axis& axis : sweep_.axes) {
    const auto refuse = [&](const std::string& flag) {
      throw InputError(fmt::format("{}: {} varies {}; leave one of the two out", flag, options_.sweep.string(),
                                   quoted_text(axis.key)));
    };
    const auto has_steps = [](const Value& value) { return value.json.find(R"("steps":)") != std::string::npos; };
    const bool varies_steps =
        axis.key == "settings.steps" || (axis.key == "settings" && std::ranges::any_of(axis.values, has_steps));
    if (options_.steps && varies_steps) refuse("--steps");
    for (const std::string& change : options_.overrides) {
      if (covers(axis.key, change.substr(0, change.find('=')))) refuse("--set " + quoted_text(change));
    }
  }
}

std::vector<std::filesystem::path> Job::inputs() const {
  std::vector<std::filesystem::path> all = files_.paths();
  all.insert(all.end(), {options_.sweep, sweep_.scene});
  return all;
}

LoadedRun Job::load(std::uint32_t run) const {
  std::vector<std::string> overrides = options_.overrides;
  for (const Axis& axis : sweep_.axes) overrides.push_back(axis.key + '=' + axis.value_in(run).json);
  Scene scene = scene_file::parse_scene(scene_bytes_, sweep_.scene.string(), overrides, files_);
  scene.settings.steps = options_.steps.value_or(scene.settings.steps);
  const cli::FrameSchedule frames(options_.frames, scene.settings);
  std::size_t bytes = kBytesARun + estimate_memory(scene);
  for (const Shape& shape : scene.shapes) bytes += kBytesAPoint * shape.points.size();
  return {run, std::move(scene), frames, bytes};
}

std::uint32_t Job::kind(std::uint32_t run) const {
  std::uint32_t kind = 0;
  for (const Axis* axis : setting_axes_) kind += axis->index_in(run) * axis->stride;
  return kind;
}

std::string Job::cause(const Error& error) const {
  const std::string prefix = sweep_.scene.string() + ": ";
  const std::string message = error.what();
  return message.starts_with(prefix) ? message.substr(prefix.size()) : message;
}

// Hops of the golden ratio spread the tries over the values of every axis, and reach each run once.
LoadedRun Job::find_sound_run() const {
  const std::uint64_t runs = sweep_.runs;
  const std::uint64_t tries =
      std::min<std::uint64_t>(runs, std::clamp(kBytesToTry / (scene_bytes_.size() + 1), kFewestTries, kMostTries));
  std::uint64_t hop = runs * 618 / 1000;
  while (std::gcd(hop, runs) != 1) ++hop;
  std::string first_error;
  for (std::uint64_t i = 0; i < tries; ++i) {
    try {
      return load(static_cast<std::uint32_t>(i * hop % runs));
    } catch (const InputError& error) {
      if (i == 0) first_error = error.what();
    }
  }
  const std::string which = tries == runs ? "no run" : fmt::format("none of {} runs tried", cli::count_text(tries));
  throw InputError(fmt::format("{}: {} can be loaded; the first: {}", options_.sweep.string(), which, first_error));
}

// A loaded scene holds the meshes and frames that it names, so its hash changes with them.
std::string Job::hash_of_files(const LoadedRun& sound) const {
  std::string hashes = scene_hash(sound.scene);
  for (const Axis& axis : sweep_.axes) {
    const std::uint32_t first = sound.number - axis.index_in(sound.number) * axis.stride;
    for (std::uint32_t i = 0; i < axis.values.size(); ++i) {
      if (!may_name_file(axis.key) && !may_name_file(axis.values[i].json)) continue;
      try {
        hashes += scene_hash(load(first + i * axis.stride).scene);
      } catch (const InputError&) {
        hashes += '-';
      }
    }
  }
  return checksum_text(hashes);
}

Identity Job::identify(const LoadedRun& sound) const {
  std::string axes;
  for (const Axis& axis : sweep_.axes) {
    axes += quoted_text(axis.key) + '\n';
    for (const Value& value : axis.values) axes += ' ' + value.json + '\n';
  }
  std::string overrides;
  for (const std::string& change : options_.overrides) overrides += quoted_text(change);
  const cli::FrameOptions& frames = options_.frames;
  const std::string pace =
      frames.fps ? fmt::format("{} a second", *frames.fps) : fmt::format("every {}", frames.every.value_or(1));
  return {fmt::format("release of scree: {}", SCREE_VERSION),
          "sweep: " + checksum_text(axes),
          "--set: " + checksum_text(overrides),
          "--steps: " + (options_.steps ? std::to_string(*options_.steps) : "none"),
          options_.world.backend == Backend::kReference ? "--backend: reference" : "--backend: cpu or cuda",
          "choice of --dumps, --every or --fps: " + (options_.dumps ? pace : "none"),
          "scene: " + checksum_text(plain_json(scene_bytes_)),
          "mesh or frame in its scene: " + hash_of_files(sound)};
}

}  // namespace scree::batch
