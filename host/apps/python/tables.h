#pragma once

#include <nanobind/ndarray.h>

#include <array>
#include <bit>
#include <cstddef>
#include <stdexcept>
#include <vector>

#include "host/apps/python/dicts.h"

// Lists of structs as dicts of arrays, with an array for each field.
namespace scree::python {

// Keeps `value` for as long as an array that names the capsule as its owner.
template <class T>
nb::capsule keep(T value) {
  auto kept = std::make_unique<T>(std::move(value));
  nb::capsule owner(kept.get(), [](void* pointer) noexcept { delete static_cast<T*>(pointer); });
  static_cast<void>(kept.release());
  return owner;
}

// The numbers that a field is made of.
template <class Field>
struct Cell {
  using Number = Field;
  static constexpr std::size_t kWidth = 1;
};
template <class Field>
requires std::is_enum_v<Field>
struct Cell<Field> : Cell<std::uint8_t> {
};
template <class T, std::size_t N>
struct Cell<std::array<T, N>> {
  using Number = T;
  static constexpr std::size_t kWidth = N;
};
template <>
struct Cell<Vec3> : Cell<std::array<double, 3>> {};
template <>
struct Cell<Quat> : Cell<std::array<double, 4>> {};
template <class T>
struct Cell<std::optional<T>> : Cell<T> {};

// A view of one field in each of `count` rows, which are `stride` bytes apart.
template <class Field>
nb::object view_of(Field* first, std::size_t count, std::size_t stride, const nb::capsule& owner) {
  using Number = typename Cell<Field>::Number;
  const std::array<std::size_t, 2> shape{count, Cell<Field>::kWidth};
  const std::array<std::int64_t, 2> strides{static_cast<std::int64_t>(stride / sizeof(Number)), 1};
  return nb::cast(
      nb::ndarray<nb::numpy>(first, shape[1] == 1 ? 1 : 2, shape.data(), owner, strides.data(), nb::dtype<Number>()));
}

template <class Field>
nb::object to_array(std::vector<Field> values) {
  const std::size_t count = values.size();
  if (count == 0) values.emplace_back();  // NumPy wants an address all the same
  Field* first = values.data();
  return view_of(first, count, sizeof(Field), keep(std::move(values)));
}

template <class Row>
Dict to_table(std::vector<Row> rows) {
  const std::size_t count = rows.size();
  if (count == 0) rows.emplace_back();
  Row& first = rows.front();
  const nb::capsule owner = keep(std::move(rows));
  Dict table;
  const auto visit = [&](const char* key, auto& field) { table[key] = view_of(&field, count, sizeof(Row), owner); };
  fields(visit, first);
  return table;
}

// A set with a bit for each type, of which there must be one.
inline BodyTypes body_types_of(unsigned bits) {
  const auto listed = [bits](int type) {
    return static_cast<BodyType>(((bits >> type) & 1U) != 0 ? type : std::countr_zero(bits));
  };
  return {listed(0), listed(1), listed(2), listed(3)};
}

template <class Field>
Field field_of(const double* numbers) {
  if constexpr (kIsOptional<Field>) {
    return field_of<typename Field::value_type>(numbers);
  } else if constexpr (std::is_same_v<Field, BodyTypes>) {
    return body_types_of(static_cast<unsigned>(numbers[0]));
  } else if constexpr (std::is_same_v<Field, Quat>) {
    return {numbers[0], numbers[1], numbers[2], numbers[3]};
  } else if constexpr (Cell<Field>::kWidth == 3) {
    using Number = typename Cell<Field>::Number;
    return {field_of<Number>(numbers), field_of<Number>(numbers + 1), field_of<Number>(numbers + 2)};
  } else {
    return static_cast<Field>(static_cast<typename Cell<Field>::Number>(numbers[0]));
  }
}

// Sets one field in each of `count` rows. A column of one row serves them all.
template <class Field>
void fill_from(nb::handle given, Field& first, std::size_t count, std::size_t stride) {
  const auto column = nb::cast<nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>>(given);
  constexpr std::size_t kWidth = Cell<Field>::kWidth;
  if (column.shape(1) != kWidth || (column.shape(0) != count && column.shape(0) != 1)) {
    throw std::invalid_argument("a column has the wrong shape");
  }
  const std::size_t step = column.shape(0) == 1 ? 0 : kWidth;
  auto* bytes = reinterpret_cast<std::byte*>(&first);
  for (std::size_t i = 0; i < count; ++i) {
    *reinterpret_cast<Field*>(bytes + i * stride) = field_of<Field>(column.data() + i * step);
  }
}

// Every column is float64, which holds an id exactly. "count" is the number of rows. Text is left to the caller.
template <class Row>
std::vector<Row> from_table(const Dict& table, const Row& defaults = {}) {
  std::vector<Row> rows(nb::cast<std::size_t>(table["count"]), defaults);
  const auto visit = [&]<class Field>(const char* key, Field& field) {
    if constexpr (!std::is_same_v<Field, std::string>) {
      if (table.contains(key)) fill_from(table[key], field, rows.size(), sizeof(Row));
    }
  };
  if (!rows.empty()) fields(visit, rows.front());
  return rows;
}

inline std::vector<std::uint32_t> ids_from(const Dict& table) {
  std::vector<std::uint32_t> ids(nb::cast<std::size_t>(table["count"]));
  if (!ids.empty()) fill_from(table["id"], ids.front(), ids.size(), sizeof(std::uint32_t));
  return ids;
}

inline std::vector<Body> bodies_from(const Dict& table) {
  std::vector<Body> bodies = from_table<Body>(table);
  if (table.contains("name")) {
    const nb::object names = table["name"];
    for (std::size_t i = 0; i < bodies.size(); ++i) bodies[i].name = nb::cast<std::string>(names[i]);
  }
  return bodies;
}

}  // namespace scree::python
