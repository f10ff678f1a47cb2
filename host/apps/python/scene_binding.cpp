#include "host/apps/python/gil.h"
#include "host/apps/python/tables.h"
#include "host/model/ids.h"
#include "scree/error.h"
#include "scree/scene_file.h"

namespace scree::python {
namespace {

std::size_t add_to_scene(SceneHandle& self, const Dict& table) {
  std::vector<Body> bodies = bodies_from(table);
  const std::size_t first = self.scene->bodies.size();
  if (first + bodies.size() > kMaxBodies) {
    throw InputError("a scene holds at most " + std::to_string(kMaxBodies) + " bodies");
  }
  if (self.scene.use_count() > 1) self.scene = std::make_shared<Scene>(*self.scene);
  Scene& scene = *self.scene;
  model::make_room_for_ids(scene, first, static_cast<std::uint32_t>(bodies.size()), scene.joints.size(),
                           scene.exclusions.size());
  scene.bodies.insert(scene.bodies.end(), std::move_iterator(bodies.begin()), std::move_iterator(bodies.end()));
  return first;
}

template <class Entry>
std::vector<std::string> names_of(const std::vector<Entry>& entries) {
  std::vector<std::string> names;
  names.reserve(entries.size());
  for (const Entry& entry : entries) names.push_back(entry.name);
  return names;
}

}  // namespace

void bind_scene(nb::module_& module) {
  using Overrides = std::vector<std::string>;
  nb::class_<SceneHandle>(module, "Scene")
      .def_static(
          "load",
          [](const std::filesystem::path& file, const Overrides& overrides) {
            return SceneHandle{std::make_shared<Scene>(without_gil([&] { return load_scene(file, overrides); }))};
          })
      .def_static("parse",
                  [](std::string_view json, const std::filesystem::path& source, const Overrides& overrides) {
                    return SceneHandle{std::make_shared<Scene>(
                        without_gil([&] { return parse_scene(json, source.string(), overrides); }))};
                  })
      .def("copy", [](const SceneHandle& self) { return self; })
      .def("add_bodies", add_to_scene)
      .def("dt", [](const SceneHandle& self) { return self.scene->settings.dt; })
      .def("steps", [](const SceneHandle& self) { return self.scene->settings.steps; })
      .def("shapes", [](const SceneHandle& self) { return names_of(self.scene->shapes); })
      .def("robots", [](const SceneHandle& self) { return names_of(self.scene->robots); })
      .def("materials", [](const SceneHandle& self) { return names_of(self.scene->materials); });
}

}  // namespace scree::python
