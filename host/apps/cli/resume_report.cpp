#include "host/apps/cli/resume_report.h"

#include <fmt/core.h>

#include "host/apps/common/text.h"

namespace scree::cli {
namespace {

std::string describe_resumed(std::string_view flag, const std::filesystem::path& path, const OutputMark& mark,
                             const OutputStart& start) {
  const bool is_dump = flag == "--out";
  if (path.empty()) {
    if (mark.size == 0 || (mark.path.empty() && !is_dump)) return {};
    return row("warning",
               fmt::format("{} is not given, so {} gets no more frames, and cannot go on once it has missed one", flag,
                           mark.path.empty() ? "the dump" : mark.path));
  }
  if (!start.set_aside.empty()) {
    return row("warning", fmt::format("{} does not fit the checkpoint, so it starts anew; the old one is now {}",
                                      path.string(), start.set_aside.string()));
  }
  if (!start.goes_on) return row("", path.string() + " starts anew");
  if (flag == "--events")
    return row("", fmt::format("{} goes on after step {}", path.string(), count_text(mark.last_step)));
  std::string text = fmt::format("{} goes on {}after its frame of step {}", path.string(),
                                 is_dump ? fmt::format("from frame {}, ", mark.size) : "", count_text(mark.last_step));
  if (start.frames_dropped > 0) {
    text += fmt::format("; {} dropped", count_text(start.frames_dropped, "later frame is", "later frames are"));
  }
  return row("", text);
}

}  // namespace

std::string describe_resumed_outputs(const OutputOptions& outputs, const RecorderMark& marks,
                                     const RecorderStart& start) {
  return describe_resumed("--out", outputs.out, marks.dump, start.dump) +
         describe_resumed("--csv", outputs.csv, marks.csv, start.csv) +
         describe_resumed("--series", outputs.series, marks.series, start.series) +
         describe_resumed("--events", outputs.events, marks.events, start.events);
}

}  // namespace scree::cli
