#pragma once

#include <filesystem>
#include <vector>

#include "host/base/output_file.h"
#include "scree/frames.h"

namespace scree {

// A row for each body in each frame, with the fewest digits that restore each float.
class CsvWriter {
 public:
  CsvWriter(const std::filesystem::path& path, const OutputMark& kept);

  // After a failure the file ends with the frame before.
  void write(const Snapshot& snapshot, OutputMark& mark);

 private:
  void write_rows(const State& state);

  OutputFile file_;
  std::vector<char> buffer_;
};

}  // namespace scree
