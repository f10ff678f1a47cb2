#include <fmt/format.h>

#include <cmath>
#include <glm/gtc/packing.hpp>
#include <optional>

#include "host/scene/mesh_file/formats.h"
#include "host/scene/mesh_file/text_lines.h"

namespace scree::mesh_file {
namespace {

using ReadValue = double (*)(Bytes&);

template <class T>
double read_as(Bytes& bytes) {
  return static_cast<double>(bytes.read<T>());
}

double read_half(Bytes& bytes) { return glm::unpackHalf1x16(bytes.read<std::uint16_t>()); }

ReadValue reader_for(std::string_view word, const TextLines& at) {
  const std::string type = lower_case(word);
  if (type == "char" || type == "int8") return read_as<std::int8_t>;
  if (type == "uchar" || type == "uint8") return read_as<std::uint8_t>;
  if (type == "short" || type == "int16") return read_as<std::int16_t>;
  if (type == "ushort" || type == "uint16") return read_as<std::uint16_t>;
  if (type == "int" || type == "int32") return read_as<std::int32_t>;
  if (type == "uint" || type == "uint32") return read_as<std::uint32_t>;
  if (type == "int64") return read_as<std::int64_t>;
  if (type == "uint64") return read_as<std::uint64_t>;
  if (type == "float16") return read_half;
  if (type == "float" || type == "float32") return read_as<float>;
  if (type == "double" || type == "float64") return read_as<double>;
  at.fail_expecting(R"(a PLY type such as "float")", word);
}

struct Property {
  ReadValue length = nullptr;  // of a list
  ReadValue value = nullptr;
  std::size_t axis = 3;  // below 3 for a vertex's coordinate
  bool lists_corners = false;
};

struct Element {
  std::string name;
  std::size_t count = 0;
  std::vector<Property> properties{};
};

struct Header {
  std::optional<std::endian> order;  // none for ASCII
  std::vector<Element> elements;
  std::size_t vertices = 0;
};

Element read_element(TextLines& lines) {
  const std::string name = lower_case(lines.word());
  const std::string_view word = lines.word();
  const std::int64_t count = lines.whole_number(word);
  if (count < 0) lines.fail_expecting("a count from 0", word);
  if (count > std::ssize(lines.rest())) {
    lines.fail(
        fmt::format("the file is too short for a count of {}; it is cut short or corrupt, so export it again", count));
  }
  if (name == "tristrips" && count > 0) lines.fail("triangle strips are not read; export the mesh as faces");
  return {name, static_cast<std::size_t>(count)};
}

Property read_property(TextLines& lines, const Element& element) {
  Property property;
  std::string_view type = lines.word();
  if (lower_case(type) == "list") {
    property.length = reader_for(lines.word(), lines);
    type = lines.word();
  }
  property.value = reader_for(type, lines);
  const std::string name = lower_case(lines.word());
  const bool is_list = property.length != nullptr;
  if (element.name == "vertex" && !is_list && name.size() == 1) property.axis = std::string_view("xyz").find(name);
  property.lists_corners = element.name == "face" && is_list && (name == "vertex_indices" || name == "vertex_index");
  return property;
}

// A flat mesh may have just x and y. A face's only list is of its corners, whatever its name.
void settle_properties(Element& element, const TextLines& at) {
  std::vector<Property>& properties = element.properties;
  for (std::size_t axis = 0; element.name == "vertex" && axis < 3; ++axis) {
    if (std::ranges::count(properties, axis, &Property::axis) > 0 || (axis == 2 && properties.size() == 2)) continue;
    at.fail(fmt::format(R"(the vertices have no property "{}"; export their positions)", "xyz"[axis]));
  }
  if (element.name != "face" || element.count == 0 || std::ranges::any_of(properties, &Property::lists_corners)) return;
  const auto is_list = [](const Property& property) { return property.length != nullptr; };
  if (std::ranges::count_if(properties, is_list) != 1) {
    at.fail(R"(the faces have no list "vertex_indices"; export the mesh again)");
  }
  std::ranges::find_if(properties, is_list)->lists_corners = true;
}

std::optional<std::endian> read_format(TextLines& lines) {
  const std::string format = lower_case(lines.word());
  if (format == "binary_little_endian") return std::endian::little;
  if (format == "binary_big_endian") return std::endian::big;
  if (format != "ascii") lines.fail_expecting(R"("ascii", "binary_little_endian" or "binary_big_endian")", format);
  return std::nullopt;
}

Header read_header(TextLines& lines) {
  lines.next_line();
  if (const auto magic = lines.word(); lower_case(magic) != "ply")
    lines.fail_expecting(R"("ply", which starts a PLY file)", magic);
  Header header;
  // Other lines are skipped. If one was a damaged property or element, the data will not fit the header.
  for (std::string keyword; keyword != "end_header";) {
    if (!lines.next_line()) lines.fail(R"(the file is cut short before "end_header"; copy or export it again)");
    keyword = lower_case(lines.word());
    if (keyword == "format") {
      header.order = read_format(lines);
    } else if (keyword == "element") {
      header.elements.push_back(read_element(lines));
    } else if (keyword == "property" && !header.elements.empty()) {
      header.elements.back().properties.push_back(read_property(lines, header.elements.back()));
    }
  }
  for (Element& element : header.elements) {
    settle_properties(element, lines);
    if (element.name == "vertex") header.vertices += element.count;
  }
  std::erase_if(header.elements, [](const Element& element) { return element.properties.empty(); });
  return header;
}

double take(TextLines& lines, ReadValue /*type*/) { return lines.number(); }
double take(Bytes& bytes, ReadValue type) { return type(bytes); }

// A normal or a colour that is not a number does no harm.
void skip(TextLines& lines, ReadValue /*type*/) {
  if (lines.word().empty()) lines.fail_expecting("a number such as -1.5", "");
}
void skip(Bytes& bytes, ReadValue type) { type(bytes); }

bool is_index_below(double value, std::size_t limit) {
  return value >= 0 && value < static_cast<double>(limit) && value == std::floor(value);
}

template <class Source>
void read_list(Source& source, const Property& property, std::size_t vertices, Polygons& polygons) {
  const double length = take(source, property.length);
  if (!is_index_below(length, UINT32_MAX))
    source.fail(fmt::format("a list cannot be {} long; export the mesh again", length));
  for (auto left = static_cast<std::size_t>(length); left > 0; --left) {
    if (!property.lists_corners) {
      skip(source, property.value);
      continue;
    }
    const double value = take(source, property.value);
    if (!is_index_below(value, vertices)) {
      source.fail(fmt::format("there is no vertex {}; the file has {}, counted from 0, so export the mesh again", value,
                              vertices));
    }
    polygons.add_corner(static_cast<std::size_t>(value), source);
  }
  if (property.lists_corners) polygons.end_polygon(source);
}

template <class Source>
void read_record(Source& source, const Element& element, std::size_t vertices, Polygons& polygons) {
  std::array<double, 3> values{};
  for (const Property& property : element.properties) {
    if (property.length != nullptr) {
      read_list(source, property, vertices, polygons);
    } else if (property.axis < 3) {
      values[property.axis] = take(source, property.value);
    } else {
      skip(source, property.value);
    }
  }
  if (element.name == "vertex") polygons.add_point({values[0], values[1], values[2]}, source);
}

}  // namespace

Polygons read_ply(std::string_view bytes) {
  TextLines lines(bytes);
  const Header header = read_header(lines);
  Bytes binary{bytes, bytes.size() - lines.rest().size(), header.order.value_or(std::endian::native)};
  if (!header.order) lines.drop_final_zeros();
  Polygons polygons;
  for (const Element& element : header.elements) {
    for (std::size_t i = 0; i < element.count; ++i) {
      if (header.order) {
        read_record(binary, element, header.vertices, polygons);
        continue;
      }
      if (!lines.next_line()) lines.fail("the file is cut short; copy or export it again");
      read_record(lines, element, header.vertices, polygons);
      if (const auto extra = lines.word(); !extra.empty()) lines.fail_expecting("the end of the line", extra);
    }
  }
  constexpr std::string_view kTooLong = "the file holds more than its header counts; export it again";
  if (!header.order && lines.next_line()) lines.fail(kTooLong);
  if (header.order && !is_padding(bytes.substr(binary.offset))) binary.fail(kTooLong);
  return polygons;
}

}  // namespace scree::mesh_file
