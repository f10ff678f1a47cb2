#pragma once

#include "host/model/model.h"
#include "host/sim/staging/narrowing.h"
#include "kernels/core/shapes/shape.h"

namespace scree {

using StagedShapes = kernels::ShapeArrays<HostArray>;

StagedShapes stage_shapes(const std::vector<ModelShape>& shapes);

// Adds the facets of a mesh whose vertices the image has from `first_vertex` on, their rings and a bounding tree.
void add_mesh_tree(const std::vector<MeshTriangle>& triangles, kernels::Index first_vertex, StagedShapes& staged);

}  // namespace scree
