#pragma once

#include <filesystem>
#include <vector>

#include "host/frames/output_file.h"
#include "scree/state.h"

namespace scree {

// A row for each body in each frame, with the fewest digits that restore each float.
class CsvWriter {
 public:
  explicit CsvWriter(const std::filesystem::path& path);

  // After a failure the file ends with the frame before.
  void write(const State& state);

 private:
  void write_rows(const State& state);

  OutputFile file_;
  std::vector<char> buffer_;
};

}  // namespace scree
