#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace scree::batch {

inline constexpr std::uint32_t kMaxRuns = 1'000'000;

struct Value {
  std::string json;
  std::optional<std::string> text;  // if it is a string
};

struct Axis {
  std::string key;
  std::vector<Value> values;
  std::uint32_t stride = 1;  // the runs from one value to the next

  [[nodiscard]] std::uint32_t index_in(std::uint32_t run) const { return run / stride % values.size(); }
  [[nodiscard]] const Value& value_in(std::uint32_t run) const { return values[index_in(run)]; }
};

// Every combination of the axes' values, with the last axis changing fastest.
struct SweepFile {
  std::filesystem::path scene;
  std::vector<Axis> axes;
  std::uint32_t runs = 1;
};

// Throws InputError with the file and the place in it.
SweepFile read_sweep(const std::filesystem::path& file);

// Whether setting `outer` replaces all of `inner`, as far as their spelling shows.
bool covers(std::string_view outer, std::string_view inner);

// The bytes of a JSON file without its comments, spacing and encoding.
std::string plain_json(std::string_view bytes);

}  // namespace scree::batch
