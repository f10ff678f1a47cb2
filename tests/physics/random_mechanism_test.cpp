// SCREE_RANDOM_SCENES=FIRST,COUNT runs other seeds, or more of them.
#include <fmt/core.h>

#include <algorithm>

#include "tests/physics/harness.h"

namespace scree::test {
namespace {

constexpr double kRoom = 4;  // m: half its width, and half its height

// Passive mechanisms that fall in a closed room, on its floor and on each other.
class RandomScene {
 public:
  explicit RandomScene(std::uint64_t seed) : random_(seed), scene_(empty_scene()) {
    material_ = {.friction = random_.uniform(0, 1.2), .restitution = chance(0.5) ? random_.uniform(0, 0.9) : 0};
    add_room();
    first_ = static_cast<std::uint32_t>(scene_.bodies.size());
    for (std::uint32_t count = 1 + below(3); count > 0; --count) add_mechanism();
    for (std::uint32_t count = chance(0.3) ? below(4) : 0; count > 0; --count) add_body(somewhere(), 1e4);
  }

  [[nodiscard]] const Scene& scene() const { return scene_; }

  // The widest of the joints' gaps, each over the width of its smaller body.
  [[nodiscard]] double widest_gap(const Frame& frame) const {
    double widest = 0;
    for (const Joint& joint : scene_.joints) {
      const bool is_line = joint.type == JointType::kDistance || joint.type == JointType::kSpring;
      const dvec3 anchor = from(joint.anchor.value());
      const dvec3 anchor_b = is_line ? from(joint.anchor_b.value()) : anchor;
      const dvec3 gap = carried(frame, joint.a, anchor) - carried(frame, joint.b, anchor_b);
      const dvec3 axis = carried(frame, joint.b, anchor + from(joint.axis)) - carried(frame, joint.b, anchor);
      double size = length(joint.type == JointType::kSlider ? cross(gap, axis) : gap);
      if (is_line) {
        const double made = length(anchor - anchor_b);
        const JointLimits limits = joint.settings.limits.value_or(JointLimits{made, made});
        size = joint.type == JointType::kSpring ? 0 : std::max(limits.lower - size, size - limits.upper);
      }
      widest = std::max(size / std::min(width_of(joint.a), width_of(joint.b.value_or(joint.a))), widest);
    }
    return widest;
  }

  // How far the centre that is furthest out lies beyond the room.
  [[nodiscard]] double furthest_out(const Frame& frame) const {
    double furthest = -kRoom;
    for (std::size_t id = first_; id < frame.size(); ++id) {
      const dvec3 out = abs(frame[id].position - dvec3(0, 0, kRoom)) - kRoom;
      furthest = std::max({out.x, out.y, out.z, furthest});
    }
    return furthest;
  }

 private:
  struct Placed {
    dvec3 position;
    dquat orientation;
    double radius;
    double width;
  };

  bool chance(double share) { return random_.uniform(0, 1) < share; }
  std::uint32_t below(std::uint32_t count) { return static_cast<std::uint32_t>(random_.uniform(0, count)); }
  double spread(double low, double high) { return low * std::pow(high / low, random_.uniform(0, 1)); }
  dvec3 somewhere() { return {random_.uniform(-1, 1), random_.uniform(-1, 1), random_.uniform(1.5, 5)}; }
  [[nodiscard]] double width_of(std::uint32_t id) const { return placed_[id - first_].width; }

  // Where a point of a body, or of the world, has gone.
  [[nodiscard]] dvec3 carried(const Frame& frame, std::optional<std::uint32_t> id, const dvec3& point) const {
    if (!id) return point;
    const Placed& start = placed_[*id - first_];
    return frame[*id].position + frame[*id].orientation * (conjugate(start.orientation) * (point - start.position));
  }

  void add_room() {
    const bool of_meshes = chance(0.5);
    const auto hills = [](double x, double y) { return 0.15 + 0.15 * std::sin(2 * x) * std::cos(3 * y); };
    for (const dvec3 inwards : {dvec3(0, 0, 1), {0, 0, -1}, {1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}}) {
      const Quat facing =
          inwards.z != 0 ? turn({1, 0, 0}, inwards.z > 0 ? 0 : kPi) : turn({-inwards.y, inwards.x, 0}, kPi / 2);
      const bool is_hilly = inwards.z > 0 && chance(0.5);
      add(scene_,
          of_meshes ? (is_hilly ? terrain(kRoom + 1, 24, hills) : terrain(kRoom + 1, 2)) : Shape::plane({0, 0, 1}),
          {.type = BodyType::kStatic, .position = vec(dvec3(0, 0, kRoom) - kRoom * inwards), .orientation = facing},
          material_);
    }
  }

  // Near a place, and clear of all the others.
  std::uint32_t add_body(const dvec3& near, double mass_ratio) {
    const double size = spread(0.02, 0.2);
    const dvec3 half = size * random_.in_cube(0.4, 1.2);
    const std::array<std::pair<Shape, double>, 4> shapes{
        {{Shape::box(vec(half)), 2 * std::min({half.x, half.y, half.z})},
         {Shape::sphere(half.x), 2 * half.x},
         {Shape::capsule(half.x / 2, half.y), half.x},
         {Shape::cylinder(half.x, half.y), 2 * std::min(half.x, half.y)}}};
    const auto& [shape, width] = shapes.at(below(4));
    Placed own{near, random_.rotation(), 2.1 * size, width};
    const auto overlaps = [&](const Placed& other) {
      return length(other.position - own.position) < other.radius + own.radius;
    };
    for (double reach = 0.2; std::ranges::any_of(placed_, overlaps); reach += 0.01) {
      own.position =
          clamp(near + random_.direction() * (reach * random_.uniform(0.5, 3)), dvec3(-3, -3, 1), dvec3(3, 3, 7));
    }
    placed_.push_back(own);
    const double mass = chance(0.5) ? spread(1, mass_ratio) : (chance(0.5) ? 1 : mass_ratio);
    return add(scene_, shape,
               {.position = vec(own.position), .orientation = quat(own.orientation), .mass = 0.05 * mass}, material_);
  }

  void add_mechanism() {
    const double mass_ratio = chance(0.3) ? 1e4 : spread(1, 1e4);
    const std::uint32_t root = add_body(somewhere(), mass_ratio);
    const std::uint32_t links = 2 + below(7);
    for (std::uint32_t i = 1; i < links; ++i) {
      const std::uint32_t parent = root + (chance(0.6) ? i - 1 : below(i));
      join(add_body(placed_[parent - first_].position, mass_ratio), parent);
    }
    for (std::uint32_t loops = chance(0.4) ? 1 + below(3) : 0; loops > 0; --loops) {
      const std::uint32_t a = below(links);
      join(root + a, root + (a + 1 + below(links - 1)) % links);
    }
    for (std::uint32_t hooks = chance(0.3) ? 1 + below(2) : 0; hooks > 0; --hooks)
      join(root + below(links), std::nullopt);
  }

  void join(std::uint32_t a, std::optional<std::uint32_t> b) {
    const dvec3 at_a = placed_[a - first_].position;
    const dvec3 at_b = b ? placed_[*b - first_].position : at_a + 0.5 * random_.direction();
    const auto aside = [&] { return random_.direction() * (chance(0.25) ? random_.uniform(0, 1) : 0.01); };
    Joint joint{.type = static_cast<JointType>(below(6)), .a = a, .b = b, .axis = vec(random_.direction())};
    const bool is_line = joint.type == JointType::kDistance || joint.type == JointType::kSpring;
    const dvec3 anchor = (is_line ? at_a : mix(at_a, at_b, random_.uniform(0, 1))) + aside();
    joint.anchor = vec(anchor);
    JointSettings& settings = joint.settings;
    if (is_line) {
      joint.anchor_b = vec(at_b + aside());
      const double made = length(anchor - from(*joint.anchor_b));
      if (joint.type == JointType::kSpring) settings.stiffness = spread(10, 1e6);
      if (joint.type == JointType::kDistance && chance(0.5)) settings.limits = {0, made * random_.uniform(1, 1.5)};
    } else if (joint.type != JointType::kFixed && chance(0.5)) {
      settings.limits = {random_.uniform(-1, 0), random_.uniform(0, 1)};
      if (joint.type == JointType::kBall) settings.swing = random_.uniform(0.1, 2);
    }
    scene_.add(joint);
  }

  Random random_;
  Scene scene_;
  Material material_;
  std::uint32_t first_ = 0;  // of the dynamic bodies
  std::vector<Placed> placed_;
};

TEST_P(Kernels, RandomMechanismsGainNoEnergyHoldTogetherAndStayInTheRoom) {
  std::vector<std::uint64_t> seeds = random_seeds(60);
  // In the first a light link is pushed into the floor, and in the others a solve does not settle.
  seeds.insert(seeds.end(), {8801, 9133, 1633});
  for (const std::uint64_t seed : seeds) {
    const RandomScene random(seed);
    World world = start(random.scene());
    const double energy = total_energy(world);
    for (int step = 1; step <= 180; ++step) {
      world.step();
      const Frame frame = frame_of(world);
      const double gain = total_energy(world) / energy - 1;
      const double gap = random.widest_gap(frame);
      const double out = random.furthest_out(frame);
      if (gain < 0.02 && gap < 0.01 && out < 0) continue;
      ADD_FAILURE() << fmt::format("seed {}, step {}: gain {:.3g}, gap {:.3g} widths, {:.3g} m out", seed, step, gain,
                                   gap, out);
      break;
    }
  }
}

// Sweeps would let it stretch by a tenth.
TEST_P(Kernels, ALargeNetHoldsUnlessItIsToBeApproximate) {
  const auto stretch = [](bool approximate) {
    Scene scene = empty_scene();
    scene.settings.approximate_nets = approximate;
    add(scene, Shape::sphere(0.3), {.position = {1.95, 1.95, 0.34}, .velocity = {0, 0, -3}, .mass = 80});
    scene.fills.push_back({.body = {.mass = 0.05},
                           .shapes = {scene.add(Shape::sphere(0.04))},
                           .count = {40, 40, 1},
                           .spacing = {0.1, 0.1, 0.1},
                           .pinned = {{0, 0, 0}, {39, 0, 0}, {0, 39, 0}, {39, 39, 0}},
                           .joints = GridJoints{.type = JointType::kDistance}});
    World world = start(scene);
    world.step(8);
    return std::ranges::max(world.joint_states(), {}, &JointState::position).position / 0.1 - 1;
  };
  EXPECT_LT(stretch(false), 1e-3);
  EXPECT_GT(stretch(true), 0.01);
}

}  // namespace
}  // namespace scree::test
