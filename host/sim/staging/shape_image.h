#pragma once

#include "host/model/model.h"
#include "host/sim/staging/narrowing.h"
#include "kernels/core/shapes/shape.h"

namespace scree {

using ShapeImage = kernels::ShapeArrays<HostArray>;

ShapeImage make_shape_image(const std::vector<ModelShape>& shapes);

// Adds the facets of a mesh whose vertices the image has from `first_vertex` on, their rings and a bounding tree.
void add_mesh_tree(const std::vector<MeshTriangle>& triangles, kernels::Index first_vertex, ShapeImage& image);

}  // namespace scree
