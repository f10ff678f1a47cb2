#include "host/apps/batch/table.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <numeric>

#include "host/base/output_file.h"
#include "host/base/quoting.h"

namespace scree::batch {
namespace {

// None is a key of a scene, as "bodies" is, so no varied key can have a column's name.
constexpr std::string_view kFigureNames =
    "state_hash,steps,time,body_count,sleeping,contacts,mean_overlap,max_overlap,kinetic_energy,potential_energy,"
    "emitted,removed";
constexpr std::size_t kBlockBytes = 1U << 20U;

// An apostrophe keeps a spreadsheet from running the text. One before an apostrophe lets a reader undo that.
std::string text_cell(std::string_view text) {
  const std::size_t first = text.find_first_not_of(' ');
  const bool is_guarded = first != std::string_view::npos && text.find_first_of("=+-@'") == first;
  return csv_cell((is_guarded ? "'" : "") + on_one_line(text));
}

std::string row_text(const SweepFile& sweep, std::uint32_t run, const Row& row) {
  std::string text = std::to_string(run);
  for (const Axis& axis : sweep.axes) {
    const Value& value = axis.value_in(run);
    text += ',' + (value.text ? text_cell(*value.text) : csv_cell(value.json));
  }
  if (row.outcome == RunOutcome::kFinished) return text + ",finished," + row.text + ",\n";
  const std::string no_figures(static_cast<std::size_t>(std::ranges::count(kFigureNames, ',')), ',');
  return fmt::format("{},{},{},{}\n", text, row.has_failed() ? "failed" : "unfinished", no_figures,
                     text_cell(row.text));
}

}  // namespace

Row finished_row(std::uint32_t run, const State& state, const Summary& summary, const Flows& flows) {
  const auto sum = [](const std::vector<std::uint64_t>& counts) { return std::reduce(counts.begin(), counts.end()); };
  return {run, RunOutcome::kFinished,
          fmt::format("{:016x},{},{},{},{},{},{},{},{},{},{},{}", state_hash(state), state.step, state.time,
                      summary.bodies, summary.sleeping, summary.contacts, summary.mean_overlap, summary.max_overlap,
                      summary.kinetic_energy, summary.potential_energy, sum(flows.emitted), sum(flows.removed))};
}

Row failed_row(std::uint32_t run, std::string_view cause, RunOutcome outcome) {
  return {run, outcome, on_one_line(cause)};
}

bool is_table(const std::filesystem::path& file) {
  std::string header;
  if (std::filesystem::is_regular_file(file)) std::getline(std::ifstream(file), header);
  return header.starts_with("run,") && header.find(",outcome,state_hash,") != std::string::npos;
}

void write_table(const std::filesystem::path& file, const SweepFile& sweep, const std::vector<Row>& rows) {
  write_durably(file, [&](OutputFile& output) {
    std::string text = "run";
    for (const Axis& axis : sweep.axes) text += ',' + text_cell(axis.key);
    text += fmt::format(",outcome,{},cause\n", kFigureNames);
    for (std::uint32_t run = 0; run < rows.size(); ++run) {
      text += row_text(sweep, run, rows[run]);
      if (text.size() < kBlockBytes) continue;
      output.write(text);
      text.clear();
    }
    output.write(text);
  });
}

}  // namespace scree::batch
