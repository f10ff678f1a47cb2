
#include <cstring>

#include "host/apps/python/dicts.h"
#include "host/apps/python/gil.h"
#include "host/apps/python/states.h"
#include "scree/devices.h"
#include "scree/error.h"

namespace scree::python {
namespace {

// A message may quote a file's name or its bytes, which need not be UTF-8.
void raise_as(const char* type, const Error& error) {
  const char* text = error.what();
  const nb::object message =
      nb::steal(PyUnicode_DecodeUTF8(text, static_cast<Py_ssize_t>(std::strlen(text)), "backslashreplace"));
  const nb::object exception = nb::module_::import_("scree._errors").attr(type);
  PyErr_SetObject(exception.ptr(), message.attr("replace")("pass --overwrite", "pass overwrite=True").ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    raise_as("InputError", error);
  } catch (const Error& error) {
    raise_as("RunError", error);
  }
}

void bind_all(nb::module_& module) {
  nb::set_leak_warnings(false);  // a daemon thread may hold a world to the end
  nb::register_exception_translator(translate);
  module.def("version", [] { return SCREE_VERSION; });
  module.def("devices", [] { return to_dicts(without_gil(devices)); });
  module.def("state_hash", hash_of_state);
  bind_fields(module);
  bind_scene(module);
  bind_world(module);
  bind_worlds(module);
  bind_frames(module);
}

}  // namespace
}  // namespace scree::python

NB_MODULE(_native, module) { scree::python::bind_all(module); }
