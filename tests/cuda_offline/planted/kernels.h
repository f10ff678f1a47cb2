#pragma once

#include "kernels/core/base/span.h"
#include "kernels/core/math/vector.h"

// Kernels in which the tests plant faults. They go through the shipped CudaDevice.
namespace scree::planted {

using kernels::Index;
using kernels::Span;

// Compiled twice: with the shipped flags, and with contraction switched on.
template <bool kContracted>
struct Rotate {
  Span<kernels::Float4> values;

  SCREE_HD void operator()(Index i) const {
    values.set(i, kernels::pack(kernels::Quat(0.1F, 0.7F, 0.1F, 0.7F) * values[i].xyz()));
  }
};

struct Copy {
  Span<const Index> from;
  Span<Index> to;
  Index shift;

  SCREE_HD void operator()(Index i) const { to.set(i + shift, from[i]); }
};

struct AddArgument {
  Span<Index> values;
  Index amount;

  SCREE_HD void operator()(Index i) const { values.set(i, values[i] + amount); }
};

struct AddFromMemory {
  Span<Index> values;
  Span<const Index> amount;

  SCREE_HD void operator()(Index i) const { values.set(i, values[i] + amount[0]); }
};

struct OnlyOnTheHost {
  Span<Index> values;

  SCREE_HD void operator()([[maybe_unused]] Index i) const {
#ifndef __CUDA_ARCH__
    values.set(i, 0);
#endif
  }
};

struct alignas(16) Padded {
  kernels::Vec3 vector;
  Index number;
  float last;
};

struct StorePadded {
  Span<Padded> records;

  SCREE_HD void operator()(Index i) const { records.set(i, {kernels::Vec3(static_cast<float>(i)), i, 1}); }
};

struct LargeStack {
  Span<Index> values;

  SCREE_HD void operator()(Index i) const {
    Index table[512] = {};
    table[values[i] % 512] = i;
    values.set(i, table[i % 512]);
  }
};

}  // namespace scree::planted
