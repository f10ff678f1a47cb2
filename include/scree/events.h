#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "scree/joints.h"
#include "scree/math.h"

// Sensors, and what a world reports of its steps. docs/events.md describes them.
namespace scree {

/// The most sensors that a world may hold at once.
inline constexpr std::uint32_t kMaxSensors = 1U << 22U;

/// A shape that notices the bodies that touch it at the end of a step or have crossed it, and has no effect on them.
struct Sensor {
  std::string name{};
  std::uint32_t shape = 0;  ///< Index into Scene::shapes: a convex shape or a compound.
  Vec3 position{};
  Quat orientation{};
  double scale = 1;
  std::uint32_t mask = 0xFFFFFFFF;  ///< A body's group must share a bit with it.
  bool sees_static = false;
  bool reports_stays = false;  ///< Gives an event for each body in it in every step.
};

/// Which contacts give events.
struct ContactFilter {
  std::uint32_t mask = 0xFFFFFFFF;  ///< The group of one of the two bodies must share a bit with it.
  double min_impulse = 0;           ///< N·s. A contact begins only in a step in which it takes as much.
};

enum class ContactChange : std::uint8_t { kBegin, kEnd };

struct ContactEvent {
  std::uint64_t step = 0;  ///< Counted from 1.
  ContactChange change = ContactChange::kBegin;
  std::uint32_t a = 0;  ///< The lower id.
  std::uint32_t b = 0;
  /// N·s on b, with friction: in the step in which the contact begins, or in all its steps awake when it ends.
  Vec3 impulse{};
  Vec3 point{};   ///< Where it began, on either event.
  Vec3 normal{};  ///< From a towards b, as it began.

  friend bool operator==(const ContactEvent&, const ContactEvent&) = default;
};

enum class SensorChange : std::uint8_t { kEnter, kStay, kExit };

struct SensorEvent {
  std::uint64_t step = 0;  ///< Counted from 1.
  SensorChange change = SensorChange::kEnter;
  std::uint32_t sensor = 0;
  std::uint32_t body = 0;

  friend bool operator==(const SensorEvent&, const SensorEvent&) = default;
};

/// Each list is ordered by step and then by its ids, in the order of its fields.
struct Events {
  std::vector<ContactEvent> contacts{};
  std::vector<SensorEvent> sensors{};
  std::vector<JointState> joint_breaks{};
};

}  // namespace scree
