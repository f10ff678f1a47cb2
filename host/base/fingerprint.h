#pragma once

#include <string>

#include "scree/scene.h"

// Bytes that are equal just where two entries are, their names apart.
namespace scree::model {

std::string fingerprint(const Shape& shape);
std::string fingerprint(const Material& material);

}  // namespace scree::model
