#include "kernels/core/device/cuda/switches.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <sstream>
#include <string>

#include "scree/error.h"

namespace scree::kernels::cuda {

Switches Switches::from_environment() {
  using Named = std::pair<std::string_view, bool Switches::*>;
  constexpr std::array kNames{
      Named{"no-conditionals", &Switches::no_conditionals}, Named{"no-one-block", &Switches::no_one_block},
      Named{"separate-scratch", &Switches::separate_scratch}, Named{"time-kernels", &Switches::time_kernels}};
  Switches switches;
  const char* text = std::getenv("SCREE_CUDA_SWITCHES");
  std::istringstream list(text != nullptr ? text : "");
  for (std::string name; std::getline(list, name, ',');) {
    const auto* found = std::ranges::find(kNames, name, &Named::first);
    if (found == kNames.end()) {
      std::string message = "SCREE_CUDA_SWITCHES has the unknown name \"" + name + "\"; the names are:";
      for (const Named& known : kNames) message.append(" ").append(known.first);
      throw InputError(message);
    }
    switches.*found->second = true;
  }
  return switches;
}

}  // namespace scree::kernels::cuda
