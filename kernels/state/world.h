#pragma once

#include "kernels/shapes/shape.h"
#include "kernels/state/bodies.h"
#include "kernels/state/contact_cache.h"
#include "kernels/state/counters.h"
#include "kernels/state/params.h"

namespace scree::kernels {

// All that outlasts a step, as kernels see it.
struct WorldView {
  Span<const StepParams> params;
  Counters counters;
  Bodies bodies;
  Shapes shapes;
  Span<const Surface> surfaces;  // by material
  Span<const Index> planes;      // the bodies that are planes
  ContactCache cache;
  PairKeys keys;
};

template <class Device>
struct WorldBuffers {
  Layout layout;
  Buffer<StepParams, Device> params;
  Buffer<Index, Device> counters;
  BodyBuffers<Device> bodies;
  ShapeBuffers<Device> shapes;
  Buffer<Surface, Device> surfaces;
  Buffer<Index, Device> planes;
  ContactCacheBuffers<Device> cache;

  [[nodiscard]] WorldView view() const {
    return {params.span(),   counters.span(), bodies.view(), shapes.view(),
            surfaces.span(), planes.span(),   cache.view(),  {layout.id_bits}};
  }
};

}  // namespace scree::kernels
