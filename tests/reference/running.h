#pragma once

#include "host/model/engine.h"
#include "host/reference/shape.h"

namespace scree::reference {

inline dvec3 to_vector(const std::array<float, 3>& v) { return {v[0], v[1], v[2]}; }
inline dvec3 to_vector(const Vec3& v) { return {v.x, v.y, v.z}; }

// A scene on the reference engine.
class Running {
 public:
  explicit Running(const Scene& scene) : engine_(make_reference_engine(build_model(scene))) { step(0); }

  void step(std::uint64_t count = 1) {
    engine_->step(count);
    engine_->read_motion(state_);
  }

  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] dvec3 position(std::size_t id) const { return to_vector(state_.position.at(id)); }
  [[nodiscard]] dvec3 velocity(std::size_t id) const { return to_vector(state_.velocity.at(id)); }
  [[nodiscard]] std::vector<ContactPoint> contacts() const { return engine_->contacts(); }

  // Over the last step.
  [[nodiscard]] dvec3 force_on(std::uint32_t id) const {
    dvec3 sum(0);
    for (const ContactPoint& point : contacts()) {
      if (point.a == id) sum -= to_vector(point.force);
      if (point.b == id) sum += to_vector(point.force);
    }
    return sum;
  }

 private:
  std::unique_ptr<Engine> engine_;
  State state_;
};

}  // namespace scree::reference
