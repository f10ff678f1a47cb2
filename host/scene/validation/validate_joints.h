#pragma once

#include <optional>

#include "host/scene/validation/checker.h"

namespace scree::model {

// A joint's own values, and the contact model of the checker's scene.
void check_joint(const Checker& at, const Joint& joint);

// The types are nothing for a body that does not exist. That of the world is static.
void check_joined_bodies(const Checker& at, const Joint& joint, std::optional<BodyType> a, std::optional<BodyType> b);

// The listed ones, and those of the fills.
// `type` is that of the joint that a gear's term names, if there is one.
void check_geared(const Checker& at, std::size_t term, std::uint32_t id, std::optional<JointType> type);

// Of a scene whose joints are sound.
void check_robots(const Scene& scene);

void check_joints(const Scene& scene);

}  // namespace scree::model
