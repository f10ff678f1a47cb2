#include "host/io/render/sight.h"

namespace scree::render {
namespace {

// In pixels. The pieces of a fractured solid shift a little under load, and finer cracks and steps are not drawn.
constexpr float kSeam = 0.5F;

// In glTF's normal maps, red runs with u and green against v.
glm::vec3 bumped_by(glm::vec3 texel, glm::vec3 normal, const glm::mat2x3& edges, const glm::mat2& steps) {
  const float side = glm::determinant(steps) < 0 ? -1 : 1;
  const auto level = [&](glm::vec3 v) {
    return kernels::direction_or(side * (v - normal * glm::dot(v, normal)), glm::vec3(0));
  };
  const glm::mat3 frame(level(edges[0] * steps[1].y - edges[1] * steps[0].y),
                        level(edges[0] * steps[1].x - edges[1] * steps[0].x), normal);
  return kernels::direction_or(frame * (2.0F * texel - 1.0F), normal);
}

}  // namespace

Sight::Sight(const Layer& layer, const Finishes& finishes, const Lens& lens, Index samples)
    : layer_(&layer),
      finishes_(&finishes),
      tree_(layer.tree()),
      camera_(lens.position - lens.target),
      pixel_(static_cast<float>(lens.pixel)),
      spacing_(1 / std::sqrt(static_cast<float>(samples))) {}

// A flat face is the side of a seam if rays just before it and just behind it meet two bodies that go on level with
// each other. The ray then stops at that level.
kernels::RayHit Sight::hit_past_seams(const kernels::Ray& ray) const {
  const kernels::RayHit hit = kernels::closest_hit(tree_, ray);
  const Skin* skin = hit.found() ? layer_->paint(hit.body).skin : nullptr;
  if (skin == nullptr || skin->part_of(hit.part).is_smooth) return hit;
  const float width = kSeam * pixel_at(ray.origin + ray.direction * hit.distance);
  const auto beside = [&](float shift) {
    kernels::Ray shifted = ray;
    shifted.origin += hit.normal * shift;
    kernels::RayHit other = kernels::closest_hit(tree_, shifted);
    const float facing = glm::dot(other.normal, ray.direction);
    if (!other.found() || layer_->paint(other.body).skin == nullptr || facing >= 0) return kernels::RayHit{};
    other.distance += shift * glm::dot(hit.normal, other.normal) / facing;
    return other;
  };
  const kernels::RayHit own = beside(-width);
  if (!own.found() || glm::dot(own.normal, hit.normal) > 0.999F || !(own.distance > 0)) return hit;
  const kernels::RayHit other = beside(width);
  const float step = (other.distance - own.distance) * glm::dot(own.normal, ray.direction);
  const bool is_level = glm::dot(own.normal, other.normal) > 0.9F && std::abs(step) < width;
  return other.found() && other.body != own.body && is_level ? own : hit;
}

Spot Sight::spot_at(const kernels::Ray& ray, const kernels::RayHit& hit) const {
  const Paint& paint = layer_->paint(hit.body);
  Spot spot{ray, hit, &paint, ray.origin + ray.direction * hit.distance, hit.normal, hit.normal, paint.albedo};
  if (paint.skin != nullptr) read_skin(*paint.skin, spot);
  return spot;
}

void Sight::read_skin(const Skin& skin, Spot& spot) const {
  const Skin::Part& part = skin.part_of(spot.hit.part);
  const Finish* finish = finishes_->find(part.appearance);
  if (!part.is_smooth && finish == nullptr) return;
  const Triangle& triangle = skin.triangles[spot.hit.part];
  const auto [position, orientation] = layer_->pose(spot.hit.body);
  const glm::mat3 turn = glm::mat3_cast(orientation.quat());
  const glm::mat3 corners =
      turn * glm::mat3(skin.vertices[triangle[0]], skin.vertices[triangle[1]], skin.vertices[triangle[2]]) * position.w;
  const glm::vec3 point = spot.point - position.xyz();
  const glm::vec3 weights = weights_at(corners, point, spot.hit.normal);
  if (part.is_smooth) {
    glm::mat3 normals;
    for (int i = 0; i < 3; ++i) normals[i] = kernels::direction_or(turn * skin.normals[triangle.at(i)], glm::vec3(0));
    if (glm::dot(normals * weights, spot.hit.normal) < 0) normals = -normals;
    spot.bumped = spot.normal = kernels::direction_or(normals * weights, spot.hit.normal);
    // After Hanika 2021, "Hacking the shadow terminator".
    for (int i = 0; i < 3; ++i)
      spot.bulge += normals[i] * (weights[i] * std::max(glm::dot(corners[i] - point, normals[i]), 0.0F));
  }
  if (const glm::vec3* albedos = spot.paint->vertex_albedos)
    spot.albedo = glm::mat3(albedos[triangle[0]], albedos[triangle[1]], albedos[triangle[2]]) * weights;
  if (finish == nullptr) return;

  const glm::mat3x2 uvs(skin.uvs[triangle[0]], skin.uvs[triangle[1]], skin.uvs[triangle[2]]);
  const glm::mat2 steps(uvs[1] - uvs[0], uvs[2] - uvs[0]);
  const glm::mat2x3 edges(corners[1] - corners[0], corners[2] - corners[0]);
  const float stretch = std::sqrt(std::abs(glm::determinant(steps)) / glm::length(glm::cross(edges[0], edges[1])));
  const float width =
      stretch * spacing_ * pixel_at(spot.point) / std::abs(glm::dot(spot.hit.normal, spot.ray.direction));
  const auto read = [&](const Texture* map) { return map != nullptr ? map->at(uvs * weights, width) : glm::vec4(1); };
  const glm::vec4 color = finish->color * read(finish->color_map);
  const glm::vec4 grain = read(finish->metallic_roughness_map);
  spot.has_finish = true;
  spot.albedo = color;
  spot.opacity = color.w > 0.999F ? 1 : color.w;
  spot.emission = finish->emission * glm::vec3(read(finish->emission_map));
  spot.metallic = finish->metallic * grain.z;
  spot.roughness = finish->roughness * grain.y;
  if (finish->normal_map != nullptr) spot.bumped = bumped_by(read(finish->normal_map), spot.normal, edges, steps);
}

float Sight::clearness(const Spot& spot, glm::vec3 direction, float reach, Index groups) const {
  kernels::Ray ray = ray_from(spot.ray, spot.hit, *spot.paint, direction);
  if (spot.paint->skin != nullptr) {
    ray.origin += spot.hit.normal * (kSeam * pixel_at(spot.point));
    // Light that grazes a round surface would show its facets.
    if (glm::dot(direction, spot.hit.normal) < 0.25F) ray.origin += spot.bulge;
  }
  ray.reach = reach;
  ray.mask = groups & ~kSheerGroup;
  if (kernels::any_hit(tree_, ray)) return 0;
  float passed = 1;
  for (int i = 0; i < kMostSheets && passed > 0 && layer_->has_sheer(); ++i) {
    ray.reach = reach;
    ray.mask = kSheerGroup;
    const kernels::RayHit hit = kernels::closest_hit(tree_, ray);
    if (!hit.found()) break;
    passed *= 1 - spot_at(ray, hit).opacity;
    reach -= hit.distance;
    ray = ray_from(ray, hit, layer_->paint(hit.body), direction);
  }
  return passed;
}

}  // namespace scree::render
