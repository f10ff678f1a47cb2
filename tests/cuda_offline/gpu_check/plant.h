#pragma once

#include <string>

namespace scree::emulator {

// Resets the device, so that in the kernels whose names hold `kernel` a float sum a + b comes out as a / 2 + b.
void plant_wrong_sums(const std::string& kernel);

}  // namespace scree::emulator
