#pragma once

#include "host/model/engine.h"

// What World and Worlds both do to get from a scene to an engine.
namespace scree {

// Throws InputError.
void validate(const WorldOptions& options);

// Throws RunError if the one asked for cannot run.
// With a model, kAuto may find it too small for a card.
WorldInfo choose_back_end(const WorldOptions& options, const Model* model = nullptr);

// The back end's, with what the model adds.
WorldInfo info_for(const Model& model, WorldInfo back_end);

Model build_on_threads(const Scene& scene, Placing placing, const WorldOptions& options);

std::unique_ptr<Engine> make_engine(const Model& model, const WorldOptions& options, const WorldInfo& info);

// glibc keeps freed blocks of up to 32 MB for reuse, and they would count as resident for the rest of the run.
void give_back_freed_memory();

}  // namespace scree
