#include <fmt/format.h>

#include "host/scene/mesh_file/formats.h"
#include "host/scene/mesh_file/text_lines.h"

namespace scree::mesh_file {
namespace {

constexpr std::size_t kTitleBytes = 80;
constexpr std::size_t kHeaderBytes = kTitleBytes + 4;
constexpr std::size_t kTriangleBytes = 50;

// A binary file's title may begin with "solid" too, but the count after it has a zero byte, which text has only as
// padding.
bool is_binary(std::string_view bytes) {
  if (bytes.size() < kHeaderBytes) return false;
  const std::size_t count = Bytes{bytes, kTitleBytes}.read<std::uint32_t>();
  if (bytes.size() == kHeaderBytes + count * kTriangleBytes) return true;
  const bool wide_text = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  const std::string start = lower_case(bytes.substr(0, 1024));
  const bool has_keywords =
      start.find("endloop") != std::string::npos || start.find("vertex", kTitleBytes) != std::string::npos;
  return !wide_text && !has_keywords && start.find('\0') != std::string::npos;
}

// A writer that streams may never go back to its count, or leave it too low. The file's size then gives it.
std::size_t count_triangles(std::string_view data) {
  const std::size_t count = Bytes{data, kTitleBytes}.read<std::uint32_t>();
  const std::string_view records = data.substr(kHeaderBytes);
  const std::size_t present = records.size() / kTriangleBytes;
  if (count > 0 && count == present) return count;
  if (count <= present && is_padding(records.substr(count * kTriangleBytes))) return count;
  const bool is_whole = records.find_first_not_of("\r\n", present * kTriangleBytes) == std::string_view::npos;
  if (is_whole && (count < present || count == UINT32_MAX)) return present;
  Bytes{data, kTitleBytes}.fail(
      fmt::format("the header counts {} triangles, but the file holds {}{}; it is cut short or corrupt, so copy or "
                  "export it again",
                  count, present, is_whole ? "" : " and part of another"));
}

Polygons read_binary(std::string_view data) {
  const std::size_t count = count_triangles(data);
  Bytes bytes{data, kTitleBytes};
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

// It goes by words, since a file need not have a line for each keyword.
class TextReader {
 public:
  explicit TextReader(std::string_view bytes) : lines_(bytes) { lines_.drop_final_zeros(); }

  Polygons read() {
    while (lines_.next_line()) {
      for (std::string_view word = lines_.word(); !word.empty(); word = lines_.word()) {
        const std::string keyword = lower_case(word);
        take(keyword == "end" ? keyword + lower_case(lines_.word()) : keyword, word);
      }
    }
    if (place_ != Place::kOutside) lines_.fail(R"(the file is cut short before "endsolid"; copy or export it again)");
    return std::move(polygons_);
  }

 private:
  enum class Place : std::uint8_t { kOutside, kInName, kInFacets };

  void take(std::string_view keyword, std::string_view word) {
    if (keyword == "vertex" && place_ != Place::kOutside) {
      place_ = Place::kInFacets;
      polygons_.add_corner(polygons_.points.size(), lines_);
      polygons_.add_point(lines_.point(), lines_);
    } else if (polygons_.open_corners() > 0 || keyword == "endloop") {
      end_loop(keyword, word);
    } else if (keyword.starts_with("endsolid")) {
      place_ = Place::kOutside;
      skip_name();
    } else if (keyword == "facet") {
      start_facet();
    } else if (keyword == "outer" || keyword == "loop" || keyword == "endfacet") {
      return;
    } else if (place_ != Place::kInFacets || keyword == "color") {
      // The last test is for a file that is cut within "solid".
      const bool starts =
          keyword.starts_with("solid") || (std::string_view("solid").starts_with(keyword) && !lines_.is_ended());
      if (keyword == "vertex") lines_.fail_expecting(R"("solid", which starts an ASCII STL)", word);
      if (starts) place_ = Place::kInName;
      skip_name();
    } else {
      lines_.fail_expecting(R"(an STL keyword such as "facet")", word);
    }
  }

  void end_loop(std::string_view keyword, std::string_view word) {
    if (polygons_.open_corners() < 3) lines_.fail_expecting(R"("vertex")", word);
    if (keyword != "endloop" && keyword != "endfacet") lines_.fail_expecting(R"("vertex" or "endloop")", word);
    polygons_.end_polygon(lines_);
  }

  // To the end of the line, or into a facet that is on it.
  void skip_name() {
    for (std::string last, word; !(word = lower_case(lines_.word())).empty(); last = word) {
      if (last == "facet" && word == "normal") return start_facet();
    }
  }

  void start_facet() {
    // Where files were joined, this one's "solid" may have passed for the end of the last one's name.
    if (place_ == Place::kInName || !polygons_.points.empty()) place_ = Place::kInFacets;
    // The normal is not read, as a sliver's is often not finite.
    for (std::string_view word = lines_.word(); !word.empty() && lower_case(word) != "outer"; word = lines_.word()) {
      if (!is_printable(word)) lines_.fail_expecting("a normal", word);
    }
  }

  TextLines lines_;
  Polygons polygons_;
  Place place_ = Place::kOutside;
};

}  // namespace

Polygons read_stl(std::string_view bytes) { return is_binary(bytes) ? read_binary(bytes) : TextReader(bytes).read(); }

}  // namespace scree::mesh_file
