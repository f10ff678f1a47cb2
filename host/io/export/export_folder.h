#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

#include "host/base/output_file.h"
#include "host/io/export/layout.h"
#include "host/io/export/survey.h"
#include "host/io/frames/output_claim.h"
#include "scree/export.h"

namespace scree::exports {

// Where an export goes. Each file in it is whole or absent, whenever the process dies.
class ExportFolder {
 public:
  // Throws InputError unless the export may go there. It changes nothing.
  explicit ExportFolder(const ExportOptions& options);

  // Makes the folder, removes any earlier export and writes the description.
  void begin(std::string_view description);

  void write(std::string_view name, std::string_view bytes) const;
  void write(std::string_view name, const std::function<void(OutputFile&)>& fill) const;

  // Calls `write_frame` with each frame and its place in the export, from several threads.
  void for_each_frame(const Survey& survey, const std::function<void(std::size_t, const State&)>& write_frame) const;
  void report_progress(std::size_t done, std::size_t frames) const;

 private:
  void check() const;

  const ExportOptions& options_;
  OutputClaim claim_;
};

}  // namespace scree::exports
