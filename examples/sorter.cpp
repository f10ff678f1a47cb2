// The whole loop of a program that embeds scree. A lift brings balls up, a fan blows them towards a gate, and a ray
// that sees them come opens it. A sensor behind the gate counts each, and it is taken away.
#include <cstdio>

#include "scree/queries.h"
#include "scree/world.h"

namespace {

using scree::BodyType;
using scree::Shape;

constexpr int kBalls = 3;

class Sorter {
 public:
  void run_frame(double elapsed) {
    world_.advance(elapsed, {.before_step = [this] { drive(); }, .after_step = [this] { sense(); }});
    drawn_ = world_.blended_state();
  }

  [[nodiscard]] int delivered() const { return delivered_; }
  [[nodiscard]] double time() const { return drawn_.time; }

 private:
  enum : std::uint32_t { kLift = 1, kGate = 2, kBallShape = 3 };

  static scree::Scene make_scene() {
    scree::Scene scene;
    const auto box = [&](const scree::Vec3& half) { return scene.add(Shape::box(half)); };
    scene.add(scree::Body{.type = BodyType::kStatic, .shape = box({3, 1, 0.1}), .position = {3.5, 0, -0.1}});
    scene.add(scree::Body{.type = BodyType::kKinematic, .shape = box({0.5, 0.5, 0.1})});
    scene.add(scree::Body{.shape = box({0.02, 0.4, 0.3}), .position = {3, 0, 0.35}, .mass = 2});
    scene.add(Shape::sphere(0.1));
    scene.add(scree::Joint{.type = scree::JointType::kSlider, .a = kGate});
    scene.add(scree::Sensor{.shape = box({0.5, 1, 0.5}), .position = {4.5, 0, 0.5}});
    return scene;
  }

  void drive() {
    if (!ball_) {
      const scree::Path up{.type = scree::PathType::kKeyframes,
                           .keyframes = {{0, scree::Vec3{0, 0, -1.1}}, {1, scree::Vec3{0, 0, -0.1}}},
                           .smooth = true};
      world_.set_path(kLift, up);
      ball_ = world_.add_body({.shape = kBallShape, .position = {0, 0, -0.9}, .mass = 1});
    }
    if (world_.body(kLift).pose.position.z > -0.101) world_.apply_force(*ball_, {2, 0, 0});
    const bool coming = world_.queries().any_hit({.origin = {3.2, 0, 0.03},
                                                  .direction = {-1, 0, 0},
                                                  .max_distance = 2.5,
                                                  .filter = {.types = {BodyType::kDynamic}}});
    world_.set_motor(
        0,
        scree::Motor{.mode = scree::MotorMode::kServo, .position = coming ? 0.5 : 0, .stiffness = 400, .damping = 40});
  }

  void sense() {
    for (const scree::SensorEvent& event : world_.events().sensors) {
      if (event.step != world_.steps_done() || event.change != scree::SensorChange::kEnter) continue;
      world_.remove_body(event.body);
      ball_.reset();
      ++delivered_;
    }
  }

  scree::World world_{make_scene()};
  scree::State drawn_;
  std::optional<std::uint32_t> ball_;
  int delivered_ = 0;
};

}  // namespace

int main() {
  Sorter sorter;
  while (sorter.delivered() < kBalls && sorter.time() < 20) sorter.run_frame(1.0 / 144);
  std::printf("%d balls delivered in %.1f s\n", sorter.delivered(), sorter.time());
  return sorter.delivered() == kBalls ? 0 : 1;
}
