#pragma once

#include "host/base/output_file.h"
#include "scree/events.h"

namespace scree {

// A CSV row for each event.
class EventWriter {
 public:
  EventWriter(const std::filesystem::path& path, const OutputMark& kept);

  // Those past the mark's last step. After a failure the file ends as it did before.
  void write(const Events& events, OutputMark& mark);

 private:
  OutputFile file_;
};

}  // namespace scree
