#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "host/base/output_file.h"
#include "scree/frames.h"

namespace scree {

// A CSV row of totals for each frame: energy, contacts, bodies in and out, and the force on each named body.
class SeriesWriter {
 public:
  SeriesWriter(const std::filesystem::path& path, const Scene& scene, const OutputMark& kept);

  [[nodiscard]] bool has_forces() const { return !named_.empty(); }
  // Throws InputError unless there is a count for each of the scene's emitters and sinks.
  void check(const Flows& flows) const;
  // After a failure the file ends with the row before.
  void write(const Snapshot& snapshot, OutputMark& mark);

 private:
  [[nodiscard]] std::vector<Vec3> forces(const std::vector<ContactPoint>& contacts) const;

  OutputFile file_;
  std::size_t emitters_;
  std::size_t sinks_;
  std::vector<std::uint32_t> named_;  // rising ids
};

}  // namespace scree
