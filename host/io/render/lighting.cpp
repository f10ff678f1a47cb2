#include "host/io/render/lighting.h"

#include <algorithm>
#include <utility>

#include "host/io/render/optics.h"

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

// The sun that a liquid mirrors is far wider and dimmer than the true one, which would sparkle.
glm::vec3 sky_seen_by(const Branch& branch, glm::vec3 to_sun) {
  const float glint = branch.glints ? std::max(glm::dot(branch.ray.direction, to_sun), 0.0F) : 0;
  return sky_towards(branch.ray.direction) + kSunLight * (40 * squared_times(glint, 8));
}

glm::vec3 mirrored_square_on(const Spot& spot) { return glm::mix(glm::vec3(0.04F), spot.albedo, spot.metallic); }

// The sun's highlight, as a multiple of what a white surface gives back. It is GGX, with Kelemen's visibility.
glm::vec3 highlight_on(const Spot& spot, glm::vec3 to_sun) {
  // A sharper or brighter one would sparkle from sample to sample.
  constexpr float kLeastRoughness = 0.2F;
  constexpr float kBrightestHighlight = 4;
  const glm::vec3 half = kernels::direction_or(to_sun - spot.ray.direction, spot.bumped);
  const float spread = squared_times(std::max(spot.roughness, kLeastRoughness), 2);
  const float lobe = spread / squared_times(1 + (spread - 1) * squared_times(glm::dot(spot.bumped, half), 1), 1);
  const float visibility = 0.25F / std::max(squared_times(glm::dot(to_sun, half), 1), 0.1F);
  return glm::min(mirrored_square_on(spot) * (lobe * visibility), kBrightestHighlight);
}

// What an appearance gives back of the sky and the ground. It mirrors no bodies.
glm::vec3 skylight_on(const Spot& spot) {
  const glm::vec3 away = glm::reflect(spot.ray.direction, spot.bumped);
  const float blur = 0.02F + spot.roughness;
  const glm::vec3 sharp = glm::mix(kGroundLight, sky_towards(away), glm::smoothstep(-blur, blur, away.z));
  const glm::vec3 square_on = mirrored_square_on(spot);
  const float slant = squared_times(1 - std::abs(glm::dot(spot.bumped, spot.ray.direction)), 2);
  const glm::vec3 mirrored = glm::mix(square_on, glm::max(square_on, 1 - spot.roughness), slant);
  return mirrored * glm::mix(sharp, ambient_on(away), spot.roughness) +
         (1.0F - mirrored) * (1 - spot.metallic) * spot.albedo * ambient_on(spot.bumped);
}

}  // namespace

Lighting::Lighting(const Sight& opaque, const Layer& glass, const Pool& pool, const Lens& lens, const Box& subject)
    : opaque_(&opaque),
      glass_(&glass),
      pool_(&pool),
      to_sun_(lens.to_sun),
      middle_(subject.centre() - lens.target),
      size_(static_cast<float>(subject.diagonal())),
      clear_radius_(std::max(0.5F * size_, glm::length(middle_))) {}

Light Lighting::follow(glm::vec3 direction, glm::vec3 skyward) const {
  const glm::vec3 camera = opaque_->camera();
  const std::optional<Crossing> crossing = pool_->shell().crossing({camera, kernels::kHuge, direction});
  const kernels::Ray ray{camera, crossing ? crossing->distance : kernels::kHuge, direction};
  Light light;
  if (crossing && pool_->is_clear()) {
    light = through_liquid(ray, *crossing, skyward);
  } else if (const float passed = past_bodies(ray, skyward, light); passed > 0) {
    light.direct += sky_towards(direction) * passed;
    if (crossing) light = on_opaque_liquid(ray, *crossing, skyward);
  }
  if (glass_->empty()) return light;
  // The liquid may bulge through a thin wall.
  const float reach = light.distance + (light.on_liquid ? pool_->spacing() : 0);
  return through_glass({ray.origin, light.on_surface ? reach : kernels::kHuge, direction}, light);
}

Glimpse Lighting::glimpse(glm::vec3 direction) const {
  kernels::Ray ray{opaque_->camera(), kernels::kHuge, direction};
  Glimpse seen;
  if (const std::optional<Crossing> crossing = pool_->shell().crossing(ray)) {
    seen = {crossing->point - ray.origin, crossing->normal, Picture::kLiquid};
    ray.reach = crossing->distance;
  }
  opaque_->each_spot(ray, [&](const Spot& spot) {
    if (spot.opacity >= 0.5F) seen = {spot.point - ray.origin, spot.normal, spot.paint->id};
    return spot.opacity < 0.5F;
  });
  return seen;
}

float Lighting::past_bodies(const kernels::Ray& ray, glm::vec3 skyward, Light& light) const {
  float passed = 1;
  float most = 0;  // The surface with the largest share stands for all.
  opaque_->each_spot(ray, [&](const Spot& spot) {
    const float share = passed * spot.opacity;
    if (share <= 0) return true;
    Light own = on_surface(spot, skyward);
    own.direct = light.direct + own.direct * share;
    own.sky = light.sky + own.sky * share;
    if (share > most) light = own;
    light.direct = own.direct;
    light.sky = own.sky;
    most = std::max(most, share);
    passed -= share;
    return true;
  });
  return passed;
}

// It follows the brightest branch first. Those that are left over get the light of the open air.
Light Lighting::through_liquid(const kernels::Ray& ray, const Crossing& first, glm::vec3 skyward) const {
  constexpr std::size_t kMostBranches = 24;
  constexpr float kFaintest = 0.015F;
  std::array<Branch, kMostBranches + 1> waiting;
  waiting[0] = {ray};
  std::size_t count = 1;
  Light all{.normal = first.normal, .distance = first.distance, .on_surface = true, .on_liquid = true};
  float open = 0;
  const auto brightness = [](const Branch& branch) { return kernels::largest(branch.share); };
  for (std::size_t turn = 0; turn < kMostBranches && count > 0; ++turn) {
    Branch& brightest = *std::ranges::max_element(waiting.begin(), waiting.begin() + count, {}, brightness);
    if (brightness(brightest) < kFaintest) break;
    Branch branch = std::exchange(brightest, waiting[--count]);
    const std::optional<Crossing> crossing = turn == 0 ? first : pool_->shell().crossing(branch.ray);
    if (crossing) branch.ray.reach = crossing->reach_along(branch.ray.direction);
    Light own;
    const float passed = past_bodies(branch.ray, skyward, own);
    if (turn == 0 && passed <= 0.5F) all = {.normal = own.normal, .distance = own.distance, .on_surface = true};
    if (!crossing) {
      own.direct += sky_seen_by(branch, to_sun_) * passed;
    } else if (crossing->leaves) {
      if (passed <= 0) branch.ray.reach = glm::distance(own.point, branch.ray.origin);
      branch.share *= pool_->left_after(branch.ray);
    }
    all.direct += branch.share * own.direct;
    all.sky += branch.share * own.sky;
    open += (branch.share * own.sky).y * own.sees_sky;
    if (!crossing || passed <= 0) continue;
    branch.share *= passed;
    for (const Branch& next : split(branch, *crossing, *opaque_, pool_->spacing())) waiting[count++] = next;
  }
  for (const Branch& rest : std::span(waiting).first(count)) all.direct += rest.share * ambient_on(rest.ray.direction);
  all.sees_sky = open / std::max(all.sky.y, kernels::kTiny);
  return all;
}

Light Lighting::on_opaque_liquid(const kernels::Ray& ray, const Crossing& crossing, glm::vec3 skyward) const {
  const Paint paint{.kind = kernels::ShapeKind::kMesh};
  const kernels::RayHit hit{crossing.face, crossing.distance};
  Light light = on_surface(
      {ray, hit, &paint, crossing.point, crossing.normal, crossing.normal, pool_->albedo(crossing)}, skyward);
  light.on_liquid = true;
  return light;
}

Light Lighting::on_surface(const Spot& spot, glm::vec3 skyward) const {
  const bool is_scenery = spot.paint->is_scenery;
  const glm::vec3 direction = spot.ray.direction;
  glm::vec3 direct = spot.emission;
  const float facing = glm::dot(spot.bumped, to_sun_);
  const float sun = facing > 0 ? facing * opaque_->clearness(spot, to_sun_, kernels::kHuge, kBoundedGroup) : 0;
  glm::vec3 sunlight = kSunLight;
  // From above the liquid's underside, which lies now just over a floor and now just under it.
  if (sun > 0) sunlight *= pool_->sunlight_at(spot.point + spot.hit.normal * (pool_->spacing() / 2), to_sun_);
  if (sun > 0 && spot.has_finish) {
    direct += sunlight * sun * (spot.albedo * (1 - spot.metallic) + highlight_on(spot, to_sun_));
  } else if (sun > 0) {
    const float mirrored = glm::dot(spot.normal, kernels::direction_or(to_sun_ - direction, spot.normal));
    direct += sunlight * sun * (spot.albedo + (is_scenery ? 0 : kGloss * squared_times(mirrored, 5)));
  }
  // About its faces' normals, a smooth mesh would show facets in the shade.
  const glm::vec3 outward = spot.paint->skin != nullptr ? spot.normal : spot.hit.normal;
  const glm::vec3 to_sky = narrow(kernels::basis_about(kernels::widen(outward)).to_world(kernels::widen(skyward)));
  const float haze = is_scenery ? haze_at(spot.point) : 0;
  return {.direct = glm::mix(direct, sky_towards(direction), haze),
          .sky = (spot.has_finish ? skylight_on(spot) : spot.albedo * ambient_on(spot.normal)) * (1 - haze),
          .point = spot.point,
          .normal = spot.normal,
          .distance = glm::distance(spot.point, opaque_->camera()),
          .on_surface = true,
          .sees_sky = opaque_->clearness(spot, to_sky, kOcclusionReach * size_, kernels::kEveryGroup)};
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
