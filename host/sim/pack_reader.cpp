#include "host/sim/pack_reader.h"

namespace scree {
namespace {

// visit(first, end) with the places of a world's two runs of ids, in a list that is sorted by them.
template <class T, class IdOf, class Visit>
void each_run(const ModelWorld& ids, const std::vector<T>& list, IdOf id_of, Visit visit) {
  const auto place_of = [&](std::uint32_t id) {
    return static_cast<std::size_t>(std::ranges::lower_bound(list, id, {}, id_of) - list.begin());
  };
  for (const IdRun run : {ids.bodies, ids.emitted}) {
    if (run.count > 0) visit(place_of(run.first), place_of(run.end()));
  }
}

template <class T>
std::vector<T> part_of(const std::vector<T>& list, std::size_t first, std::size_t count) {
  const std::span<const T> part = std::span(list).subspan(first, count);
  return {part.begin(), part.end()};
}

template <class T, class IdOf>
std::vector<T> share_of(const ModelWorld& ids, const std::vector<T>& list, IdOf id_of) {
  std::vector<T> share;
  each_run(ids, list, id_of, [&](std::size_t first, std::size_t end) {
    std::ranges::copy(std::span(list).subspan(first, end - first), std::back_inserter(share));
  });
  return share;
}

}  // namespace

void append_rows(const State& from, std::size_t first, std::size_t end, State& to) {
  const auto append = [&](auto... arrays) {
    const auto append_one = [&](auto array) {
      const auto rows = std::span(from.*array).subspan(first, end - first);
      (to.*array).insert((to.*array).end(), rows.begin(), rows.end());
    };
    (append_one(arrays), ...);
  };
  append(&State::id, &State::shape, &State::position, &State::orientation, &State::velocity, &State::angular_velocity,
         &State::scale);
}

template <class T, class Read>
const T& PackReader::cached(std::optional<T> Readings::*which, Read read) {
  if (std::exchange(revision_, engine_.revision()) != engine_.revision()) readings_ = {};
  std::optional<T>& reading = readings_.*which;
  return reading ? *reading : reading.emplace(read());
}

void PackReader::append_state(const Member& world, State& state) {
  const State& all = cached(&Readings::motion, [this] {
    State motion;
    engine_.read_motion(motion);
    return motion;
  });
  const std::size_t before = state.size();
  each_run(world.ids, all.id, std::identity{},
           [&](std::size_t first, std::size_t end) { append_rows(all, first, end, state); });
  for (std::size_t row = before; row < state.size(); ++row) {
    state.id[row] = world.ids.own_id(state.id[row]);
    state.shape[row] = own_shape_[state.shape[row]];
  }
}

std::vector<ContactPoint> PackReader::contacts(const Member& world) {
  std::vector<ContactPoint> points =
      share_of(world.ids, cached(&Readings::contacts, [this] { return engine_.contacts(); }), &ContactPoint::a);
  for (ContactPoint& point : points) {
    point.a = world.ids.own_id(point.a);
    point.b = world.ids.own_id(point.b);
  }
  return points;
}

Summary PackReader::summary(const Member& world, const State& state, const std::vector<ContactPoint>& contacts) {
  const std::vector<std::uint32_t>& sleepers = cached(&Readings::sleepers, [this] { return read_sleepers(); });
  Summary summary{.bodies = state.size(), .sleeping = share_of(world.ids, sleepers, std::identity{}).size()};
  ContactTally tally;
  tally.add(contacts);
  tally.finish(summary);
  std::vector<BodyMass> masses =
      share_of(world.ids, cached(&Readings::masses, [this] { return engine_.masses(); }), &BodyMass::id);
  for (BodyMass& body : masses) body.id = world.ids.own_id(body.id);
  world.source->energy.add_energies(state, masses, summary);
  return summary;
}

Flows PackReader::flows(const Member& world) {
  const Flows& all = cached(&Readings::flows, [this] { return engine_.flows(); });
  const ModelWorld& ids = world.ids;
  return {part_of(all.emitted, ids.emitters.first, ids.emitters.count),
          part_of(all.removed, ids.sinks.first, ids.sinks.count)};
}

std::vector<JointState> PackReader::joint_states(const Member& world) {
  const IdRun ids = world.ids.joints;
  std::vector<JointState> joints =
      part_of(cached(&Readings::joints, [this] { return engine_.joint_states(); }), ids.first, ids.count);
  for (JointState& joint : joints) {
    joint.id -= ids.first;
    if (joint.status != JointStatus::kHolding) joint.ended_at -= world.first_step;
  }
  return joints;
}

std::vector<std::uint32_t> PackReader::bodies_in(const Member& world, std::uint32_t sensor) {
  std::vector<std::uint32_t> bodies =
      sensed_by(world.ids.sensors.first + sensor, cached(&Readings::relations, [this] { return engine_.relations(); }));
  for (std::uint32_t& body : bodies) body = world.ids.own_id(body);
  return bodies;
}

std::vector<std::uint32_t> PackReader::read_sleepers() const {
  const BodyImage bodies = engine_.identities();
  std::vector<std::uint32_t> ids;
  for (std::size_t i = 0; i < bodies.id.size(); ++i) {
    if (bodies.traits[i].has(kernels::kAsleep)) ids.push_back(bodies.id[i]);
  }
  return ids;
}

}  // namespace scree
