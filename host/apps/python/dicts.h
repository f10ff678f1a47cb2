#pragma once

#include <string>
#include <type_traits>

#include "host/apps/python/bindings.h"
#include "host/apps/python/fields.h"

// Single structs as dicts of plain values. An enumerator is its number, and what is not there is None.
namespace scree::python {

using model::kIsOptional;
using model::kIsVector;

template <class T>
inline constexpr bool kIsScalar = std::is_arithmetic_v<T> || std::is_same_v<T, std::string>;

inline double number_at(nb::handle list, std::size_t i) { return nb::cast<double>(list[i]); }

template <class T>
void read_value(nb::handle given, T& value) {
  if constexpr (kIsScalar<T>) {
    value = nb::cast<T>(given);
  } else if constexpr (std::is_enum_v<T>) {
    value = static_cast<T>(nb::cast<std::uint8_t>(given));
  } else if constexpr (std::is_same_v<T, Vec3>) {
    value = {number_at(given, 0), number_at(given, 1), number_at(given, 2)};
  } else if constexpr (std::is_same_v<T, Quat>) {
    value = {number_at(given, 0), number_at(given, 1), number_at(given, 2), number_at(given, 3)};
  } else if constexpr (std::is_same_v<T, JointLimits>) {
    value = {number_at(given, 0), number_at(given, 1)};
  } else if constexpr (kIsOptional<T>) {
    value = typename T::value_type{};
    read_value(given, *value);
  } else if constexpr (kIsVector<T>) {
    for (const nb::handle item : given) read_value(item, value.emplace_back());
  } else {
    const auto dict = nb::cast<nb::dict>(given);
    const auto visit = [&](const char* key, auto& field) {
      if (dict.contains(key)) read_value(dict[key], field);
    };
    fields(visit, value);
  }
}

template <class T>
T from_dict(const Dict& dict) {
  T value{};
  read_value(dict, value);
  return value;
}

template <class T>
Dict to_dict(T value);

template <class T>
nb::object to_object(const T& value) {
  if constexpr (kIsScalar<T>) {
    return nb::cast(value);
  } else if constexpr (std::is_enum_v<T>) {
    return nb::cast(static_cast<int>(value));
  } else if constexpr (std::is_same_v<T, Vec3>) {
    return nb::make_tuple(value.x, value.y, value.z);
  } else if constexpr (std::is_same_v<T, Quat>) {
    return nb::make_tuple(value.x, value.y, value.z, value.w);
  } else if constexpr (std::is_same_v<T, JointLimits>) {
    return nb::make_tuple(value.lower, value.upper);
  } else if constexpr (kIsOptional<T>) {
    return value ? to_object(*value) : nb::none();
  } else if constexpr (requires { value.size(); }) {
    nb::list list;
    for (const auto& item : value) list.append(to_object(item));
    return nb::tuple(list);
  } else {
    return to_dict(value);
  }
}

template <class T>
Dict to_dict(T value) {
  Dict dict;
  const auto visit = [&](const char* key, const auto& field) { dict[key] = to_object(field); };
  fields(visit, value);
  return dict;
}

template <class T>
std::vector<Dict> to_dicts(const std::vector<T>& values) {
  std::vector<Dict> dicts;
  dicts.reserve(values.size());
  for (const T& value : values) dicts.push_back(to_dict(value));
  return dicts;
}

}  // namespace scree::python
