#include <fmt/format.h>

#include "host/scene/mesh_file/formats.h"
#include "host/scene/mesh_file/text_lines.h"
#include "scree/error.h"

namespace scree::mesh_file {
namespace {

// A face may come before its vertices, so the highest index is checked at the end.
struct HighestIndex {
  std::int64_t index = 0;
  std::size_t line = 0;
};

std::string no_such_vertex(std::int64_t index, std::size_t count) {
  return fmt::format("there is no vertex {}; the file gives {}, counted from 1, so export the mesh again", index,
                     count);
}

void read_face(TextLines& lines, Polygons& polygons, HighestIndex& highest) {
  const auto count = static_cast<std::int64_t>(polygons.points.size());
  for (std::string_view word = lines.word(); !word.empty(); word = lines.word()) {
    const std::int64_t index = lines.whole_number(word.substr(0, word.find('/')));
    if (index == 0 || index < -count) lines.fail(no_such_vertex(index, polygons.points.size()));
    if (index > highest.index) highest = {index, lines.line_number()};
    polygons.add_corner(static_cast<std::size_t>(index < 0 ? count + index : index - 1), lines);
  }
  if (polygons.open_corners() < 3 && !lines.is_ended()) {
    lines.fail("a face needs at least 3 corners; the file may be cut short, so export it again");
  }
  polygons.end_polygon(lines);
}

// Other lines are skipped, unless one looks like what is left of a vertex or a face. A banner may hold anything else.
bool is_damaged(std::string_view keyword, bool in_banner) {
  const auto is_letter = [](char c) { return c >= 'a' && c <= 'z'; };
  if ((keyword.starts_with('v') || keyword.starts_with('f')) && !is_letter(keyword[1])) return true;
  if (in_banner) return false;
  const bool has_digit = keyword.find_first_of("0123456789") != std::string_view::npos;
  return (has_digit && !is_letter(keyword[0])) || !is_printable(keyword);
}

}  // namespace

Polygons read_obj(std::string_view bytes) {
  Polygons polygons;
  HighestIndex highest;
  TextLines lines(bytes);
  while (lines.next_line()) {
    lines.join_continued();
    const std::string_view word = lines.word();
    const std::string keyword = lower_case(word);
    if (keyword == "v") {
      polygons.add_point(lines.point(), lines);
    } else if (keyword == "f") {
      read_face(lines, polygons, highest);
    } else if (keyword == "surf") {
      lines.fail("free-form surfaces are not read; export the mesh as polygons");
    } else if (is_damaged(keyword, polygons.points.empty() && polygons.ends.empty())) {
      lines.fail_expecting(R"(an OBJ keyword such as "v" or "f")", word);
    }
  }
  if (highest.index > std::ssize(polygons.points)) {
    throw InputError(fmt::format("line {}: {}", highest.line, no_such_vertex(highest.index, polygons.points.size())));
  }
  return polygons;
}

}  // namespace scree::mesh_file
