#pragma once

#include "host/scene/tables.h"

// The entries that make and remove bodies.
namespace scree::scene_file {

std::array<bool, 3> read_axes(const Node& node);
// With their paths.
void add_bodies(const Node& list, Tables& tables, Scene& scene);
Fill read_fill(const Node& node, Tables& tables);
Emitter read_emitter(const Node& node, Tables& tables);
Sink read_sink(const Node& node, Tables& tables);

}  // namespace scree::scene_file
