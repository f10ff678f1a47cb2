#include "host/world/machine.h"

#include <omp.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <vector>

namespace scree {
namespace {

namespace fs = std::filesystem;

// The rest of the first line that begins with `key`.
std::string line_after(const fs::path& file, const std::string& key) {
  std::ifstream in(file);
  for (std::string line; std::getline(in, line);) {
    if (line.starts_with(key)) return line.substr(std::min(line.find_first_not_of(" \t:", key.size()), line.size()));
  }
  return {};
}

std::optional<std::uint64_t> number_in(const std::string& text) {
  char* end = nullptr;
  const std::uint64_t value = std::strtoull(text.c_str(), &end, 10);
  return end == text.c_str() ? std::nullopt : std::optional(value);
}

// This process's version 2 control group and those above it, each of which may set a limit.
std::vector<fs::path> control_groups() {
  std::vector<fs::path> groups{"/sys/fs/cgroup"};
  for (const fs::path& part : fs::path(line_after("/proc/self/cgroup", "0::")).relative_path()) {
    groups.push_back(groups.back() / part);
  }
  return groups;
}

}  // namespace

std::uint32_t usable_cores() {
  auto cores = static_cast<std::uint64_t>(omp_get_max_threads());
  for (const fs::path& group : control_groups()) {
    std::uint64_t quota = 0;
    std::uint64_t period = 0;
    if (std::ifstream(group / "cpu.max") >> quota >> period && period > 0) {
      cores = std::min(cores, std::max<std::uint64_t>(quota / period, 1));
    }
  }
  return static_cast<std::uint32_t>(cores);
}

std::size_t available_memory() {
  const auto free_kilobytes = number_in(line_after("/proc/meminfo", "MemAvailable"));
  const auto swap_kilobytes = number_in(line_after("/proc/meminfo", "SwapFree"));
  std::uint64_t bytes =
      free_kilobytes ? (*free_kilobytes + swap_kilobytes.value_or(0)) * 1024 : std::numeric_limits<std::size_t>::max();
  for (const fs::path& group : control_groups()) {
    if (const auto limit = number_in(line_after(group / "memory.max", ""))) {
      const std::uint64_t used = number_in(line_after(group / "memory.stat", "anon ")).value_or(0);
      bytes = std::min(bytes, *limit - std::min(used, *limit));
    }
  }
  return bytes;
}

std::string processor_name() {
  const std::string name = line_after("/proc/cpuinfo", "model name");
  return name.empty() ? "CPU" : name;
}

}  // namespace scree
