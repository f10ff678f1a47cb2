#pragma once

#include <functional>
#include <optional>

#include "host/sim/staging/staged_robot.h"

namespace scree {

// What an engine offers for the robots of its worlds. Every span is in its device's memory.
class RobotPort {
 public:
  using Values = kernels::RobotRows<const float>;
  using Mask = kernels::Span<const std::uint8_t>;
  // What a call may need room for at once.
  enum Room : std::uint8_t { kForFirst, kForSecond, kForMask, kRooms };

  RobotPort() = default;
  RobotPort(const RobotPort&) = delete;
  RobotPort& operator=(const RobotPort&) = delete;
  virtual ~RobotPort() = default;

  // For the calls that follow. stage() is asked only if the joints have been laid out again, and gives their ids.
  // Throws InputError if one has been removed.
  virtual void select(std::uint32_t robot, const std::function<StagedRobots()>& stage) = 0;

  // It lasts until that room is asked for again. `from` is on the host, or null.
  virtual void* room(Room which, std::size_t bytes, const void* from) = 0;
  virtual void download(void* to, const void* from, std::size_t bytes) = 0;
  [[nodiscard]] virtual std::uintptr_t stream() const = 0;

  virtual void read(kernels::RobotRows<float> rows) = 0;
  [[nodiscard]] virtual std::optional<std::size_t> first_bad(Values rows, Mask mask) = 0;
  virtual void tune(Values rows, Mask mask) = 0;
  // With no positions the bodies stay where they are.
  virtual void place(Values positions, Values velocities, Mask mask, bool restarts) = 0;
};

}  // namespace scree
