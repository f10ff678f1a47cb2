#pragma once

#include "host/model/model.h"
#include "host/scene/validation/body_mix.h"

namespace scree::model {

// Adds the bodies of a valid volume fill, clear of those that the model has. Throws FieldError if they do not fit.
void add_volume(const Scene& scene, std::size_t fill_index, const BodyMix& mix, Model& model);

}  // namespace scree::model
