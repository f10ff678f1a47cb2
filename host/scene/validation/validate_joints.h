#pragma once

#include <optional>

#include "host/scene/validation/checker.h"

namespace scree::model {

// A joint's own values, and the contact model of the checker's scene.
void check_joint(const Checker& at, const Joint& joint);

// The types are nothing for a body that does not exist. That of the world is static.
void check_joined_bodies(const Checker& at, const Joint& joint, std::optional<BodyType> a, std::optional<BodyType> b);

// The listed ones, and those of the fills.
void check_joints(const Scene& scene);

}  // namespace scree::model
