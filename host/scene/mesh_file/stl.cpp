#include <fmt/format.h>

#include "host/scene/mesh_file/formats.h"
#include "host/scene/mesh_file/text_lines.h"

namespace scree::mesh_file {
namespace {

constexpr std::size_t kTitleBytes = 80;
constexpr std::size_t kHeaderBytes = kTitleBytes + 4;
constexpr std::size_t kTriangleBytes = 50;

// A binary file's title may begin with "solid" too, but the count after it has a zero byte, which text does not.
bool is_binary(std::string_view bytes) {
  if (bytes.size() < kHeaderBytes) return false;
  const std::size_t count = Bytes{bytes, kTitleBytes}.read<std::uint32_t>();
  if (bytes.size() == kHeaderBytes + count * kTriangleBytes) return true;
  const bool wide_text = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  return !wide_text && bytes.substr(0, 4 * kHeaderBytes).find('\0') != std::string_view::npos;
}

Polygons read_binary(std::string_view data) {
  Bytes bytes{data, kTitleBytes};
  const std::size_t count = bytes.read<std::uint32_t>();
  const std::size_t present = (data.size() - kHeaderBytes) / kTriangleBytes;
  if (count != present) {
    bytes.offset = kTitleBytes;
    bytes.fail(
        fmt::format("the header counts {} triangles, but the file holds {}; it is cut short or corrupt, so copy or "
                    "export it again",
                    count, present));
  }
  if (count > model::kMaxTriangles) bytes.fail(Polygons::beyond_limit(model::kMaxTriangles, "triangles"));
  Polygons polygons;
  polygons.points.reserve(3 * count);
  for (std::size_t i = 0; i < count; ++i) {
    bytes.offset = kHeaderBytes + i * kTriangleBytes + 3 * sizeof(float);  // past the normal
    for (int corner = 0; corner < 3; ++corner) {
      const Bytes start = bytes;
      polygons.add_corner(polygons.points.size(), start);
      polygons.add_point({bytes.read<float>(), bytes.read<float>(), bytes.read<float>()}, start);
    }
    polygons.end_polygon(bytes);
  }
  return polygons;
}

Polygons read_text(std::string_view bytes) {
  Polygons polygons;
  TextLines lines(bytes);
  bool in_solid = false;
  while (lines.next_line()) {
    const std::string_view word = lines.word();
    const std::string keyword = lower_case(word);
    const bool in_loop = polygons.open_corners() > 0;
    if (!in_solid) {
      if (!keyword.starts_with("solid")) lines.fail_expecting(R"("solid", which starts an ASCII STL)", word);
      in_solid = true;
    } else if (keyword == "vertex") {
      polygons.add_corner(polygons.points.size(), lines);
      polygons.add_point(lines.point(), lines);
    } else if (keyword == "endloop") {
      polygons.end_polygon(lines);
    } else if (in_loop) {
      lines.fail_expecting(R"("vertex" or "endloop")", word);
    } else if (keyword.starts_with("endsolid") || (keyword == "end" && lower_case(lines.word()) == "solid")) {
      in_solid = false;
    } else if (keyword != "facet" && keyword != "outer" && keyword != "endfacet" && keyword != "color") {
      lines.fail_expecting(R"(an STL keyword such as "facet")", word);
    }
  }
  if (in_solid) lines.fail(R"(the file is cut short before "endsolid"; copy or export it again)");
  return polygons;
}

}  // namespace

Polygons read_stl(std::string_view bytes) { return is_binary(bytes) ? read_binary(bytes) : read_text(bytes); }

}  // namespace scree::mesh_file
