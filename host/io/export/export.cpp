#include "scree/export.h"

#include "host/io/export/formats.h"
#include "scree/error.h"

namespace scree {

ExportSummary export_dump(const DumpReader& dump, const ExportOptions& options) {
  std::vector<std::uint64_t> frames = dump.frame_numbers(options.frames);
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
