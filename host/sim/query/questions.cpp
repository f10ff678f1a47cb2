#include "host/sim/query/questions.h"

#include <map>

#include "host/geometry/solid.h"
#include "host/model/names.h"
#include "host/scene/validation/checker.h"

namespace scree::query {
namespace {

using model::to_glm;

bool is_direction(const Vec3& v) { return model::holds(model::kDirection, v) && v != Vec3{}; }

template <class Checks>
void check_query(std::string_view list, std::size_t index, Checks checks) {
  static const Scene no_scene;
  model::check_argument(
      no_scene, [&] { return fmt::format("{}[{}]", list, index); }, checks);
}

void check_path(const model::Checker& at, const Vec3& direction, double max_distance) {
  at.check("direction", direction, model::kDirection);
  if (direction == Vec3{}) at.fail("direction", "it must not be zero");
  if (!(max_distance >= 0)) {
    at.fail("max_distance", fmt::format("{} is out of range; it must be from 0 to infinity", max_distance));
  }
}

kernels::Ray ray_of(const glm::dvec3& origin, const glm::dvec3& direction, double reach, const QueryFilter& filter) {
  const auto bit = [&](BodyType type, kernels::Index value) { return filter.types.contains(type) ? value : 0; };
  return {.origin = origin,
          .reach = static_cast<float>(std::min<double>(reach, kernels::kHuge)),
          .direction = direction,
          .mask = filter.mask,
          .ignored = filter.ignored.value_or(kernels::kNoIndex),
          .world = filter.world,
          .types = bit(BodyType::kDynamic, kernels::kDynamicType) | bit(BodyType::kStatic, kernels::kStaticType) |
                   bit(BodyType::kKinematic, kernels::kKinematicType) |
                   bit(BodyType::kParticle, kernels::kParticleType)};
}

// Cooks each different shape of a batch once, since a hull is slow to cook.
class ShapeTable {
 public:
  kernels::Index add(const model::Checker& at, const Shape& shape) {
    if (!model::is_convex(shape.type)) {
      at.fail("shape", fmt::format("a {} is not convex; use a sphere, a capsule, a box, a cylinder or a hull",
                                   model::name_in(model::kShapeTypes, shape.type)));
    }
    const auto [entry, is_new] = known_.try_emplace(key_of(shape), size_of(cooked_));
    if (is_new) cooked_.push_back(cook(at, shape));
    return entry->second;
  }

  [[nodiscard]] const std::vector<ModelShape>& cooked() const { return cooked_; }

 private:
  // Bytes, since a NaN has no place in an order.
  static std::string key_of(const Shape& shape) {
    const std::array sizes{static_cast<double>(shape.type),
                           shape.radius,
                           shape.half_height,
                           shape.half_extents.x,
                           shape.half_extents.y,
                           shape.half_extents.z};
    std::string key(reinterpret_cast<const char*>(sizes.data()), sizeof sizes);
    if (shape.points.empty()) return key;
    return key.append(reinterpret_cast<const char*>(shape.points.data()), shape.points.size() * sizeof(Vec3));
  }

  static ModelShape cook(const model::Checker& at, const Shape& shape) {
    try {
      return std::move(model::check_shapes(Scene{.shapes = {shape}}).front());
    } catch (const model::FieldError& error) {
      const std::string message = error.message_at("shape");
      const std::size_t colon = message.find(": ");
      at.fail(message.substr(0, colon), message.substr(colon + 2));
    }
  }

  std::map<std::string, kernels::Index> known_;
  std::vector<ModelShape> cooked_;
};

template <class Query>
ShapeBatch shape_batch(std::string_view list, std::span<const Query> queries) {
  ShapeTable table;
  ShapeBatch batch;
  batch.queries.reserve(queries.size());
  for (const Query& query : queries) {
    check_query(list, batch.queries.size(), [&](const model::Checker& at) {
      const kernels::Index shape = table.add(at, query.shape);
      at.check("position", query.position, model::kPosition);
      at.check_orientation("orientation", query.orientation);
      const glm::dquat turn = model::unit(query.orientation);
      const glm::dvec3 centre = to_glm(query.position) + turn * table.cooked()[shape].centre;
      kernels::Ray ray = ray_of(centre, glm::dvec3(0), 0, query.filter);
      if constexpr (std::is_same_v<Query, Sweep>) {
        check_path(at, query.direction, query.max_distance);
        ray = ray_of(centre, unit_direction(query.direction), query.max_distance, query.filter);
      }
      batch.queries.push_back({ray, to_float4(turn), shape});
    });
  }
  batch.shapes = stage_shapes(table.cooked());
  return batch;
}

}  // namespace

bool is_sound(const Ray& ray) {
  return model::holds(model::kPosition, ray.origin) && is_direction(ray.direction) && ray.max_distance >= 0;
}

void check(std::span<const Ray> rays) {
  const auto bad = std::ranges::find_if_not(rays, is_sound);
  if (bad == rays.end()) return;
  check_query("rays", static_cast<std::size_t>(bad - rays.begin()), [&](const model::Checker& at) {
    at.check("origin", bad->origin, model::kPosition);
    check_path(at, bad->direction, bad->max_distance);
  });
}

// The short way is exact enough unless the square underflows.
glm::dvec3 unit_direction(const Vec3& direction) {
  const glm::dvec3 v = to_glm(direction);
  const double squared = glm::dot(v, v);
  return squared > 1e-200 ? v / std::sqrt(squared) : model::unit(v);
}

kernels::Ray narrowed(const Ray& ray) {
  return ray_of(to_glm(ray.origin), unit_direction(ray.direction), ray.max_distance, ray.filter);
}

ShapeBatch narrowed(std::span<const Sweep> sweeps) { return shape_batch("sweeps", sweeps); }
ShapeBatch narrowed(std::span<const Overlap> overlaps) { return shape_batch("overlaps", overlaps); }

}  // namespace scree::query
