#include "host/io/export/usd_text.h"

namespace scree::exports {

void UsdText::close() {
  --depth_;
  line("}}");
}

void UsdText::pose(const Pose& pose) {
  line("double3 xformOp:translate = ({}, {}, {})", pose.position.x, pose.position.y, pose.position.z);
  line("quatf xformOp:orient = {}", usd_tuple(wxyz(xyzw(pose.orientation))));
  line("float3 xformOp:scale = {}", usd_tuple(narrowed(glm::dvec3(pose.scale))));
  pose_order();
}

void UsdText::pose_order() {
  line(R"(uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:orient", "xformOp:scale"])");
}

void UsdText::finish() {
  file_.write({buffer_.data(), buffer_.size()});
  buffer_.clear();
}

void UsdText::indent() {
  for (std::size_t i = 0; i < depth_; ++i) put("    ");
}

void UsdText::put(std::string_view text) {
  constexpr std::size_t kBufferBytes = 1U << 18U;
  buffer_.append(text);
  if (buffer_.size() >= kBufferBytes) finish();
}

std::string usd_string(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') literal += '\\';
    if (static_cast<unsigned char>(c) < ' ' || c == '\x7f') {
      literal += fmt::format("\\{:03o}", static_cast<int>(c));
    } else {
      literal += c;
    }
  }
  return literal + '"';
}

std::string PrimNames::make(std::string_view label, std::uint64_t number) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  std::string name = label.empty() || is_digit(label[0]) ? "_" : "";
  for (const char c : label) {
    if (is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_') {
      name += c;
    } else if (!name.ends_with('_')) {
      name += '_';
    }
  }
  while (!taken_.insert(name).second) name += fmt::format("_{}", number);
  return name;
}

}  // namespace scree::exports
