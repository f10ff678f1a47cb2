#pragma once

namespace scree {

struct Vec3 {
  double x = 0;
  double y = 0;
  double z = 0;

  friend bool operator==(const Vec3&, const Vec3&) = default;
};

/// A rotation. It is normalised when a scene is loaded.
struct Quat {
  double x = 0;
  double y = 0;
  double z = 0;
  double w = 1;

  friend bool operator==(const Quat&, const Quat&) = default;
};

/// Of a shape's own frame, wherever the centre of mass lies.
struct Pose {
  Vec3 position{};
  Quat orientation{};

  friend bool operator==(const Pose&, const Pose&) = default;
};

}  // namespace scree
