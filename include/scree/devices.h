#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "scree/world.h"

namespace scree {

struct DeviceInfo {
  Backend backend = Backend::kCpu;
  bool usable = false;
  std::string name{};
  std::string detail{};  ///< What it offers or, if it is not usable, why not.
  std::size_t memory_bytes = 0;
};

/// An entry for each of cuda, cpu and reference. CUDA_VISIBLE_DEVICES chooses among several cards.
std::vector<DeviceInfo> devices();

}  // namespace scree
