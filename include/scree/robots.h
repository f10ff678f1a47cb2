#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "scree/robot.h"

// A robot in joint space, in all the worlds at once. docs/robots.md describes it.
namespace scree {

class Simulation;

/// Each is an array of floats with a row for each world.
enum class RobotField : std::uint8_t {
  kPositions,
  kVelocities,
  kControls,  ///< These four are by actuator.
  kEfforts,   ///< Read only: on its joint, as a mean over the last step.
  kGainScales,
  kDampingScales,
  kMassScales,  ///< These five are by link.
  kFrictionScales,
  kLinkPoses,       ///< Read only: x, y, z and a quaternion.
  kLinkVelocities,  ///< Read only: of its origin, then its spin, in world space.
  kContactForces,   ///< Read only: the sum on it in world space, as a mean over the last step.
};

/// Dense memory of the host, or of the card that the worlds are on.
template <class T>
struct Numbers {
  T* data = nullptr;
  std::size_t size = 0;
  bool on_card = false;

  Numbers() = default;
  Numbers(T* first, std::size_t count, bool is_on_card) : data(first), size(count), on_card(is_on_card) {}
  // NOLINTBEGIN(google-explicit-constructor): it converts, as a span does
  template <class Range>
  requires std::is_convertible_v<Range&, std::span<T>> Numbers(Range&& range)
      : data(std::data(range)), size(std::size(range)) {}
  // NOLINTEND(google-explicit-constructor)
};

/// A view, for as long as its World or Worlds lasts. Each call is finished when it returns. One that throws InputError
/// has changed nothing. A world that has stopped, or has lost one of the robot's bodies, reads as NaN and takes no
/// change.
class Robots {
 public:
  /// A byte for each world: those with 0 are left alone. Empty for all.
  using Mask = Numbers<const std::uint8_t>;

  Robots(const Simulation& simulation, std::uint32_t robot);

  /// The first world's. The others' must have as many positions, velocities, actuators and links.
  [[nodiscard]] const Robot& description() const;
  [[nodiscard]] std::size_t worlds() const;
  /// The numbers in a row.
  [[nodiscard]] std::size_t width(RobotField field) const;

  [[nodiscard]] std::vector<float> get(RobotField field) const;
  void get(RobotField field, Numbers<float> out) const;
  /// New positions keep the velocities, and the reverse.
  void set(RobotField field, Numbers<const float> values, Mask mask = {}) const;
  /// Begins an episode: it also forgets the controls, and the robot's contacts. The scales stay.
  void reset(Numbers<const float> positions, Numbers<const float> velocities, Mask mask = {}) const;

  /// The CUDA stream in whose order a call reads and writes memory on the card, or 0 on the CPU.
  [[nodiscard]] std::uintptr_t stream() const;
  /// CUDA's number for the card.
  [[nodiscard]] int card() const;

 private:
  const Simulation* simulation_;
  std::uint32_t robot_;
};

}  // namespace scree
