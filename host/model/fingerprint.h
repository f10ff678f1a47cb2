#pragma once

#include <string>

#include "host/model/scene_tables.h"

namespace scree::model {

template <class T>
void append_bytes(std::string& bytes, const T& value) {
  if constexpr (HasTable<T>) {
    each_member(value, [&](const Key& key, const auto& member) {
      if (key.name != "name") append_bytes(bytes, member);
    });
  } else if constexpr (kIsOptional<T>) {
    append_bytes(bytes, value.has_value());
    if (value) append_bytes(bytes, *value);
  } else if constexpr (std::is_trivially_copyable_v<T>) {  // numbers, and arrays of them with no padding
    bytes.append(reinterpret_cast<const char*>(&value), sizeof(T));
  } else {
    append_bytes(bytes, value.size());  // so that lists cannot run into each other
    for (const auto& item : value) append_bytes(bytes, item);
  }
}

// Bytes that are equal just where two shapes or two materials are, their names apart.
template <HasTable Entry>
std::string fingerprint(const Entry& entry) {
  std::string bytes;
  append_bytes(bytes, entry);
  return bytes;
}

}  // namespace scree::model
