#include "host/apps/batch/journal.h"

#include <fmt/core.h>

#include <charconv>
#include <fstream>

#include "host/base/input_file.h"
#include "host/io/frames/output_claim.h"

namespace scree::batch {
namespace {

constexpr std::uint64_t kMaxJournalBytes = std::uint64_t{1} << 34U;

std::string journal_line(const Row& row) {
  const std::string record = fmt::format("{} {} {}", row.run, static_cast<char>(row.outcome), row.text);
  return fmt::format("{} {:08x}\n", record, extend_crc(0, record));
}

// A line is sound if writing what it seems to hold gives it again.
std::optional<Row> parse_line(std::string_view line) {
  constexpr std::size_t kTail = std::string_view(" 01234567\n").size();
  const std::size_t space = line.find(' ');
  if (space == std::string_view::npos || line.size() < space + 3 + kTail) return std::nullopt;
  Row row{0, static_cast<RunOutcome>(line[space + 1]),
          std::string(line.substr(space + 3, line.size() - space - 3 - kTail))};
  std::from_chars(line.data(), line.data() + space, row.run);
  return journal_line(row) == line ? std::optional(row) : std::nullopt;
}

}  // namespace

std::uint64_t Journal::recover(const std::filesystem::path& file, std::vector<Row>& rows) {
  const std::string text = about_file(file, [&] { return read_whole(file, kMaxJournalBytes); });
  std::size_t start = 0;
  for (std::size_t end = text.find('\n'); end != std::string::npos; end = text.find('\n', start)) {
    const std::optional<Row> row = parse_line(std::string_view(text).substr(start, end + 1 - start));
    const bool stands = row && (row->outcome == RunOutcome::kFinished || row->outcome == RunOutcome::kFailed);
    if (stands && row->run < rows.size()) rows[row->run] = *row;
    start = end + 1;
  }
  return start;
}

void Journal::begin(const std::filesystem::path& file, const Identity& identity) {
  std::string text(kJournalTitle);
  for (const std::string& line : identity) text += line + '\n';
  write_durably(file, [&](OutputFile& output) { output.write(text + '\n'); });
}

std::optional<Identity> Journal::identity_in(const std::filesystem::path& file) {
  if (!std::filesystem::is_regular_file(file)) return std::nullopt;
  std::ifstream stream(file, std::ios::binary);
  std::string line(kJournalTitle.size(), '\0');
  if (!stream.read(line.data(), std::ssize(line)) || line != kJournalTitle) return std::nullopt;
  Identity identity;
  while (std::getline(stream, line) && !line.empty()) identity.push_back(line);
  return identity;
}

Journal::Journal(const std::filesystem::path& file, std::uint64_t kept_bytes)
    : file_(file, OutputMark{.size = kept_bytes}) {}

void Journal::append(const std::vector<Row>& rows) {
  std::string text;
  for (const Row& row : rows) text += journal_line(row);
  file_.append_whole([&] { file_.write(text); });
}

}  // namespace scree::batch
