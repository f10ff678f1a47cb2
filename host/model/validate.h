#pragma once

#include <vector>

#include "host/model/model.h"

namespace scree::model {

// Checks the whole scene without expanding its fills, and throws FieldError at the first fault. Masses can only be
// checked on cooked shapes, so it returns those.
std::vector<ModelShape> validate(const Scene& scene);

}  // namespace scree::model
