#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>
#include <nanobind/typing.h>

#include <memory>

#include "scree/scene.h"

// scree._native, which only the package calls. That checks the arguments, and gives the results their types.
namespace scree::python {

namespace nb = nanobind;

using Dict = nb::typed<nb::dict, nb::str, nb::any>;

// Copied on write, so that a world keeps the scene that it was made from. The GIL guards the pointer.
struct SceneHandle {
  std::shared_ptr<Scene> scene;
};

void bind_fields(nb::module_& module);
void bind_scene(nb::module_& module);
void bind_world(nb::module_& module);
void bind_worlds(nb::module_& module);
void bind_frames(nb::module_& module);

}  // namespace scree::python
