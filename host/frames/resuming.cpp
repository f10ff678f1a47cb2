#include "host/frames/resuming.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <fstream>

#include "host/frames/input_file.h"
#include "host/frames/output_file.h"
#include "scree/dump.h"

namespace scree {
namespace {

bool file_goes_on(const std::filesystem::path& path, const OutputMark& mark) {
  std::error_code ignored;
  if (path == kStandardOutput || !std::filesystem::is_regular_file(path, ignored)) return false;
  std::ifstream file(path, std::ios::binary);
  std::string block(std::size_t{1} << 20U, '\0');
  std::uint32_t crc = 0;
  for (std::uint64_t left = mark.size; left > 0; left -= block.size()) {
    block.resize(std::min<std::uint64_t>(block.size(), left));
    if (!file.read(block.data(), static_cast<std::streamsize>(block.size()))) return false;
    crc = extend_crc(crc, block);
  }
  return crc == mark.checksum;
}

// Nothing for what is missing or damaged.
template <class Read>
auto if_readable(Read read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const InputError&) {
    return std::nullopt;
  }
}

bool dump_goes_on(const std::filesystem::path& folder, const RecorderMark& marks, double frame_rate) {
  const OutputMark& mark = marks.dump;
  if (folder.empty() || mark.size == 0) return false;
  const auto dump = if_readable([&] { return DumpReader(folder); });
  if (!dump || dump->manifest().scene_hash != marks.scene_hash) return false;
  const auto last = if_readable([&] { return dump->read(mark.size - 1); });
  if (last && last->step == mark.last_step && pose_checksum(*last) == mark.checksum) {
    constexpr double kRounding = 1e-4;
    if (std::abs(dump->manifest().frame_rate / frame_rate - 1) < kRounding) return true;
    throw InputError(
        fmt::format("{}: holds this run at {:.6g} frames a second, not {:.6g}; keep its rate, or choose another folder",
                    folder.string(), dump->manifest().frame_rate, frame_rate));
  }
  // A resumed run repeats its flags, so --overwrite is no leave to throw these frames away.
  if (if_readable([&] { return dump->read(0).step; }) != mark.first_step) return false;
  throw InputError(
      fmt::format("{}: its frame {} is missing, damaged or not that of step {}, so going on would leave a gap; choose "
                  "another folder",
                  folder.string(), mark.size - 1, mark.last_step));
}

}  // namespace

std::uint32_t pose_checksum(const State& state) {
  const auto bytes = [](const auto& rows) {
    return std::string_view(reinterpret_cast<const char*>(rows.data()), rows.size() * sizeof(rows[0]));
  };
  return extend_crc(extend_crc(0, bytes(state.position)), bytes(state.orientation));
}

RecorderMark outputs_that_go_on(const RecorderOptions& options, double frame_rate) {
  RecorderMark marks = options.resume.value_or(RecorderMark{});
  if (!dump_goes_on(options.dump, marks, frame_rate)) {
    marks.dump = {};
    marks.scene_hash.clear();
  }
  if (marks.csv.size == 0 || !file_goes_on(options.csv, marks.csv)) marks.csv = {};
  if (marks.series.size == 0 || !file_goes_on(options.series, marks.series)) marks.series = {};
  return marks;
}

}  // namespace scree
