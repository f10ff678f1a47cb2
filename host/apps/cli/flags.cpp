#include "host/apps/cli/flags.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <limits>

#include "host/apps/common/frame_schedule.h"
#include "scree/error.h"

namespace scree::cli {

void refuse(const std::string& flag, const std::string& text, const std::string& expected) {
  throw InputError(fmt::format("{}: expected {}, not \"{}\"", flag, expected, text));
}

double to_number(const std::string& text) {
  double value = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  return error == std::errc() && stop == end ? value : std::numeric_limits<double>::quiet_NaN();
}

bool is_whole_between(double value, double least, double most) {
  return value >= least && value <= most && value == std::floor(value);
}

std::vector<std::string> split_at(char separator, const std::string& text) {
  std::vector<std::string> fields(1);
  for (const char c : text) {
    if (c == separator) {
      fields.emplace_back();
    } else {
      fields.back() += c;
    }
  }
  return fields;
}

double to_whole_number(const std::string& flag, const std::string& text, std::int64_t least, std::int64_t most) {
  const double value = to_number(text);
  const bool valid = is_whole_between(value, static_cast<double>(least), static_cast<double>(most));
  if (!valid) refuse(flag, text, fmt::format("a whole number from {} to {}", least, most));
  return value;
}

double to_rate(const std::string& flag, const std::string& text) {
  const double value = to_number(text);
  if (!std::isfinite(value) || value <= 0) refuse(flag, text, "a number above 0");
  return value;
}

Backend to_backend(const std::string& flag, const std::string& text) {
  for (const Backend backend : {Backend::kAuto, Backend::kCuda, Backend::kCpu, Backend::kReference}) {
    if (text == backend_name(backend)) return backend;
  }
  refuse(flag, text, "auto, cuda, cpu or reference");
}

FrameRange to_frame_range(const std::string& flag, const std::string& text) {
  constexpr const char* kExpected = "N or FIRST:LAST[:STEP], in whole numbers with a STEP of 1 or more";
  const std::vector<std::string> fields = split_at(':', text);
  const auto field = [&](std::size_t i, std::int64_t omitted) {
    if (i >= fields.size() || fields[i].empty()) return omitted;
    const double value = to_number(fields[i]);
    if (!is_whole_between(value, -kFarthestFrame, kFarthestFrame)) refuse(flag, text, kExpected);
    return static_cast<std::int64_t>(value);
  };
  if (text.empty() || fields.size() > 3 || field(2, 1) < 1) refuse(flag, text, kExpected);
  return {fields[0].empty() ? std::nullopt : std::optional(field(0, 0)), field(fields.size() == 1 ? 0 : 1, -1),
          static_cast<std::uint64_t>(field(2, 1))};
}

std::filesystem::path to_path(const std::string& flag, const std::string& text) {
  // "--csv --overwrite" has lost its path; a file so named can be given as ./--overwrite.
  if (text.empty() || text.starts_with("--")) refuse(flag, text, "a path");
  return text;
}

CLI::Option* add_path(CLI::App& app, const std::string& name, std::filesystem::path& target, const std::string& help) {
  const auto store = [&target, name](const std::string& text) { target = to_path(name, text); };
  return app.add_option_function<std::string>(name, store, help)->type_name("");
}

void add_threads(CLI::App& app, std::uint32_t& threads) {
  add(app, "--threads", "N", threads, count_between<std::uint32_t>(0, std::numeric_limits<std::uint32_t>::max()),
      "CPU threads; 0, the default, takes every core");
}

void add_overrides(CLI::App& app, std::vector<std::string>& overrides) {
  app.add_option("--set", overrides, "Change the scene: a dotted path and a JSON value")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

void add_stepping_flags(CLI::App& app, std::optional<std::uint64_t>& steps, std::vector<std::string>& overrides,
                        WorldOptions& world) {
  add(app, "--steps", "N", steps, count_between<std::uint64_t>(0, kMaxSteps),
      "The step to stop at, in place of the scene's");
  add_overrides(app, overrides);
  add(app, "--backend", "NAME", world.backend, to_backend,
      "auto (the default: cuda if it works, else cpu), cuda, cpu or reference");
  add_threads(app, world.threads);
}

void add_frame_flags(CLI::App& app, FrameOptions& frames) {
  CLI::Option* every = add(app, "--every", "K", frames.every, count_between<std::uint64_t>(1, kMaxSteps),
                           "A frame every K steps; 1 by default");
  add(app, "--fps", "F", frames.fps, to_rate, "F frames a simulated second, each at the nearest step")->excludes(every);
}

}  // namespace scree::cli
