#pragma once

#include <fmt/core.h>

#include "host/base/field_error.h"

// How World and Worlds word a step that failed.
namespace scree {

// Its id, and its name if it has one.
inline std::string describe_body(std::uint32_t id, std::string_view name) {
  return name.empty() ? fmt::format("body {}", id) : fmt::format("body {} ({})", id, model::in_quotes(name));
}

inline std::string explain_non_finite(std::uint64_t step, std::string_view body) {
  return fmt::format(
      "step {}: the state of {} is no longer finite; check its velocity, mass and size, or use a smaller settings.dt",
      step, body);
}

// `body` is one in the crowd, or empty.
inline std::string explain_crowd(std::uint64_t step, std::uint32_t max_pairs, std::string_view body) {
  return fmt::format(
      "step {}: more than {} pairs of bodies are within reach of each other{}{}; spread the bodies out, use a smaller "
      "settings.dt, or raise settings.max_pairs",
      step, max_pairs, body.empty() ? "" : ", as around ", body);
}

}  // namespace scree
