#include <fmt/core.h>

#include "host/sim/simulation.h"
#include "kernels/lifecycle/robots/tables.h"
#include "scree/robots.h"

namespace scree {

namespace {

using Values = RobotPort::Values;

constexpr std::array kFieldNames{"positions",   "velocities",      "controls",      "efforts",
                                 "gain_scales", "damping_scales",  "mass_scales",   "friction_scales",
                                 "link_poses",  "link_velocities", "contact_forces"};

std::string_view name_of(RobotField field) { return kFieldNames.at(static_cast<std::size_t>(field)); }

std::size_t width_of(const Robot& robot, RobotField field) {
  using enum RobotField;
  if (field <= kVelocities) return (field == kPositions ? robot.start.positions : robot.start.velocities).size();
  if (field <= kDampingScales) return robot.actuators.size();
  return robot.links.size() *
         (field == kLinkPoses ? 7 : (field == kLinkVelocities ? 6 : (field == kContactForces ? 3 : 1)));
}

const Robot& robot_in(const Source& source, std::uint32_t robot, std::uint32_t world) {
  if (robot < source.robots.size()) return source.robots[robot];
  throw InputError(
      fmt::format("there is no robot {} in the scene of world {}; it has {}", robot, world, source.robots.size()));
}

StagedRobots stage_pack(const Pack& pack, std::span<const std::uint32_t> numbers, std::uint32_t robot,
                        const Robot& first) {
  StagedRobots all;
  std::map<const Source*, kernels::RobotInstance> known;
  for (const PackedWorld& world : pack.worlds) {
    const std::uint32_t number = numbers[world.place];
    const Robot& own = robot_in(*world.source, robot, number);
    for (const RobotField field :
         {RobotField::kPositions, RobotField::kVelocities, RobotField::kControls, RobotField::kMassScales}) {
      if (width_of(own, field) == width_of(first, field)) continue;
      throw InputError(fmt::format("the robot of world {} has {} {}, and that of world 0 has {}", number,
                                   width_of(own, field), name_of(field), width_of(first, field)));
    }
    if (!known.contains(world.source.get()))
      known[world.source.get()] = append_robot(world.source->staged_robots[robot], all);
    kernels::RobotInstance& instance = all.instances.emplace_back(known[world.source.get()]);
    instance.row = number;
    instance.first_id += world.ranges.bodies.first;
    instance.first_joint += world.ranges.joints.first;
  }
  return all;
}

// One call, in all the packs. The first lends its memory to the others, which are on the same device. It is also the
// first to use a caller's memory, so its stream alone need wait for that.
class Call {
 public:
  Call(const Simulation& simulation, const Robots& view, std::uint32_t robot) : view_(view) {
    simulation.each_pack([&](Pack& pack, std::span<const std::uint32_t> numbers) {
      pack.jointed();
      pack.drivable().robots(false).select(robot, [&] { return stage_pack(pack, numbers, robot, view.description()); });
      engines_.push_back(&pack.drivable());
    });
  }

  [[nodiscard]] RobotPort& first() const { return engines_.front()->robots(false); }

  template <class T>
  [[nodiscard]] kernels::Span<T> on_device(std::string_view name, Numbers<T> given, std::size_t width,
                                           RobotPort::Room room) const {
    if (given.size != view_.worlds() * width || given.size >= kernels::kNoIndex) {
      throw InputError(
          fmt::format("{}: there are {} numbers, and there must be {} for each of {} worlds, under 2^32 in all", name,
                      given.size, width, view_.worlds()));
    }
    if (given.on_card && first().stream() == 0)
      throw InputError(fmt::format("{}: it is on a card, and the worlds are on the CPU", name));
    if (given.on_card) return {given.data, given.size};
    return {static_cast<T*>(first().room(room, given.size * sizeof(T), std::is_const_v<T> ? given.data : nullptr)),
            given.size};
  }

  template <class T>
  [[nodiscard]] kernels::RobotRows<T> rows(RobotField field, Numbers<T> given, RobotPort::Room room) const {
    return {static_cast<kernels::RobotPart>(field), static_cast<kernels::Index>(view_.width(field)),
            on_device(name_of(field), given, view_.width(field), room)};
  }

  void choose(Robots::Mask mask) {
    if (mask.size > 0) mask_ = on_device("mask", mask, 1, RobotPort::kForMask);
  }

  [[nodiscard]] Values checked(RobotField field, Numbers<const float> given, RobotPort::Room room) const {
    const Values values = rows(field, given, room);
    for (Drivable* engine : engines_) {
      const std::optional<std::size_t> bad = engine->robots(false).first_bad(values, mask_);
      if (!bad) continue;
      float value = 0;
      first().download(&value, values.numbers.data() + *bad, sizeof value);
      const float least = kernels::least_value(values.part);
      throw InputError(fmt::format(
          "world {}: {}[{}]: {}", *bad / values.width, name_of(field), *bad % values.width,
          field == RobotField::kPositions && std::abs(value) < 1
              ? "it ends a quaternion [x, y, z, w] that is zero; no rotation is [0, 0, 0, 1]"
              : fmt::format("{} is out of range; it must be from {:g} to {:g}", value, least, kernels::kLargestValue)));
    }
    return values;
  }

  void read(kernels::RobotRows<float> into) const {
    for (Drivable* engine : engines_) engine->robots(false).read(into);
  }

  void tune(Values values) const {
    for (Drivable* engine : engines_) engine->robots(true).tune(values, mask_);
  }

  void place(Values positions, Values velocities, bool restarts) const {
    for (Drivable* engine : engines_) {
      engine->robots(true).place(positions, velocities, mask_, restarts);
      engine->wake_neighbours();
    }
  }

 private:
  const Robots& view_;
  std::vector<Drivable*> engines_;
  RobotPort::Mask mask_;
};

}  // namespace

Robots::Robots(const Simulation& simulation, std::uint32_t robot) : simulation_(&simulation), robot_(robot) {
  static_cast<void>(description());
}

const Robot& Robots::description() const { return robot_in(*simulation_->world(0).source, robot_, 0); }
std::size_t Robots::worlds() const { return simulation_->size(); }
std::size_t Robots::width(RobotField field) const { return width_of(description(), field); }
std::uintptr_t Robots::stream() const { return Call(*simulation_, *this, robot_).first().stream(); }
int Robots::card() const { return simulation_->world(0).pack->engine->card(); }

std::vector<float> Robots::get(RobotField field) const {
  std::vector<float> values(worlds() * width(field));
  get(field, values);
  return values;
}

void Robots::get(RobotField field, Numbers<float> out) const {
  const Call call(*simulation_, *this, robot_);
  const kernels::RobotRows<float> rows = call.rows(field, out, RobotPort::kForFirst);
  call.read(rows);
  if (!out.on_card && out.size > 0) call.first().download(out.data, rows.numbers.data(), out.size * sizeof(float));
}

void Robots::set(RobotField field, Numbers<const float> values, Mask mask) const {
  if (field == RobotField::kEfforts || field >= RobotField::kLinkPoses)
    throw InputError(fmt::format("{} can only be read", name_of(field)));
  Call call(*simulation_, *this, robot_);
  call.choose(mask);
  const Values given = call.checked(field, values, RobotPort::kForFirst);
  if (field == RobotField::kVelocities) return call.place({}, given, false);
  if (field != RobotField::kPositions) return call.tune(given);
  const auto kept =
      call.rows(RobotField::kVelocities, Numbers<float>(nullptr, worlds() * width(RobotField::kVelocities), false),
                RobotPort::kForSecond);
  call.read(kept);
  call.place(given, {kept.part, kept.width, kept.numbers}, false);
}

void Robots::reset(Numbers<const float> positions, Numbers<const float> velocities, Mask mask) const {
  Call call(*simulation_, *this, robot_);
  call.choose(mask);
  const Values at = call.checked(RobotField::kPositions, positions, RobotPort::kForFirst);
  call.place(at, call.checked(RobotField::kVelocities, velocities, RobotPort::kForSecond), true);
}

}  // namespace scree
