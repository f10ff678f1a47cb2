#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "scree/scene.h"

namespace scree {

/// Reads and validates a JSON scene, or a scene of just the robot in a .urdf, .xml or .mjcf file.
/// Each override is "dotted.path=JSON value", as in "settings.dt=0.01".
/// Throws InputError with the file, the JSON path or line, and the remedy.
Scene load_scene(const std::filesystem::path& file, const std::vector<std::string>& overrides = {});

/// As load_scene, from text. `source` stands for the file in errors, and mesh files are looked for in its folder.
Scene parse_scene(std::string_view json, const std::string& source = "scene",
                  const std::vector<std::string>& overrides = {});

/// Reads an OBJ, STL or PLY file as a mesh shape, with its polygons cut into triangles. For a hull, pass its `points`
/// to Shape::hull. Throws InputError with the file, the line or byte, and the remedy.
Shape load_mesh(const std::filesystem::path& file);

/// Makes each joint of a URDF file a position servo.
struct Servo {
  double stiffness = 0;
  double damping = 0;
};

/// docs/robots.md describes these.
struct RobotFile {
  std::string file{};
  std::string name{};  ///< If given, its bodies and joints are named "NAME/link".
  Vec3 position{};
  Quat orientation{};
  bool floating = false;  ///< URDF: the root is free, and not fixed.
  std::string keyframe{};
  std::optional<bool> self_collision{};     ///< By default on for MJCF, and off for URDF.
  std::optional<std::uint32_t> material{};  ///< In place of the file's friction.
  std::uint32_t group = 1;
  std::uint32_t mask = 0xFFFFFFFF;
  std::optional<Servo> servo{};
  std::map<std::string, double> joint_positions{};
  std::map<std::string, std::string> packages{};  ///< The folder of each `package://` name.
};

/// Appends the bodies, joints and all else of a URDF or MJCF file, and returns the robot's index. Ids of fills' bodies
/// move up. Throws InputError with the file, the line and the remedy, and then leaves the scene as it was.
std::uint32_t add_robot(Scene& scene, const RobotFile& robot);

}  // namespace scree
