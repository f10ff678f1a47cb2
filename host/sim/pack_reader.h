#pragma once

#include "host/sim/engine/drivable.h"
#include "host/sim/source.h"

namespace scree {

// One world of a pack.
struct Member {
  ModelWorld ids;
  std::shared_ptr<const Source> source;
  std::uint64_t first_step = 0;  // the pack's steps when it last started
};

// Gives each world's share of what an engine holds, under its own ids and steps. It reads each kind of thing once for
// all of them, until the engine changes.
class PackReader {
 public:
  PackReader(Drivable& engine, std::vector<std::uint32_t> own_shape)
      : engine_(engine), own_shape_(std::move(own_shape)) {}

  // To the arrays alone.
  void append_state(const Member& world, State& state);
  std::vector<ContactPoint> contacts(const Member& world);
  // From its state() and contacts().
  Summary summary(const Member& world, const State& state, const std::vector<ContactPoint>& contacts);
  Flows flows(const Member& world);
  std::vector<JointState> joint_states(const Member& world);
  std::vector<std::uint32_t> bodies_in(const Member& world, std::uint32_t sensor);

 private:
  struct Readings {
    std::optional<State> motion{};
    std::optional<std::vector<ContactPoint>> contacts{};
    std::optional<std::vector<BodyMass>> masses{};
    std::optional<std::vector<std::uint32_t>> sleepers{};
    std::optional<Flows> flows{};
    std::optional<std::vector<JointState>> joints{};
    std::optional<std::vector<kernels::Relation>> relations{};
  };

  template <class T, class Read>
  const T& cached(std::optional<T> Readings::*which, Read read);
  [[nodiscard]] std::vector<std::uint32_t> read_sleepers() const;

  Drivable& engine_;
  std::vector<std::uint32_t> own_shape_;
  Readings readings_;
  std::uint64_t revision_ = 0;
};

// The rows of `from` from `first` up to `end` go after those of `to`.
void append_rows(const State& from, std::size_t first, std::size_t end, State& to);

}  // namespace scree
