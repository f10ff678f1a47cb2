#pragma once

#include <algorithm>
#include <filesystem>
#include <vector>

#include "scree/scene_file.h"

namespace scree::test {

// In a folder above the program, in a build as in the bundle of gpu-check, which has no checkout.
inline std::filesystem::path small_scene_folder() {
  std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe");
  while (folder.has_relative_path() && !exists(folder / "scenes/small")) folder = folder.parent_path();
  return folder / "scenes/small";
}

inline Scene small_scene(const std::string& name) { return load_scene(small_scene_folder() / (name + ".json")); }

// Between them they give every kernel work. To cover a new kernel, put a file in the folder.
inline std::vector<Scene> small_scenes() {
  std::vector<Scene> scenes;
  for (const auto& file : std::filesystem::directory_iterator(small_scene_folder())) {
    if (file.path().extension() == ".json") scenes.push_back(load_scene(file));
  }
  std::ranges::sort(scenes, {}, &Scene::source);
  return scenes;
}

}  // namespace scree::test
