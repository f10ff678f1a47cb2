#pragma once

#include <algorithm>

#include "host/io/checkpoint/columns.h"
#include "host/model/scene_tables.h"
#include "scree/checkpoint.h"

// What a checkpoint stores of the public types. A name here is part of the format, whatever its member comes to be
// called.
namespace scree::checkpoint {

// Initializes a member of any type.
template <class>
struct AnyMember {
  template <class T>
  operator T() const;  // NOLINT(google-explicit-constructor)
};

template <class T, class... Rows>
constexpr bool has_every_member(const std::tuple<Rows...>& /*rows*/) {
  return requires { T{AnyMember<Rows>{}...}; }
  &&!requires { T{AnyMember<Rows>{}..., AnyMember<T>{}}; };
}

// The structs of a scene have theirs in scene_tables.h.
template <model::HasTable T>
struct Fields<T> {
  static constexpr const auto& kRows = model::kTable<T>.fields;
  static_assert(has_every_member<T>(kRows), "each member needs one Field in host/model/scene_tables.h");

  static constexpr auto kText = std::apply(
      [](const auto&... row) {
        std::array<char, 32 * sizeof...(row)> text{};
        char* end = text.data();
        ((end = std::copy(row.key.column.begin(), row.key.column.end(), end), *end++ = ','), ...);
        return text;
      },
      kRows);
  static constexpr std::string_view kNames = kText.data();

  static auto of(auto& record) {
    return std::apply([&](const auto&... row) { return std::tie(record.*row.member...); }, kRows);
  }
};

SCREE_STORED_FIELDS(Vec3, x, y, z);
SCREE_STORED_FIELDS(Quat, x, y, z, w);
SCREE_STORED_FIELDS(JointLimits, lower, upper);
SCREE_STORED_FIELDS(BodyRange, first_id, bodies, body, emitter);
SCREE_STORED_FIELDS(OutputMark, size, checksum, first_step, last_step, path, owed_step);
SCREE_STORED_FIELDS(RecorderMark, scene_hash, dump, csv, series, events, frame_rate);
SCREE_STORED_FIELDS(RunNotes, last_step, overrides, every, fps, outputs, contacts, scene_file);

}  // namespace scree::checkpoint
