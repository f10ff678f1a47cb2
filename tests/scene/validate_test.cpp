#include <gtest/gtest.h>

#include <limits>

#include "host/model/model.h"
#include "tests/geometry/point_sets.h"
#include "tests/geometry/refusal.h"

namespace scree::test {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

std::string refusal(const Scene& scene) {
  return refusal_of([&] { build_model(scene); });
}
std::string refusal(const Settings& settings) { return refusal(Scene{.settings = settings}); }
std::string refusal(const Material& material) { return refusal(Scene{.materials = {material}}); }
std::string refusal(const Shape& shape, const Body& body = {}) {
  return refusal(Scene{.shapes = {shape}, .bodies = {body}});
}
std::string refusal(const Body& body) { return refusal(Shape::sphere(1), body); }
std::string refusal(const Fill& fill) {
  return refusal(Scene{.shapes = {Shape::sphere(1), Shape::plane({0, 0, 1})}, .fills = {fill}});
}

TEST(Validate, MessageHasSourcePathValueAndRange) {
  EXPECT_EQ(refusal(Scene{.source = "a.json", .shapes = {Shape::sphere(1)}, .bodies = {{}, {.mass = -2}}}),
            "a.json: bodies[1].mass: -2 is out of range; it must be from 1e-18 to 1e+18 kg");
}

TEST(Validate, Settings) {
  EXPECT_CONTAINS(refusal(Settings{.dt = 0}), "settings.dt: 0 is out of range");
  EXPECT_CONTAINS(refusal(Settings{.gravity = {0, kNan, 0}}), "settings.gravity[1]: nan");
  EXPECT_CONTAINS(refusal(Settings{.substeps = 0}), "settings.substeps: 0");
  EXPECT_CONTAINS(refusal(Settings{.substeps = 1025}), "from 1 to 1024");
  EXPECT_CONTAINS(refusal(Settings{.bounce_threshold = -1}), "settings.bounce_threshold:");
  EXPECT_CONTAINS(refusal(Settings{.linear_damping = -1}), "settings.linear_damping:");
  EXPECT_CONTAINS(refusal(Settings{.angular_damping = kInfinity}), "settings.angular_damping:");
  EXPECT_CONTAINS(refusal(Settings{.max_pairs = (1U << 30U) + 1}), "settings.max_pairs:");
}

TEST(Validate, Materials) {
  EXPECT_CONTAINS(refusal(Material{.density = 0}), "materials[0].density:");
  EXPECT_CONTAINS(refusal(Material{.name = "ice", .friction = -0.1}), "materials.ice.friction:");
  EXPECT_CONTAINS(refusal(Material{.name = "a\n\"b", .restitution = 1.01}), R"(materials["a\u000a\"b"].restitution:)");
}

TEST(Validate, Shapes) {
  EXPECT_CONTAINS(refusal(Shape::sphere(0)), "shapes[0].radius:");
  EXPECT_CONTAINS(refusal(Shape::capsule(1, -1)), "shapes[0].half_height:");
  EXPECT_CONTAINS(refusal(Shape::cylinder(1, 0)), "shapes[0].half_height:");
  EXPECT_CONTAINS(refusal(Shape::box({1, 1, 2e6})), "shapes[0].half_extents[2]:");
  EXPECT_CONTAINS(refusal(Shape::plane({})), "shapes[0].normal: it must not be zero");
  EXPECT_CONTAINS(refusal(Shape::hull({{0, 0, 0}, {0, kNan, 0}})), "shapes[0].points[1][1]:");
  EXPECT_CONTAINS(refusal(Shape::hull(box_surface({1, 1, 0}))), "shapes[0].points: the points are coplanar");
  EXPECT_CONTAINS(refusal(Shape::hull(box_surface(glm::dvec3(1e-7)))), "the hull is 2e-07 m thick");
  EXPECT_CONTAINS(refusal(Shape::hull(box_surface(glm::dvec3(1e-200)))), "it must be at least 1e-06 m");
}

TEST(Validate, Bodies) {
  EXPECT_CONTAINS(refusal(Body{.shape = 1}), "bodies[0].shape: index 1 is out of range");
  EXPECT_CONTAINS(refusal(Body{.material = 0}), "bodies[0].material: index 0 is out of range");
  EXPECT_CONTAINS(refusal(Body{.position = {2e9, 0, 0}}), "bodies[0].position[0]:");
  EXPECT_CONTAINS(refusal(Body{.orientation = {0, 0, 0, 0}}), "bodies[0].orientation: a quaternion");
  EXPECT_CONTAINS(refusal(Body{.orientation = {0, 0, 0, kNan}}), "bodies[0].orientation[3]:");
  EXPECT_CONTAINS(refusal(Body{.velocity = {1e39, 0, 0}}), "bodies[0].velocity[0]:");
  EXPECT_CONTAINS(refusal(Body{.angular_velocity = {0, 0, -kInfinity}}), "bodies[0].angular_velocity[2]:");
  EXPECT_CONTAINS(refusal(Body{.inertia = Vec3{1, 0, 1}}), "bodies[0].inertia[1]:");
  EXPECT_CONTAINS(refusal(Body{.linear_damping = -1}), "bodies[0].linear_damping:");
  EXPECT_CONTAINS(refusal(Body{.angular_damping = -1}), "bodies[0].angular_damping:");
  EXPECT_CONTAINS(refusal(Body{.type = BodyType::kStatic, .velocity = {1, 0, 0}}), ".velocity: a static body");
  EXPECT_CONTAINS(refusal(Body{.type = BodyType::kStatic, .angular_velocity = {1, 0, 0}}), "\"kinematic\"");
  EXPECT_CONTAINS(refusal(Shape::plane({0, 0, 1})), "bodies[0].type: a plane cannot be dynamic");
  EXPECT_CONTAINS(refusal(Scene{.shapes = {Shape::sphere(1)}, .bodies = {{.name = "a"}, {}, {}, {.name = "a"}}}),
                  "bodies[3].name: \"a\" is already the name of bodies[0]");
}

TEST(Validate, DerivedMassAndInertiaMustFitFloat32) {
  EXPECT_CONTAINS(refusal(Shape::sphere(1e6)), "bodies[0].mass: the shape and density give 4.19e+21 kg");
  EXPECT_CONTAINS(refusal(Shape::sphere(1e-6), {.mass = 1e-18}), "bodies[0].inertia: the shape and mass give");
}

TEST(Validate, Fills) {
  EXPECT_CONTAINS(refusal(Fill{}), "fills[0].shapes: a fill needs at least one shape");
  EXPECT_CONTAINS(refusal(Fill{.shapes = {0, 2}}), "fills[0].shapes: index 2");
  EXPECT_CONTAINS(refusal(Fill{.shapes = {0, 1}}), "fills[0].body_type: a plane cannot be dynamic");
  EXPECT_CONTAINS(refusal(Fill{.body = {.mass = 0}, .shapes = {0}}), "fills[0].mass:");
  EXPECT_CONTAINS(refusal(Fill{.shapes = {0}, .spacing = {1, -1, 1}}), "fills[0].spacing[1]:");
  EXPECT_CONTAINS(refusal(Fill{.shapes = {0}, .jitter = {kNan, 0, 0}}), "fills[0].jitter[0]:");
  EXPECT_CONTAINS(refusal(Fill{.shapes = {0}, .count = {3, 1, 1}, .spacing = {1e9, 0, 0}}), "reaches outside");
  // The product of these is zero in 64 bits.
  EXPECT_CONTAINS(refusal(Fill{.shapes = {0}, .count = {1U << 22U, 1U << 21U, 1U << 21U}}), "limit is 67108864");
}

TEST(Validate, AcceptsUnusualButSoundValues) {
  EXPECT_EQ(refusal(Shape::sphere(1e-6)), "accepted");
  EXPECT_EQ(refusal(Shape::capsule(1, 0)), "accepted");
  EXPECT_EQ(refusal(Shape::box({1e6, 1e6, 1e6}), {.type = BodyType::kStatic}), "accepted");
  EXPECT_EQ(refusal(Shape::plane({0, 0, 2}), {.type = BodyType::kKinematic, .velocity = {0, 0, 1}}), "accepted");
  EXPECT_EQ(refusal(Body{.position = {1e6, 0, 0}, .velocity = {3e38, 0, 0}}), "accepted");
  EXPECT_EQ(refusal(Material{.friction = 0, .restitution = 1}), "accepted");
}

}  // namespace
}  // namespace scree::test
