#pragma once

#include "host/io/checkpoint/columns.h"
#include "scree/scene.h"

namespace scree::checkpoint {

// Far smaller than the scene, since most of a body's fields are the same in all.
Columns scene_columns(const Scene& scene);

}  // namespace scree::checkpoint
