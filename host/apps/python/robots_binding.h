#pragma once

#include <nanobind/ndarray.h>
#include <nanobind/stl/pair.h>

#include "host/apps/python/dicts.h"
#include "host/apps/python/gil.h"

namespace scree::python {

// A DLPack capsule or an array, which the package has given its type and its order.
template <class T>
using AnyArray = nb::ndarray<T, nb::c_contig>;

template <class T>
Numbers<T> numbers_of(const AnyArray<T>& array) {
  return {array.data(), array.size(), array.device_type() != nb::device::cpu::value};
}

// Of booleans, which are bytes.
using Mask = std::optional<AnyArray<const bool>>;

inline Robots::Mask mask_of(const Mask& mask) {
  const Numbers<const bool> flags = mask ? numbers_of(*mask) : Numbers<const bool>{};
  return {reinterpret_cast<const std::uint8_t*>(flags.data), flags.size, flags.on_card};
}

template <class Handle>
void bind_robots(nb::class_<Handle>& binding) {
  binding.def("robot", [](Handle& self, std::uint32_t index) {
    return to_dict(self.use([&](const auto& all) { return all.robot(index).description(); }));
  });
  binding.def("robot_stream", [](Handle& self, std::uint32_t index) {
    return self.use([&](const auto& all) { return std::pair(all.robot(index).stream(), all.robot(index).card()); });
  });
  binding.def(
      "robot_get",
      [](Handle& self, std::uint32_t index, std::uint8_t field, const AnyArray<float>& out) {
        self.use([&](const auto& all) { all.robot(index).get(static_cast<RobotField>(field), numbers_of(out)); });
      },
      nb::sig("def robot_get(self, index: int, field: int, out: object) -> None"), nb::arg("index"), nb::arg("field"),
      nb::arg("out").noconvert());
  binding.def(
      "robot_set",
      [](Handle& self, std::uint32_t index, std::uint8_t field, const AnyArray<const float>& values, const Mask& mask) {
        self.use([&](const auto& all) {
          all.robot(index).set(static_cast<RobotField>(field), numbers_of(values), mask_of(mask));
        });
      },
      nb::sig("def robot_set(self, index: int, field: int, values: object, mask: object) -> None"), nb::arg("index"),
      nb::arg("field"), nb::arg("values").noconvert(), nb::arg("mask").noconvert().none());
  binding.def(
      "robot_reset",
      [](Handle& self, std::uint32_t index, const AnyArray<const float>& positions,
         const AnyArray<const float>& velocities, const Mask& mask) {
        self.use([&](const auto& all) {
          all.robot(index).reset(numbers_of(positions), numbers_of(velocities), mask_of(mask));
        });
      },
      nb::sig("def robot_reset(self, index: int, positions: object, velocities: object, mask: object) -> None"),
      nb::arg("index"), nb::arg("positions").noconvert(), nb::arg("velocities").noconvert(),
      nb::arg("mask").noconvert().none());
}

}  // namespace scree::python
