#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "tests/cuda_offline/lint/lint.h"

namespace scree::ptx {
namespace {

// The 12 of "12 bytes spill stores", or 0 if the line has no such figure.
std::uint64_t figure_before(std::string_view line, std::string_view unit) {
  const std::size_t end = line.find(unit);
  if (end == std::string_view::npos) return 0;
  const std::size_t begin = line.find_last_not_of("0123456789", end - 1) + 1;
  return literal_bits(line.substr(begin, end - begin));
}

}  // namespace

std::vector<Resources> read_ptxas_log(std::string_view log) {
  constexpr std::string_view kEntry = "Compiling entry function '";
  std::vector<Resources> kernels;
  std::istringstream lines{std::string(log)};
  for (std::string line; std::getline(lines, line);) {
    if (const std::size_t at = line.find(kEntry); at != std::string::npos) {
      const std::size_t begin = at + kEntry.size();
      kernels.push_back({demangle(line.substr(begin, line.find('\'', begin) - begin))});
    } else if (!kernels.empty()) {
      Resources& kernel = kernels.back();
      kernel.registers += figure_before(line, " registers");
      kernel.stack_bytes = std::max({kernel.stack_bytes, figure_before(line, " bytes stack frame"),
                                     figure_before(line, " bytes cumulative stack size")});
      kernel.spill_bytes += figure_before(line, " bytes spill stores") + figure_before(line, " bytes spill loads");
    }
  }
  for (const Resources& kernel : kernels) {
    if (kernel.registers == 0) throw Unsupported("ptxas gave no register count for " + kernel.kernel);
  }
  return kernels;
}

std::vector<Resources> assemble(std::string_view ptx) {
  std::string folder = std::filesystem::temp_directory_path() / "scree-ptxas-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) throw std::runtime_error("cannot make " + folder);
  std::ofstream(folder + "/in.ptx") << ptx;
  const std::string command =
      fmt::format("cd '{}' && '{}' -v -arch=sm_90 --fmad=false in.ptx -o out.cubin > log 2>&1", folder, SCREE_PTXAS);
  const int status = std::system(command.c_str());
  std::ostringstream log;
  log << std::ifstream(folder + "/log").rdbuf();
  std::filesystem::remove_all(folder);
  if (status != 0) throw std::runtime_error("ptxas failed: " + log.str());
  return read_ptxas_log(log.str());
}

std::vector<std::string> over_budget(std::span<const Resources> used, std::span<const Resources> budgets) {
  std::vector<std::string> faults;
  std::vector<bool> applied(budgets.size());
  for (const Resources& kernel : used) {
    const auto budget = std::ranges::find_if(
        budgets, [&](const Resources& each) { return kernel.kernel.find(each.kernel) != std::string::npos; });
    if (budget == budgets.end()) {
      faults.push_back("no budget for " + kernel.kernel);
      continue;
    }
    applied[static_cast<std::size_t>(budget - budgets.begin())] = true;
    const auto check = [&](std::uint64_t value, std::uint64_t limit, std::string_view unit) {
      if (value > limit) faults.push_back(fmt::format("{} {}, over {}, in {}", value, unit, limit, kernel.kernel));
    };
    check(kernel.registers, budget->registers, "registers");
    check(kernel.stack_bytes, budget->stack_bytes, "bytes of stack");
    check(kernel.spill_bytes, budget->spill_bytes, "bytes of spills");
  }
  for (std::size_t i = 0; i < budgets.size(); ++i) {
    if (!applied[i]) faults.push_back("no kernel uses the budget for '" + budgets[i].kernel + "'");
  }
  return faults;
}

}  // namespace scree::ptx
