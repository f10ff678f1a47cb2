#include "host/scene/shape_files.h"

#include <fmt/format.h>

#include "host/scene/validation/checker.h"
#include "scree/scene_file.h"

namespace scree::scene_file {
namespace {

// The scene's own check would blame "points" or "vertices", which the user did not write.
void check_geometry(const Node& file, const std::filesystem::path& path, Shape& shape) {
  Scene alone;
  alone.shapes.push_back(std::move(shape));
  try {
    model::check_shapes(alone);
  } catch (const model::FieldError& fault) {
    const std::string message = fault.message_at("");
    file.fail(path.string() + message.substr(message.find(": ")));
  }
  shape = std::move(alone.shapes[0]);
}

}  // namespace

Vec3 read_stretch(const Node& node) {
  const Vec3 stretch = node.number_or_vector();
  if (!model::holds(model::kScale, glm::abs(model::to_glm(stretch)))) {
    node.fail(
        fmt::format("a scale must be from {}, or the negative of that to mirror", model::describe(model::kScale)));
  }
  return stretch;
}

void apply_stretch(const Vec3& stretch, Shape& shape) {
  for (Vec3& p : shape.points) p = {p.x * stretch.x, p.y * stretch.y, p.z * stretch.z};
}

std::string ShapeFiles::read(const Node& file, const Vec3& stretch, Shape& shape) {
  if (file.text().empty() || file.text().find('\0') != std::string::npos) file.fail_expecting("the path of a file");
  const std::filesystem::path path = folder_ / file.text();
  std::error_code error;
  std::filesystem::path identity = std::filesystem::canonical(path, error);
  if (error) identity = path;
  std::string fingerprint = fmt::format("file {} {} {} {} {}", static_cast<int>(shape.type), stretch.x, stretch.y,
                                        stretch.z, identity.string());
  if (shape.name.empty() && !in_place_.insert(fingerprint).second) return fingerprint;

  const Shape* mesh = nullptr;
  try {
    mesh = &files_.mesh(path);
  } catch (const InputError& fault) {
    file.fail(fault.what());
  }
  shape.points = mesh->points;
  if (shape.type == ShapeType::kMesh) {
    shape.triangles = mesh->triangles;
    if (shape.triangles.empty())
      file.fail(R"(the file has points but no faces; export its faces too, or use a "hull")");
  }
  apply_stretch(stretch, shape);
  check_geometry(file, path, shape);
  return fingerprint;
}

}  // namespace scree::scene_file
