#pragma once

#include "kernels/core/device/device.h"

namespace scree::kernels {

// The count of a launch whose size the host knows.
template <class Device>
class LaunchCount {
 public:
  // It holds until the next call. An upload comes after the launches before it.
  Count of(Device& device, std::size_t elements) {
    const auto count = static_cast<Index>(elements);
    if (live_.size() == 0) live_.reset(device, 1);
    live_.write(device, &count, 1);
    return {live_.data(), count};
  }

 private:
  Buffer<Index, Device> live_;
};

}  // namespace scree::kernels
