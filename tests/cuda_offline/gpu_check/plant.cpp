#include "tests/cuda_offline/gpu_check/plant.h"

#include <cstdlib>
#include <sstream>

#include "tests/cuda_offline/runtime/emulator.h"

namespace scree::emulator {
namespace {

// For the rehearsal, whose programs have mains of their own.
const bool kPlantedAtStart = [] {
  const char* kernel = std::getenv("SCREE_PLANT_IN");
  if (kernel != nullptr) plant_wrong_sums(kernel);
  return kernel != nullptr;
}();

}  // namespace

void plant_wrong_sums(const std::string& kernel) {
  reset({.edit_ptx = [kernel](std::string& text) {
    std::istringstream lines(text);
    text.clear();
    bool inside = false;
    for (std::string line; std::getline(lines, line); text += line + '\n') {
      if (line.find(".entry ") != std::string::npos) inside = line.find(kernel) != std::string::npos;
      const std::size_t at = line.find("add.rn.f32");
      if (inside && at != std::string::npos) line.replace(at, 3, "fma").insert(line.rfind(','), ", 0f3F000000");
    }
  }});
}

}  // namespace scree::emulator
