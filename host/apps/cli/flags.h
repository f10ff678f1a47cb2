#pragma once

#include <CLI/CLI.hpp>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "host/apps/cli/commands.h"
#include "scree/dump.h"
#include "scree/world.h"

// Flags and their values. Each conversion takes a flag and its text, and throws InputError with both.
namespace scree::cli {

inline constexpr std::int64_t kFarthestFrame = 1'000'000'000'000;

[[noreturn]] void refuse(const std::string& flag, const std::string& text, const std::string& expected);

// CLI11's own conversions read "010" as octal and wrap "-1" around. NaN stands for what is not a number.
double to_number(const std::string& text);
bool is_whole_between(double value, double least, double most);
std::vector<std::string> split_at(char separator, const std::string& text);
double to_whole_number(const std::string& flag, const std::string& text, std::int64_t least, std::int64_t most);
double to_rate(const std::string& flag, const std::string& text);
Backend to_backend(const std::string& flag, const std::string& text);
FrameRange to_frame_range(const std::string& flag, const std::string& text);
std::filesystem::path to_path(const std::string& flag, const std::string& text);

template <class Count>
auto count_between(Count least, Count most) {
  return [least, most](const std::string& flag, const std::string& text) {
    return static_cast<Count>(
        to_whole_number(flag, text, static_cast<std::int64_t>(least), static_cast<std::int64_t>(most)));
  };
}

// A flag given twice keeps its last value, so that a script's flags can be overridden by appending to them.
template <class Target, class Convert>
CLI::Option* add(CLI::App& app, const std::string& flag, const std::string& value_name, Target& target, Convert convert,
                 const std::string& help) {
  const auto store = [&target, flag, convert](const std::string& text) { target = convert(flag, text); };
  return app.add_option_function<std::string>(flag, store, help)->type_name(value_name)->take_last();
}

// A path that is given by its place, with no flag.
CLI::Option* add_path(CLI::App& app, const std::string& name, std::filesystem::path& target, const std::string& help);
void add_threads(CLI::App& app, std::uint32_t& threads);
void add_overrides(CLI::App& app, std::vector<std::string>& overrides);
// --steps, --set, --backend and --threads.
void add_stepping_flags(CLI::App& app, std::optional<std::uint64_t>& steps, std::vector<std::string>& overrides,
                        WorldOptions& world);
// --every and --fps.
void add_frame_flags(CLI::App& app, FrameOptions& frames);

// Commands that keep their flags to themselves.
void add_batch_command(CLI::App& app);
void add_export_command(CLI::App& app);
void add_render_command(CLI::App& app);

}  // namespace scree::cli
