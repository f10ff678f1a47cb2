#pragma once

#include <cstring>
#include <functional>
#include <map>

#include "scree/worlds.h"
#include "tests/cuda_offline/small_scenes.h"
#include "tests/physics/workout.h"

// A program that makes every kind of call on Worlds, for the tests that compare two ways of running it.
namespace scree::test {

// Bytes that are equal if the bits are.
class Reading {
 public:
  template <class... Values>
  void add(const Values&... values) {
    (bytes_.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
  }

  template <class T>
  void add_all(const std::vector<T>& values) {
    add(values.size());
    for (const T& value : values) add(value);
  }

  void add_all(const std::vector<JointState>& joints) {
    for (const JointState& j : joints)
      add(j.id, j.status, j.ended_at, j.position, j.velocity, j.force, j.torque, j.effort);
  }

  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

// All that can be read, by kind. `which` is nothing for a World, and the world's number for Worlds.
template <class Simulation, class... Which>
std::map<std::string, std::string> readings(const Simulation& simulation, Which... which) {
  std::map<std::string, Reading> all;
  const State state = simulation.state(which...);
  all["state"].add(state.step, state.time, simulation.steps_done(which...), state_hash(state));
  all["ids"].add_all(state.id);
  all["shapes"].add_all(state.shape);
  all["shapes"].add_all(state.scale);
  for (const ContactPoint& point : simulation.contacts(which...)) {
    all["contacts"].add(point.a, point.b, point.position, point.separation, point.force == Vec3{});
  }
  const Summary summary = simulation.summary(which...);
  all["summary"].add(summary.contacts, summary.max_overlap, summary.kinetic_energy, summary.potential_energy,
                     summary.bodies, summary.sleeping);
  all["flows"].add_all(simulation.flows(which...).emitted);
  all["flows"].add_all(simulation.flows(which...).removed);
  all["joints"].add_all(simulation.joint_states(which...));
  const Events events = simulation.events(which...);
  for (const ContactEvent& e : events.contacts) all["events"].add(e.step, e.change, e.a, e.b, e.impulse, e.point);
  for (const SensorEvent& e : events.sensors) all["events"].add(e.step, e.change, e.sensor, e.body);
  all["events"].add_all(events.joint_breaks);
  std::map<std::string, std::string> bytes;
  for (const auto& [kind, reading] : all) bytes[kind] = reading.bytes();
  return bytes;
}

// The kinds of reading in which they differ.
inline std::vector<std::string> differences(const Worlds& worlds, std::uint32_t world, const World& alone) {
  auto expected = readings(alone);
  auto found = readings(worlds, world);
  std::vector<std::string> kinds;
  for (const char* kind : {"state", "ids", "shapes", "contacts", "summary", "flows", "joints", "events"}) {
    if (expected[kind] != found[kind]) kinds.emplace_back(kind);
  }
  return kinds;
}

using CopyToHost = std::function<void(void* to, const void* from, std::size_t bytes)>;

inline State on_the_host(const DeviceState& rows, const CopyToHost& copy = std::memcpy) {
  State state;
  const auto fetch = [&](auto& to, const auto* from) {
    to.resize(rows.rows);
    if (rows.rows > 0) copy(to.data(), from, rows.rows * sizeof to.front());
  };
  fetch(state.id, rows.id);
  fetch(state.position, rows.position);
  fetch(state.orientation, rows.orientation);
  fetch(state.velocity, rows.velocity);
  fetch(state.angular_velocity, rows.angular_velocity);
  return state;
}

inline void add_answers(const Worlds& worlds, Reading& reading) {
  for (std::uint32_t world = 0; world < worlds.size(); ++world) {
    const std::array rays{Ray{{0, 0, 5}, {0, 0, -1}, 9, {.world = world}}};
    const std::array sweeps{Sweep{Shape::sphere(0.1), {3, 0, 5}, {}, {0, 0, -1}, 9, {.world = world}}};
    const std::array overlaps{Overlap{Shape::sphere(4), {}, {}, {.world = world}}};
    for (const Queries::Hits& hits : {worlds.cast(rays), worlds.sweep(sweeps)}) {
      const Hit hit = hits.front().value_or(Hit{});
      reading.add(hit.body, hit.distance, hit.normal);
    }
    reading.add(worlds.any_hit(rays).front() ? 1 : 0);
    reading.add_all(worlds.overlap(overlaps).front());
  }
}

inline constexpr std::array kWorkoutScenes{"driven", "stops_crowded", "stops_non_finite"};

// With two worlds of each scene. Some fail on the way, and the first two are stopped, reset and thrown about.
inline std::vector<std::string> worlds_workout(std::span<const char* const> scenes, const WorldOptions& options,
                                               bool asks_queries, const CopyToHost& copy = std::memcpy) {
  WorldList list(options);
  for (const char* name : scenes) list.add(small_scene(name), 2);
  Worlds worlds(std::move(list));
  std::vector<std::string> outcomes;
  for (std::uint32_t round = 0; round < 4; ++round) {
    Reading reading;
    for (const WorldFailure& failure : worlds.step(5)) outcomes.push_back(failure.message());
    worlds.blast(1, {.position = {0, 0.5, 0}, .radius = 2, .speed = 1});
    if (round == 0) worlds.stop(std::array{0U});
    if (round == 2) worlds.reset(std::array{0U, 1U});
    if (round == 1 && asks_queries) add_answers(worlds, reading);
    reading.add(state_hash(on_the_host(worlds.device_state(), copy)));
    outcomes.push_back(reading.bytes());
    for (std::uint32_t world = 0; world < worlds.size(); ++world) {
      for (const auto& [kind, bytes] : readings(worlds, world)) outcomes.push_back(bytes);
    }
  }
  return outcomes;
}

}  // namespace scree::test
