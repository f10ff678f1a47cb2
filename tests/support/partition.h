#pragma once

#include "kernels/core/device/device.h"

namespace scree::test {

// A device's partition(), in the plainest way.
inline void partition_serially(const kernels::Partition& arrays, kernels::Index items) {
  kernels::Index place = 0;
  for (kernels::Index bin = 0; bin < arrays.bins(); ++bin) {
    arrays.starts.set(bin, place);
    for (kernels::Index i = 0; i < items; ++i) {
      if (arrays.keys[i] == bin) arrays.order.set(place++, i);
    }
  }
  arrays.starts.set(arrays.bins(), place);
  for (kernels::Index i = 0, kept = 0; i < items && arrays.kept_before.size() > 0; ++i) {
    arrays.kept_before.set(i, kept);
    kept += arrays.keys[i] < arrays.bins() ? 1 : 0;
  }
}

struct Partitioned {
  std::vector<kernels::Index> order;
  std::vector<kernels::Index> starts;
  std::vector<kernels::Index> kept_before;

  Partitioned(std::vector<kernels::Index> keys, kernels::Index bins)
      : order(keys.size()), starts(bins + 1), kept_before(keys.size()) {
    const auto span = [](auto& values) { return kernels::Span<kernels::Index>(values.data(), values.size()); };
    partition_serially({span(keys), span(order), span(starts), span(kept_before)},
                       static_cast<kernels::Index>(keys.size()));
    order.resize(starts.back());
  }
};

}  // namespace scree::test
