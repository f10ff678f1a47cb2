#include "scree/export.h"

#include <fmt/core.h>

#include "host/export/formats.h"
#include "scree/error.h"

namespace scree {
namespace {

std::vector<std::uint64_t> chosen_frames(const DumpReader& dump, const FrameRange& range) {
  if (range.step == 0) throw InputError("the step of a range of frames must be 1 or more");
  const std::uint64_t first = dump.frame_number(range.first);
  const std::uint64_t last = dump.frame_number(range.last);
  if (first > last) {
    throw InputError(fmt::format("the range of frames is empty: its first, {}, comes after its last, {}", first, last));
  }
  std::vector<std::uint64_t> frames((last - first) / range.step + 1);
  for (std::size_t i = 0; i < frames.size(); ++i) frames[i] = first + i * range.step;
  return frames;
}

}  // namespace

ExportSummary export_dump(const DumpReader& dump, const ExportOptions& options) {
  std::vector<std::uint64_t> frames = chosen_frames(dump, options.frames);
  exports::ExportFolder folder(options);
  const double frame_rate = dump.manifest().frame_rate / static_cast<double>(options.frames.step);
  const auto casting =
      options.format == ExportFormat::kGltf ? exports::Casting::kEveryBody : exports::Casting::kNotable;
  const exports::Survey survey = exports::survey_frames(dump, std::move(frames), frame_rate, casting);
  switch (options.format) {
    case ExportFormat::kUsd:
      exports::write_usd(survey, folder);
      break;
    case ExportFormat::kVtk:
      exports::write_vtk(survey, folder);
      break;
    case ExportFormat::kBlender:
      exports::write_blender(survey, folder);
      break;
    case ExportFormat::kGltf:
      exports::write_gltf(survey, folder);
      break;
  }
  return {.file = options.out / exports::layout_of(options.format).files.front(),
          .frames = survey.frames.size(),
          .most_bodies = survey.most_bodies};
}

}  // namespace scree
