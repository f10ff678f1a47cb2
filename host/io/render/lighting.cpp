#include "host/io/render/lighting.h"

#include <algorithm>

#include "kernels/collide/query/cast.h"

namespace scree::render {
namespace {

// What a white surface gives back when it faces each of them.
const glm::vec3 kSunLight(1.05F, 0.95F, 0.8F);
const glm::vec3 kSkyLight(0.5F, 0.57F, 0.7F);
const glm::vec3 kGroundLight(0.46F, 0.43F, 0.39F);
// What the camera sees of the sky.
const glm::vec3 kHorizon(0.8F, 0.84F, 0.9F);
const glm::vec3 kNadir(0.4F, 0.45F, 0.55F);
const glm::vec3 kZenith(0.3F, 0.48F, 0.85F);

constexpr float kGloss = 0.16F;
constexpr float kOcclusionReach = 0.3F;  // of the subject's size
constexpr float kHazeDepth = 2.5F;       // in the same unit: half of the scenery's light is lost there
constexpr float kPaneOpacity = 0.11F;    // seen square on
constexpr float kEdgeOnOpacity = 0.45F;

float squared_times(float value, int times) {
  for (int i = 0; i < times; ++i) value *= value;
  return value;
}

glm::vec3 sky_towards(glm::vec3 direction) {
  return glm::mix(kHorizon, direction.z > 0 ? kZenith : kNadir, std::abs(direction.z));
}

glm::vec3 ambient_on(glm::vec3 normal) { return glm::mix(kGroundLight, kSkyLight, 0.5F + 0.5F * normal.z); }

}  // namespace

Lighting::Lighting(const Layer& opaque, const Layer& glass, const Lens& lens, const Box& subject)
    : opaque_(&opaque),
      glass_(&glass),
      opaque_tree_(opaque.tree()),
      camera_(lens.position - lens.target),
      to_sun_(lens.to_sun),
      middle_(subject.centre() - lens.target),
      size_(static_cast<float>(subject.diagonal())),
      clear_radius_(std::max(0.5F * size_, glm::length(middle_))) {}

Light Lighting::follow(glm::vec3 direction, glm::vec3 skyward) const {
  kernels::Ray ray{camera_, kernels::kHuge, direction};
  const kernels::RayHit hit = kernels::closest_hit(opaque_tree_, ray);
  const Light light = hit.found() ? on_surface(ray, hit, skyward) : Light{.direct = sky_towards(direction)};
  if (glass_->empty()) return light;
  if (hit.found()) ray.reach = hit.distance;
  return through_glass(ray, light);
}

Light Lighting::on_surface(const kernels::Ray& ray, const kernels::RayHit& hit, glm::vec3 skyward) const {
  const Paint& paint = opaque_->paint(hit.body);
  const auto is_clear = [&](glm::vec3 direction, float reach, Index mask) {
    kernels::Ray onward = ray_from(ray, hit, paint, direction);
    onward.reach = reach;
    onward.mask = mask;
    return !kernels::any_hit(opaque_tree_, onward);
  };
  glm::vec3 sunlit(0);
  const float facing = glm::dot(hit.normal, to_sun_);
  if (facing > 0 && is_clear(to_sun_, kernels::kHuge, kBoundedGroup)) {
    const float mirrored = glm::dot(hit.normal, kernels::direction_or(to_sun_ - ray.direction, hit.normal));
    sunlit = kSunLight * facing * (paint.albedo + (paint.is_scenery ? 0 : kGloss * squared_times(mirrored, 5)));
  }
  const glm::vec3 to_sky = narrow(kernels::basis_about(kernels::widen(hit.normal)).to_world(kernels::widen(skyward)));
  const float haze = paint.is_scenery ? haze_at(ray.origin + ray.direction * hit.distance) : 0;
  return {.direct = glm::mix(sunlit, sky_towards(ray.direction), haze),
          .sky = paint.albedo * ambient_on(hit.normal) * (1 - haze),
          .normal = hit.normal,
          .distance = hit.distance,
          .on_surface = true,
          .sees_sky = is_clear(to_sky, kOcclusionReach * size_, kernels::kEveryGroup)};
}

// Glass neither bends light nor casts a shadow. It is a veil that thickens towards its outline.
Light Lighting::through_glass(const kernels::Ray& ray, Light behind) const {
  glm::vec3 veil(0);
  float passed = 1;
  for (const kernels::RayHit& hit : glass_->crossings(ray)) {
    const Paint& paint = glass_->paint(hit.body);
    const float slant = squared_times(1 + glm::dot(hit.normal, ray.direction), 1);
    const float opacity = glm::mix(kPaneOpacity, kEdgeOnOpacity, slant);
    const glm::vec3 light = ambient_on(hit.normal) + kSunLight * std::max(glm::dot(hit.normal, to_sun_), 0.0F);
    veil += paint.albedo * light * (0.5F * opacity * passed);
    passed *= 1 - opacity;
  }
  behind.direct = veil + behind.direct * passed;
  behind.sky *= passed;
  return behind;
}

float Lighting::haze_at(glm::vec3 point) const {
  const float depth = std::max(glm::distance(point, middle_) - clear_radius_, 0.0F) / (kHazeDepth * size_);
  return 1 - 1 / (1 + depth * depth);
}

}  // namespace scree::render
