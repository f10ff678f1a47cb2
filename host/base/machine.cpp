#include "host/base/machine.h"

#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <thread>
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

// The one that it begins with, unless that is negative.
std::optional<std::uint64_t> number_in(const std::string& text) {
  char* end = nullptr;
  const std::int64_t value = std::strtoll(text.c_str(), &end, 10);
  return end == text.c_str() || value < 0 ? std::nullopt : std::optional<std::uint64_t>(value);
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
  cpu_set_t allowed;
  std::uint64_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                            ? CPU_COUNT(&allowed)
                            : std::max(std::thread::hardware_concurrency(), 1U);
  // Job scripts set this for every threaded program.
  if (const char* asked = std::getenv("OMP_NUM_THREADS")) {
    if (const std::uint64_t number = number_in(asked).value_or(0); number > 0) cores = number;
  }
  cores = std::min<std::uint64_t>(cores, kMaxThreads);
  const auto keep_to = [&cores](std::optional<std::uint64_t> quota, std::optional<std::uint64_t> period) {
    if (quota && period && *period > 0) cores = std::clamp<std::uint64_t>(*quota / *period, 1, cores);
  };
  for (const fs::path& group : control_groups()) {
    const std::string limit = line_after(group / "cpu.max", "");
    keep_to(number_in(limit), number_in(limit.substr(limit.find(' ') + 1)));
  }
  const fs::path version_1 = "/sys/fs/cgroup/cpu";
  keep_to(number_in(line_after(version_1 / "cpu.cfs_quota_us", "")),
          number_in(line_after(version_1 / "cpu.cfs_period_us", "")));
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
