#pragma once

#include <algorithm>
#include <filesystem>
#include <vector>

#include "scree/scene_file.h"

namespace scree::test {

inline std::filesystem::path small_scene_folder() { return SCREE_SOURCE_DIR "/tests/cuda_offline/scenes/small"; }

inline Scene small_scene(const std::string& name) { return load_scene(small_scene_folder() / (name + ".json")); }

// Between them they give every kernel work. To cover a new kernel, put a file in the folder.
inline std::vector<Scene> small_scenes() {
  std::vector<Scene> scenes;
  for (const auto& file : std::filesystem::directory_iterator(small_scene_folder())) scenes.push_back(load_scene(file));
  std::ranges::sort(scenes, {}, &Scene::source);
  return scenes;
}

}  // namespace scree::test
